"""Rounding to integers, predicates and other functions that float64 computes exactly."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from accuracy._formats import ROUNDING_MODES
from accuracy._references.reference import SMALLEST, Reference, Region, above, below, certain, near_zero
from accuracy._support.arrays import Array

_HALVES = tuple(k / 2 for k in range(-16, 17))


def _to_integer(name: str, mode: str, definition: Callable[[Any, float], Any]) -> Reference:
    function = ROUNDING_MODES[mode]
    negative, positive = function(np.array([-0.25, 0.25]))
    return Reference(
        name,
        definition,
        lambda x: certain(function(x)),
        regions=(below(-(2.0**23), slope=1), *near_zero(0.5 - 2.0**-26, negative, positive), above(2.0**23, slope=1)),
        landmarks=_HALVES,
        trend=(1, 1),
    )


def _predicate(name: str, function: np.ufunc) -> Reference:
    return Reference(
        name,
        lambda mp, x: int(getattr(mp, name)(x)),
        lambda x: certain(function(x).astype(np.float64)),
        regions=_by_sign(constants=(0, 0)),
        image=(0, 1),
    )


def _by_sign(constants: tuple[float, float] = (0, 0), slope: float = 0) -> tuple[Region, Region]:
    return below(-SMALLEST, float(constants[0]), slope), above(SMALLEST, float(constants[1]), slope)


def _sign(x: Array) -> Array:
    return np.where(x == 0, x, np.sign(x))


REFERENCES = (
    _to_integer("floor", "down", lambda mp, x: mp.floor(x)),
    _to_integer("ceil", "up", lambda mp, x: mp.ceil(x)),
    _to_integer("rint", "nearest-even", lambda mp, x: mp.nint(x)),
    _to_integer("trunc", "toward-zero", lambda mp, x: mp.sign(x) * mp.floor(abs(x))),
    _to_integer("round", "nearest-away", lambda mp, x: mp.sign(x) * mp.floor(mp.mpf(abs(x)) + 0.5)),
    _predicate("isnan", np.isnan),
    _predicate("isinf", np.isinf),
    Reference(
        "sign",
        lambda _, x: math.copysign(1, x),
        lambda x: certain(_sign(x)),
        regions=_by_sign((-1, 1)),
        image=(-1, 1),
        trend=(1, 1),
    ),
    Reference("identity", lambda _, x: x, lambda x: certain(x.copy()), regions=_by_sign(slope=1), trend=(1, 1)),
)
