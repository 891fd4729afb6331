"""Sine, cosine and tangent of any fp32 value, fast: libraries fall back to slow scalar code for large arguments."""

import math
from functools import cache
from typing import Any

import numpy as np

from accuracy._formats.compiled import negated_by
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, double_from_bits, fma, inlined, use_widest_vectors
from accuracy._support.multiprecision import context

_ABOVE, _BELOW = (1.0, -990.0, 135135.0, -4729725.0, 34459425.0), (45.0, -13860.0, 945945.0, -16216200.0, 34459425.0)
"""Lambert's continued fraction for tan(x)/x, cut after 17, in x^2. Up to pi/4 it is off by less than 2^-59."""
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(10, 0, -1))
"""Up to pi/2, the next term is below 2^-59."""
LOWEST_BITS = 1.5 * 2.0**52
"""Adding this leaves a whole number in the lowest bits."""
WAVES = ("sin", "cos", "tan")
_COS, _TAN = WAVES.index("cos"), WAVES.index("tan")
_STRIDE = 64
"""The exponents of so many inputs are compared at a time, by a few vector instructions."""


@cache
def quarter_turns() -> Array:
    """For x = m * 2^(e - 23), e = -1..127: 2^(e - 23) / (pi/2) modulo 4, in three parts.

    The first two have 29 bits, so their products with the 24-bit m are exact.
    """
    mp = context()
    with mp.workprec(400):
        turns = [int(mp.ldexp(2 / mp.pi, exponent - 23 + 120)) % (4 << 120) for exponent in range(-1, 128)]
    parts = [(turn >> 93 << 93, turn % (1 << 93) >> 64 << 64, turn % (1 << 64)) for turn in turns]
    return np.ldexp(np.array(parts, dtype=np.float64), -120)


@inlined
def _near_zero_tangent(angle: float) -> tuple[float, float]:
    """As a numerator and a denominator."""
    square, above, below = angle * angle, _ABOVE[0], _BELOW[0]
    for k in range(1, len(_ABOVE)):
        above, below = fma(above, square, _ABOVE[k]), fma(below, square, _BELOW[k])
    return angle * above, below


@inlined
def _exponent(x: float) -> int:
    return int(min(max((double_bits(abs(x)) >> 52) - 1023, -1), 127))


@inlined
def _all_have(x: Array, exponent: int) -> bool:
    others = 0
    for i in range(_STRIDE):
        others += _exponent(x[i]) != exponent
    return others == 0


@inlined
def _reduced(magnitude: float, scale: float, turn: tuple[float, float, float], step: float, offset: float) -> Any:
    """What is left of an angle after the nearest `offset + k * step` quarter turns; and the lowest bits of k."""
    significand = magnitude * scale
    first, second = significand * turn[0], significand * turn[1]
    count = np.rint((first + second - offset) * (1 / step))
    angle = (((first - fma(count, step, offset)) + second) + significand * turn[2]) * (math.pi / 2)
    return magnitude if (magnitude < 0.5) & (offset == 0) else angle, double_bits(count + LOWEST_BITS)


@compiled
def _wave_of_one_exponent(x: Array, turns: Array, function: int, values: Array) -> None:
    """The angles and the polynomials have a loop each, as one long chain of operations keeps the processor waiting."""
    use_widest_vectors()
    exponent = _exponent(x[0])
    turn = turns[exponent + 1, 0], turns[exponent + 1, 1], turns[exponent + 1, 2]
    scale = double_from_bits((1023 + 23 - exponent) << 52)
    if function == _TAN:
        is_odd = np.empty(x.size, np.int64)
        for i in range(x.size):
            angle, count = _reduced(abs(x[i]), scale, turn, 1.0, 0.0)
            values[i], is_odd[i] = negated_by(angle, double_bits(x[i]) ^ count << 63), count << 63
        for i in range(x.size):
            above, below = _near_zero_tangent(values[i])
            values[i] = (below if is_odd[i] < 0 else above) / (above if is_odd[i] < 0 else below)
        return
    # The cosine is the sine of an angle that is a quarter turn larger, and it is even.
    offset, sign_mask = (-1.0, 0) if function == _COS else (0.0, -1)
    for i in range(x.size):
        angle, count = _reduced(abs(x[i]), scale, turn, 2.0, offset)
        values[i] = negated_by(angle, double_bits(x[i]) & sign_mask ^ count << 63)
    for i in range(x.size):
        angle, odd_part = values[i], 0.0
        for k in range(len(_SINE)):
            odd_part = fma(odd_part, angle * angle, _SINE[k])
        size = abs(fma(angle * (angle * angle), odd_part, angle))
        values[i] = math.copysign(1.0 if size > 1 else size, angle)


@compiled
def _evaluate(x: Array, turns: Array, function: int) -> Array:
    """In runs of one exponent, as a look-up for each input would keep the loop scalar."""
    values, start = np.empty(x.size), 0
    while start < x.size:
        stop, exponent = start + 1, _exponent(x[start])
        while stop + _STRIDE <= x.size and _all_have(x[stop : stop + _STRIDE], exponent):
            stop += _STRIDE
        while stop < x.size and _exponent(x[stop]) == exponent:
            stop += 1
        _wave_of_one_exponent(x[start:stop], turns, function, values[start:stop])
        start = stop
    return values


def circular(name: str, x: Array) -> Array:
    """sin, cos or tan, within a relative 2^-50 for values of at most 24 bits; NaN for infinities."""
    return _evaluate(np.ascontiguousarray(x), quarter_turns(), WAVES.index(name))
