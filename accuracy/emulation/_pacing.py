"""Choosing between a model's two loops, which give the same bits.

Intel's CPUs take ten times as long for a float32 product that meets a subnormal. The wide loop forms its products
in float64, where none does. It is the slower one otherwise, so it stands in only where the plain loop has slowed down.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from accuracy._support.arrays import Array

Kernel = Callable[..., Any]
_SLOWDOWN = 2.0
_CALLS_BETWEEN_TRIES = 15
_LEAST_TIMED = 1 << 16


class Paced:
    def __init__(self, plain: Kernel, wide: Callable[[], Kernel]) -> None:
        self.plain, self.wide = plain, wide
        self.best_pace = self.last_pace = math.inf
        self.wide_calls_left = 0

    def __call__(self, *arrays: Array) -> Any:
        if arrays[0].size < _LEAST_TIMED:
            return self.plain(*arrays)
        loop, start = self.wide() if self.wide_calls_left else self.plain, time.thread_time()
        result = loop(*arrays)
        pace = (time.thread_time() - start) / arrays[0].size
        if self.wide_calls_left:
            self.wide_calls_left = self.wide_calls_left - 1 if pace < self.last_pace else 0
        else:
            self.best_pace, self.last_pace = min(self.best_pace, pace), pace
            self.wide_calls_left = _CALLS_BETWEEN_TRIES if pace > _SLOWDOWN * self.best_pace else 0
        return result
