"""Activation functions, each in a form that does not cancel."""

import math
from typing import Any

import numpy as np

from accuracy._formats.exact import TINY
from accuracy._references.functions.special import scipy_special
from accuracy._references.reference import (
    JUST_ABOVE,
    JUST_BELOW,
    LARGEST,
    LIBRARY_ERROR,
    Estimate,
    Reference,
    above,
    below,
    bounded,
    near_zero,
)
from accuracy._support.arrays import Array

_HALF_X = near_zero(2.0**-46, JUST_BELOW / 2, JUST_ABOVE / 2, times_x=True)
_CUBIC = "0.044715"


def _logistic(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def _gated(x: Array, gate: Array, growth: Array | float = 0.0) -> Estimate:
    """x * gate, with the limit -0 at -inf. `growth` counts the roundings that a steep gate magnifies."""
    return bounded(np.maximum(x, -LARGEST) * gate, LIBRARY_ERROR + growth * 2.0**-52)


def _gelu_screen(x: Array) -> Estimate:
    depth = np.clip(-x, 0, 16)
    return _gated(x, scipy_special().erfc(-x * math.sqrt(0.5)) / 2, 16 * depth + 3 * depth * depth)


def _gelu_series(x: Any) -> Any:
    from flint import arb

    return x * (-x / arb(2).sqrt()).erfc() / 2


def _gelu_tanh(mp: Any, x: float) -> Any:
    return x / (1 + mp.exp(-mp.sqrt(8 / mp.pi) * (x + mp.mpf(_CUBIC) * mp.mpf(x) ** 3)))


def _gelu_tanh_screen(x: Array) -> Estimate:
    argument = math.sqrt(8 / math.pi) * (x + float(_CUBIC) * x * x * x)
    return _gated(x, _logistic(argument), 5 * np.clip(-argument, 0, 200))


def _gelu_tanh_series(x: Any) -> Any:
    from flint import arb

    return x / (1 + (-(x + x * x * x * arb(_CUBIC)) * (8 / arb.pi()).sqrt()).exp())


REFERENCES = (
    Reference(
        "sigmoid",
        lambda mp, x: 1 / (1 + mp.exp(-x)),
        lambda x: bounded(_logistic(x)),
        lambda x: 1 / (1 + (-x).exp()) if x[0] > 0 else 1 - 1 / (1 + x.exp()),
        regions=(below(-120, TINY), *near_zero(2.0**-45, JUST_BELOW / 2, JUST_ABOVE / 2), above(31.5, JUST_BELOW)),
        image=(0, 1),
        trend=(1, 1),
    ),
    Reference(
        "silu",
        lambda mp, x: x / (1 + mp.exp(-x)),
        lambda x: _gated(x, _logistic(x)),
        lambda x: x / (1 + (-x).exp()) if x[0] > 0 else x * x.exp() / (1 + x.exp()),
        regions=(below(-125, -TINY), *_HALF_X, above(31.5, slope=JUST_BELOW)),
        image=(-0.27846454276107380, math.inf),
        trend=(-1, 1),
    ),
    Reference(
        "softplus",
        lambda mp, x: max(x, 0) + mp.log1p(mp.exp(-abs(x))),
        lambda x: bounded(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))),
        lambda x: x + (1 + (-x).exp()).log() if x[0] > 0 else (1 + x.exp()).log(),
        regions=(below(-120, TINY), above(28.25, slope=JUST_ABOVE)),
        image=(0, math.inf),
        trend=(1, 1),
    ),
    Reference(
        "gelu",
        lambda mp, x: x * mp.erfc(-x / mp.sqrt(2)) / 2,
        _gelu_screen,
        _gelu_series,
        regions=(below(-15.5, -TINY), *_HALF_X, above(7.5625, slope=JUST_BELOW)),
        image=(-0.16997120747990366, math.inf),
        trend=(-1, 1),
    ),
    Reference(
        "gelu_tanh",
        _gelu_tanh,
        _gelu_tanh_screen,
        _gelu_tanh_series,
        regions=(below(-11.4, -TINY), *_HALF_X, above(6.65, slope=JUST_BELOW)),
        image=(-0.17004075057125, math.inf),
        trend=(-1, 1),
    ),
)
