"""The Bessel functions that oscillate, for large fp32 arguments, compiled: a slowly falling height times a sine.

Hankel's expansion is the complex series H = P + iQ (DLMF 10.17.3 and 10.17.4). Here its size scales the height and its
angle joins the phase. That keeps the relative error small beside a zero, where P cos - Q sin would cancel.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from accuracy._formats.compiled import negated_by
from accuracy._graph.primitive import LIBRARY_ERROR, Estimate
from accuracy._graph.primitives.bessel import hankel_terms
from accuracy._graph.primitives.half_turn_loops import near_zero_sinpi
from accuracy._graph.primitives.reduction import LOWEST_BITS, quarter_turns
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, double_bits, fma, inlined, use_widest_vectors

Series = tuple[tuple[float, ...], tuple[float, ...]]

_LEAST_EXPONENT = 6
_TERMS = 6  # From 2^6 up, the next term of either series is below 2^-53 of its first.
_ERROR = 2 * LIBRARY_ERROR
_REDUCTION_ERROR = 2.0**-76  # The last part of the table is rounded, which moves the phase by up to 2^-84.
_NEAR = 2.0**-12  # Within this share of a number, the next term of the binomial series is below 2^-61.
NAMES = ("j0", "j1", "y0", "y1", "spherical_j0")


class FarWave(NamedTuple):
    """One of these functions in one binade. Its phase is x less `delay` half turns."""

    turns: tuple[float, ...]
    """This is 1/pi in three parts, without what gives only whole turns in that binade."""
    delay: float
    has_series: bool
    """If not, the function is sin(x)/x."""
    series: Series


NO_WAVE = FarWave((0.0,) * 3, 0.0, False, ((0.0,) * _TERMS,) * 2)


@cache
def _size_and_angle(order: int) -> Series:
    """Two series in 1/x^2, highest term first. The size is times sqrt(2/pi), and the angle times x/pi."""
    terms, logarithm = hankel_terms(order), [0.0]
    for k in range(1, 2 * _TERMS):
        logarithm.append(terms[k] - sum(j * logarithm[j] * terms[k - j] for j in range(1, k)) / k)
    size = [1.0]
    for k in range(1, _TERMS):
        size.append(sum((-1) ** j * j * logarithm[2 * j] * size[k - j] for j in range(1, k + 1)) / k)
    angle = [(-1) ** k * logarithm[2 * k + 1] / math.pi for k in range(_TERMS)]
    return tuple(term * math.sqrt(2 / math.pi) for term in size[::-1]), tuple(angle[::-1])


def far_wave_of(name: str, x: float) -> FarWave | None:
    """For the binade of x, if its numbers are large enough."""
    exponent = math.frexp(x)[1] - 1
    if exponent < _LEAST_EXPONENT or (name[0] == "y" and x < 0):
        return None
    turns = tuple((quarter_turns()[exponent + 1] * 2.0 ** (22 - exponent)).tolist())
    if name == "spherical_j0":
        return NO_WAVE._replace(turns=turns)
    kind, order = name[0], int(name[1])
    # J is even or odd as its order is.
    delay = order / 2 + (0.25 if kind == "y" else -0.25) + (order if x < 0 else 0)
    return FarWave(turns, delay, True, _size_and_angle(order))


def estimate_far(name: str, x: Array) -> Estimate | None:
    """For values of at most 24 bits, if all lie in one binade of large numbers."""
    values, bounds = np.empty(x.size), np.empty(x.size)
    wave = far_wave_of(name, x[0])
    return (values, bounds) if wave and fill(x, wave, values, bounds) else None


@borrowing
def fill(x: Array, wave: FarWave, values: Array, bounds: Array) -> bool:
    """Tells whether all have the sign and the exponent of the first, which must be those of the wave."""
    if wave.has_series:
        return _fill(x, wave.turns, wave.delay, wave.series, values, bounds)
    return _fill(x, wave.turns, wave.delay, None, values, bounds)


@inlined
def _fill_inverse_roots(x: Array, roots: Array) -> None:
    """Of the magnitudes. Near the first, the binomial series is quicker than a root and a division."""
    first, inverse, root, far = x[0], 1 / x[0], 1 / np.sqrt(abs(x[0])), 0
    for i in range(x.size):
        share = (x[i] - first) * inverse
        far += not abs(share) <= _NEAR
        roots[i] = fma(fma(fma(fma(35 / 128, share, -5 / 16), share, 3 / 8), share, -1 / 2) * share, root, root)
    for i in range(x.size if far else 0):
        roots[i] = 1 / np.sqrt(abs(x[i]))


@borrowing
def _fill(
    x: Array,
    turns: tuple[float, ...],
    delay: float,
    series: Series | None,
    values: Array,
    bounds: Array,
) -> bool:
    """It has several loops, as one long chain of operations keeps the processor waiting."""
    use_widest_vectors()
    high, middle, low = turns
    if series is None:
        for i in range(x.size):
            values[i], bounds[i] = 0.0, 1 / abs(x[i])
    else:
        _fill_inverse_roots(x, bounds)
        for i in range(x.size):
            inverse, size, angle = bounds[i] * bounds[i], series[0][0], series[1][0]
            for k in range(1, _TERMS):
                size, angle = fma(size, inverse * inverse, series[0][k]), fma(angle, inverse * inverse, series[1][k])
            values[i], bounds[i] = angle * inverse, size * bounds[i]
    leader, differences = double_bits(x[0]), 0
    for i in range(x.size):
        differences |= double_bits(x[i]) ^ leader
        magnitude = abs(x[i])
        first, second = magnitude * high - delay, magnitude * middle
        whole = np.rint(first + second)
        phase = ((first - whole) + second) + fma(magnitude, low, values[i])
        values[i] = negated_by(phase, double_bits(whole + LOWEST_BITS) << 63)
    # The angle is less than its leading term, and no x is below half the first.
    angle = 0.0 if series is None else 2 * abs(series[1][-1] / x[0])
    share = fma(angle, math.pi * _ERROR, _REDUCTION_ERROR)
    for i in range(x.size):
        values[i] = value = bounds[i] * near_zero_sinpi(values[i])
        bounds[i] = fma(abs(value), _ERROR, bounds[i] * share)
    return differences >> 52 == 0
