"""Exponentials, and the hyperbolic functions with their inverses."""

import math
from typing import Any

import numpy as np

from accuracy._formats.exact import HUGE, TINY
from accuracy._references.reference import (
    JUST_ABOVE,
    JUST_BELOW,
    Reference,
    above,
    below,
    library,
    near_zero,
    undefined_above,
    undefined_below,
)

_RISING = (1, 1)
_POSITIVE = (0, math.inf)
_ONE_AT_ZERO = near_zero(2.0**-46, JUST_BELOW, JUST_ABOVE)
_ABOVE_X = near_zero(2.0**-22, JUST_ABOVE, JUST_ABOVE, times_x=True)
_BELOW_X = near_zero(2.0**-22, JUST_BELOW, JUST_BELOW, times_x=True)


def _exp2_series(x: Any) -> Any:
    from flint import arb

    return (x * arb.const_log2()).exp()


def _asinh_series(x: Any) -> Any:
    return (x.derivative() * (1 + x * x).rsqrt()).integral() + x[0].asinh()


def _acosh_series(x: Any) -> Any:
    return (x.derivative() * ((x - 1) * (x + 1)).rsqrt()).integral() + x[0].acosh()


REFERENCES = (
    Reference(
        "exp",
        lambda mp, x: mp.exp(x),
        library(np.exp),
        lambda x: x.exp(),
        regions=(below(-120, TINY), *_ONE_AT_ZERO, above(89, HUGE)),
        image=_POSITIVE,
        trend=_RISING,
    ),
    Reference(
        "exp2",
        lambda mp, x: mp.ldexp(mp.exp((mp.mpf(x) - math.floor(x)) * mp.ln2), math.floor(x)),
        library(np.exp2),
        _exp2_series,
        regions=(below(-172, TINY), *_ONE_AT_ZERO, above(129, HUGE)),
        image=_POSITIVE,
        trend=_RISING,
    ),
    Reference(
        "expm1",
        lambda mp, x: mp.expm1(x),
        library(np.expm1),
        lambda x: x.exp() - 1,
        regions=(
            below(-31.5, -JUST_BELOW),
            *near_zero(2.0**-45, JUST_BELOW, JUST_ABOVE, times_x=True),
            above(89, HUGE),
        ),
        image=(-1, math.inf),
        trend=_RISING,
    ),
    Reference(
        "sinh",
        lambda mp, x: mp.sinh(x),
        library(np.sinh),
        lambda x: (x.exp() - (-x).exp()) / 2,
        regions=(below(-90, -HUGE), *_ABOVE_X, above(90, HUGE)),
        trend=_RISING,
    ),
    Reference(
        "cosh",
        lambda mp, x: mp.cosh(x),
        library(np.cosh),
        lambda x: (x.exp() + (-x).exp()) / 2,
        regions=(below(-90, HUGE), *near_zero(2.0**-22, JUST_ABOVE, JUST_ABOVE), above(90, HUGE)),
        image=(1, math.inf),
        trend=(-1, 1),
    ),
    Reference(
        "tanh",
        lambda mp, x: mp.tanh(x),
        library(np.tanh),
        lambda x: 1 - 2 / ((2 * x).exp() + 1) if x[0] < 0 else 2 / ((-2 * x).exp() + 1) - 1,
        regions=(below(-16.25, -JUST_BELOW), *_BELOW_X, above(16.25, JUST_BELOW)),
        image=(-1, 1),
        trend=_RISING,
    ),
    Reference("asinh", lambda mp, x: mp.asinh(x), library(np.arcsinh), _asinh_series, regions=_BELOW_X, trend=_RISING),
    Reference(
        "acosh",
        lambda mp, x: mp.acosh(x),
        library(np.arccosh),
        _acosh_series,
        regions=(undefined_below(1),),
        landmarks=(1,),
        image=_POSITIVE,
        trend=_RISING,
    ),
    Reference(
        "atanh",
        lambda mp, x: mp.atanh(x),
        library(np.arctanh),
        lambda x: ((1 + x).log() - (1 - x).log()) / 2,
        regions=(undefined_below(-1), *_ABOVE_X, undefined_above(1)),
        landmarks=(-1, 1),
        trend=_RISING,
    ),
)
