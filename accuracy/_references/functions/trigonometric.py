"""The circular functions and their inverses."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from accuracy._references.reference import (
    JUST_ABOVE,
    JUST_BELOW,
    Estimate,
    Reference,
    bounded,
    library,
    near_zero,
    undefined_above,
    undefined_below,
)
from accuracy._support.arrays import Array

_QUARTER_TURNS = tuple(k * math.pi / 2 for k in (*range(-64, 65), *(1 << power for power in range(7, 24))))
_FEW_PERIODS = (-31.0, 31.0)
_ABOVE_X = near_zero(2.0**-22, JUST_ABOVE, JUST_ABOVE, times_x=True)
_BELOW_X = near_zero(2.0**-22, JUST_BELOW, JUST_BELOW, times_x=True)
_OUTSIDE_UNIT = (undefined_below(-1), undefined_above(1))


def _periodic(function: np.ufunc) -> Callable[[Array], Estimate]:
    def screen(x: Array) -> Estimate:
        if x.size == 1:  # not worth loading the compiler
            return bounded(function(x))
        from accuracy._references.reduction import circular

        return bounded(circular(function.__name__, x))

    return screen


def _atan2(mp: Any, y: float, x: float) -> Any:
    if y == 0 or x == 0 or math.isinf(y) or math.isinf(x):  # mpmath has no -0
        return mp.pi / 4 * round(math.atan2(y, x) / (math.pi / 4))
    return mp.atan2(y, x)


def _atan2_screen(y: Array, x: Array) -> Estimate:
    values, bounds = bounded(np.arctan2(y, x))
    # Here the angle is just below y/x, and a quotient of short numbers is on a boundary or well clear of it.
    flat = (x > 0) & (np.abs(values) < 2.0**-25)
    return np.where(flat, y / x * JUST_BELOW, values), np.where(flat, 0.0, bounds)


REFERENCES = (
    Reference(
        "sin",
        lambda mp, x: mp.sin(x),
        _periodic(np.sin),
        lambda x: x.sin(),
        _FEW_PERIODS,
        _BELOW_X,
        _QUARTER_TURNS,
        (-1, 1),
    ),
    Reference(
        "cos",
        lambda mp, x: mp.cos(x),
        _periodic(np.cos),
        lambda x: x.cos(),
        _FEW_PERIODS,
        near_zero(2.0**-22, JUST_BELOW, JUST_BELOW),
        _QUARTER_TURNS,
        (-1, 1),
        trend=(1, -1),
    ),
    Reference(
        "tan",
        lambda mp, x: mp.tan(x),
        _periodic(np.tan),
        lambda x: x.tan(),
        _FEW_PERIODS,
        _ABOVE_X,
        _QUARTER_TURNS,
    ),
    Reference(
        "asin",
        lambda mp, x: mp.asin(x),
        library(np.arcsin),
        lambda x: x.asin(),
        regions=_OUTSIDE_UNIT + _ABOVE_X,
        landmarks=(-1, 1),
        image=(-math.pi / 2, math.pi / 2),
        trend=(1, 1),
    ),
    Reference(
        "acos",
        lambda mp, x: mp.acos(x),
        library(np.arccos),
        lambda x: x.acos(),
        regions=_OUTSIDE_UNIT,
        landmarks=(-1, 1),
        image=(0, math.pi),
        trend=(-1, -1),
    ),
    Reference(
        "atan",
        lambda mp, x: mp.atan(x),
        library(np.arctan),
        lambda x: x.atan(),
        regions=_BELOW_X,
        image=(-math.pi / 2, math.pi / 2),
        trend=(1, 1),
    ),
    Reference("atan2", _atan2, _atan2_screen, image=(-math.pi, math.pi), arity=2),
)
