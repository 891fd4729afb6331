"""The gamma function and its kin far below zero, compiled: the poles are too dense for polynomials, and SciPy is slow.

Each is reflected to 1 - x, where Stirling's series or one of its derivatives holds.
"""

import math

import numpy as np

from accuracy._formats.exact import TINY
from accuracy._graph.primitive import LIBRARY_ERROR, Estimate
from accuracy._graph.primitives.half_turn_loops import is_odd, near_zero_sinpi
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, fma, greater, inlined

# Bernoulli's B(2k). From 8.9 up, the next term of each series is below 2^-55.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798)
_SERIES_FROM = 8.9
_TERMS = len(_BERNOULLI)
_OF_DIGAMMA = tuple(number / (2 * k) for k, number in enumerate(_BERNOULLI, 1))
_OF_LGAMMA = tuple(number / (2 * k * (2 * k - 1)) for k, number in enumerate(_BERNOULLI, 1))
_HALF_LOG_TURN = math.log(2 * math.pi) / 2
_ERROR = 2 * LIBRARY_ERROR


@inlined
def _series(terms: tuple[float, ...], square: float) -> float:
    total = 0.0
    for k in range(_TERMS):
        total = fma(total, square, terms[_TERMS - 1 - k])
    return total


@compiled
def _digamma(x: Array, logarithms: Array) -> Estimate:
    values, bounds = np.empty(x.size), np.empty(x.size)
    for i in range(x.size):
        v, rest = 1 / (1 - x[i]), x[i] - np.rint(x[i])
        right = logarithms[i] - v * (0.5 + v * _series(_OF_DIGAMMA, v * v))
        cotangent = math.pi * near_zero_sinpi(0.5 - abs(rest)) / near_zero_sinpi(rest)
        values[i] = right - cotangent if rest != 0 else np.nan
        bounds[i] = (right + 2 * abs(cotangent) + 1) * LIBRARY_ERROR if rest != 0 else 0.0
    return values, bounds


def digamma(x: Array) -> Estimate:
    """digamma(1 - x) - pi / tan(pi x)."""
    return _digamma(x, np.log(1 - x))


@compiled
def trigamma(x: Array) -> Estimate:
    """(pi / sin(pi x))^2 - trigamma(1 - x), for any x below 0. The first term is at least 6 times the second."""
    values, bounds, highest = np.zeros(x.size), np.empty(x.size), -np.inf
    for i in range(x.size):
        highest = greater(highest, x[i])
    # Each step of the recurrence moves 1 - x up by one, until the series holds.
    steps = max(math.ceil(_SERIES_FROM - 1 + highest), 0)
    for step in range(steps, 0, -1):
        for i in range(x.size):
            values[i] += 1 / (step - x[i]) ** 2
    for i in range(x.size):
        v, rest = 1 / (1 + steps - x[i]), x[i] - np.rint(x[i])
        right = values[i] + v * (1 + v * (0.5 + v * _series(_BERNOULLI, v * v)))
        values[i] = (math.pi / near_zero_sinpi(rest)) ** 2 - right
        bounds[i] = values[i] * _ERROR if rest != 0 else 0.0
    return values, bounds


@compiled
def _sines(x: Array) -> Array:
    """|sin(pi x)| / pi, and 1 at a pole, where a logarithm would be slow."""
    sines = np.empty(x.size)
    for i in range(x.size):
        rest = x[i] - np.rint(x[i])
        sines[i] = near_zero_sinpi(abs(rest)) * (1 / math.pi) if rest != 0 else 1.0
    return sines


@compiled
def _lgamma(x: Array, logarithms: Array, of_sines: Array) -> Estimate:
    values, bounds = np.empty(x.size), np.empty(x.size)
    for i in range(x.size):
        v, is_pole = 1 / (1 - x[i]), x[i] == np.rint(x[i])
        leading = (0.5 - x[i]) * logarithms[i]
        right = leading - (1 - x[i]) + (_HALF_LOG_TURN + v * _series(_OF_LGAMMA, v * v))
        values[i] = np.inf if is_pole else -right - of_sines[i]
        bounds[i] = 0.0 if is_pole else (leading + abs(of_sines[i]) + 1) * LIBRARY_ERROR
    return values, bounds


def lgamma(x: Array) -> Estimate:
    """-lgamma(1 - x) - log(|sin(pi x)| / pi)."""
    return _lgamma(x, np.log(1 - x), np.log(_sines(x)))


@compiled
def vanishing_gamma(x: Array) -> Array:
    """Where it underflows every format."""
    values = np.empty(x.size)
    for i in range(x.size):
        whole = np.floor(x[i])
        values[i] = np.nan if whole == x[i] else -TINY if is_odd(whole) else TINY
    return values
