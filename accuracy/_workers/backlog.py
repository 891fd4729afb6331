"""The blocks that are still to be measured, from which several executors take their shares."""

import threading
import time
from collections.abc import Iterator, Sequence

_SECONDS = 0.1
"""A share should take about so long. A message to a worker costs a millisecond, and a quick block only five."""
_MOST_BLOCKS = 16
_LAST_SHARES = 4
"""No share is more than one in so many of what is left for each executor, so that all end at the same time."""


class Backlog:
    def __init__(self, indices: Sequence[int], executors: int) -> None:
        self.indices, self.executors, self.lock = list(indices), executors, threading.Lock()

    def shares(self) -> Iterator[list[int]]:
        """For one executor. The time until it asks again decides the size of its next share."""
        size = 1
        while share := self._take(size):
            began = time.monotonic()
            yield share
            is_quick = time.monotonic() - began < _SECONDS
            size = min(len(share) + 1, _MOST_BLOCKS) if is_quick else max(len(share) // 2, 1)

    def _take(self, size: int) -> list[int]:
        with self.lock:
            size = max(min(size, len(self.indices) // (_LAST_SHARES * self.executors)), 1)
            share, self.indices = self.indices[:size], self.indices[size:]
            return share

    def clear(self) -> None:
        with self.lock:
            self.indices = []
