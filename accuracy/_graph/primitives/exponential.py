"""Exponentials, logarithms, and the hyperbolic functions with their inverses."""

import math
from typing import Any

import numpy as np

from accuracy._graph import rationals
from accuracy._graph.primitive import Function
from accuracy._support.arrays import Array

_POSITIVE = (0, math.inf)


def _log_of(number: int) -> Any:
    """ln(number) as an Arb ball."""
    from flint import arb

    return arb(number).log()


def _logarithm(name: str, base: int, float64: np.ufunc) -> Function:
    return Function(
        name=name,
        shown_as="log",
        float64=float64,
        compiled=f"log({{0}}) * {1 / math.log(base)!r}",
        mpmath=lambda mp, x: mp.log(x) / mp.log(base),
        ball=lambda x: x.log() / _log_of(base),
        series=lambda x: x.log() / _log_of(base),
        rational=lambda x: rationals.logarithm(x, base),
        derivatives=(f"1/(x*log({base}))",),
        keeps_order=True,
        domain=_POSITIVE,
        anchor=1,
        identity=f"log(x)/log({base})",
    )


def _sigmoid(x: Array) -> Array:
    decayed = np.exp(-np.abs(x))
    return np.asarray(np.where(x < 0, decayed, 1.0) / (1 + decayed))


def _sigmoid_series(x: Any) -> Any:
    """The exponential always decays, or a wide ball of it would hold zero."""
    if x[0] > 0:
        return 1 / (1 + (-x).exp())
    decayed = x.exp()
    return decayed / (1 + decayed)


ENTRIES = (
    Function(
        name="exp",
        float64=np.exp,
        is_steady=True,
        compiled="math.exp(np.float64({0}))",
        mpmath=lambda mp, x: mp.exp(x),
        ball=lambda x: x.exp(),
        series=lambda x: x.exp(),
        derivatives=("exp(x)",),
        keeps_order=True,
        image=_POSITIVE,
        anchor=0,
    ),
    Function(
        name="exp2",
        float64=np.exp2,
        compiled="np.exp2(np.float64({0}))",
        mpmath=lambda mp, x: mp.ldexp(mp.exp((x - mp.floor(x)) * mp.ln2), int(mp.floor(x))),
        ball=lambda x: (x * _log_of(2)).exp(),
        series=lambda x: (x * _log_of(2)).exp(),
        rational=lambda x: rationals.power(2, x),
        derivatives=("exp2(x)*log(2)",),
        keeps_order=True,
        image=_POSITIVE,
        anchor=0,
        identity="exp(x*log(2))",
    ),
    Function(
        name="expm1",
        float64=np.expm1,
        mpmath=lambda mp, x: mp.expm1(x),
        ball=lambda x: x.expm1(),
        series=lambda x: x.exp() - 1,
        derivatives=("exp(x)",),
        image=(-1, math.inf),
        anchor=0,
        identity="exp(x) - 1",
    ),
    Function(
        name="log",
        float64=np.log,
        compiled="log({0})",
        mpmath=lambda mp, x: mp.log(x),
        ball=lambda x: x.log(),
        series=lambda x: x.log(),
        derivatives=("1/x",),
        keeps_order=True,
        domain=_POSITIVE,
        anchor=1,
    ),
    _logarithm("log2", 2, np.log2),
    _logarithm("log10", 10, np.log10),
    Function(
        name="log1p",
        float64=np.log1p,
        mpmath=lambda mp, x: mp.log1p(x),
        ball=lambda x: x.log1p(),
        series=lambda x: (1 + x).log(),
        derivatives=("1/(1 + x)",),
        domain=(-1, math.inf),
        anchor=0,
        identity="log(1 + x)",
    ),
    Function(
        name="sigmoid",
        float64=_sigmoid,
        mpmath=lambda mp, x: 1 / (1 + mp.exp(-x)),
        ball=lambda x: 1 / (1 + (-x).exp()),
        series=_sigmoid_series,
        derivatives=("sigmoid(x)*sigmoid(-x)",),
        image=(0, 1),
        anchor=0,
        identity="where(x > 0, 1/(1 + exp(-x)), exp(x)/(1 + exp(x)))",
    ),
    Function(
        name="sinh",
        float64=np.sinh,
        mpmath=lambda mp, x: mp.sinh(x),
        ball=lambda x: x.sinh(),
        series=lambda x: (x.exp() - (-x).exp()) / 2,
        derivatives=("cosh(x)",),
        anchor=0,
        identity="(exp(x) - exp(-x))/2",
    ),
    Function(
        name="cosh",
        float64=np.cosh,
        mpmath=lambda mp, x: mp.cosh(x),
        ball=lambda x: x.cosh(),
        series=lambda x: (x.exp() + (-x).exp()) / 2,
        derivatives=("sinh(x)",),
        image=(1, math.inf),
        monotonic=((-math.inf, 0), _POSITIVE),
        slope=lambda low, high: np.cosh(high - low),
        anchor=0,
        identity="(exp(x) + exp(-x))/2",
    ),
    Function(
        name="tanh",
        float64=np.tanh,
        compiled="math.tanh(np.float64({0}))",
        mpmath=lambda mp, x: mp.tanh(x),
        ball=lambda x: x.tanh(),
        series=lambda x: 2 * _sigmoid_series(2 * x) - 1,
        derivatives=("4*sigmoid(2*x)*sigmoid(-2*x)",),
        keeps_order=True,
        image=(-1, 1),
        anchor=0,
        identity="where(x > 0, 1 - 2*sigmoid(-2*x), 2*sigmoid(2*x) - 1)",
    ),
    Function(
        name="asinh",
        float64=np.arcsinh,
        mpmath=lambda mp, x: mp.asinh(x),
        ball=lambda x: x.asinh(),
        series=lambda x: (x.derivative() * (1 + x * x).rsqrt()).integral() + x[0].asinh(),
        derivatives=("rsqrt(1 + x*x)",),
        anchor=0,
        identity="copysign(log(abs(x) + sqrt(1 + x*x)), x)",
    ),
    Function(
        name="acosh",
        float64=np.arccosh,
        mpmath=lambda mp, x: mp.acosh(x),
        ball=lambda x: x.acosh(),
        series=lambda x: (x.derivative() * ((x - 1) * (x + 1)).rsqrt()).integral() + x[0].acosh(),
        derivatives=("rsqrt((x - 1)*(x + 1))",),
        domain=(1, math.inf),
        image=_POSITIVE,
        identity="log(x + sqrt((x - 1)*(x + 1)))",
    ),
    Function(
        name="atanh",
        float64=np.arctanh,
        mpmath=lambda mp, x: mp.atanh(x),
        ball=lambda x: x.atanh(),
        series=lambda x: ((1 + x).log() - (1 - x).log()) / 2,
        derivatives=("1/((1 - x)*(1 + x))",),
        domain=(-1, 1),
        anchor=0,
        identity="(log(1 + x) - log(1 - x))/2",
    ),
)
