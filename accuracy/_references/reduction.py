"""Sine and cosine of any fp32 value, fast: libraries fall back to slow scalar code for large arguments."""

import math
from functools import cache

import numpy as np

from accuracy._references.arbiter import context
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, double_from_bits, inlined

_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, 0, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, 0, -1))


@cache
def _quarter_turns() -> Array:
    """For x = m * 2^(e - 23), e = -1..127: 2^(e - 23) / (pi/2) modulo 4, in three parts.

    The first two have 29 bits, so their products with the 24-bit m are exact.
    """
    mp = context()
    with mp.workprec(400):
        turns = [int(mp.ldexp(2 / mp.pi, exponent - 23 + 120)) % (4 << 120) for exponent in range(-1, 128)]
    parts = [(turn >> 93 << 93, turn % (1 << 93) >> 64 << 64, turn % (1 << 64)) for turn in turns]
    return np.ldexp(np.array(parts, dtype=np.float64), -120).ravel()


@inlined
def near_zero_sine_and_cosine(angle: float) -> tuple[float, float]:
    """Up to pi/4."""
    square = angle * angle
    odd_part = even_part = 0.0
    for k in range(8):
        odd_part = odd_part * square + _SINE[k]
        even_part = even_part * square + _COSINE[k]
    return angle + angle * square * odd_part, 1 + square * even_part


@compiled
def _evaluate(x: Array, turns: Array) -> tuple[Array, Array]:
    sines, cosines = np.empty(x.size), np.empty(x.size)
    # A copy that provably overlaps neither result, or the look-ups keep the loop scalar.
    table = turns.copy()
    for i in range(x.size):
        magnitude = abs(x[i])
        exponent = min(max((double_bits(magnitude) >> 52) - 1023, -1), 127)
        significand = magnitude * double_from_bits((1023 + 23 - exponent) << 52)
        row = 3 * (exponent + 1)
        first, second = significand * table[np.uint64(row)], significand * table[np.uint64(row + 1)]
        whole = np.rint(first + second)
        angle = (((first - whole) + second) + significand * table[np.uint64(row + 2)]) * (math.pi / 2)
        angle = magnitude if magnitude < 0.5 else angle
        near_sine, near_cosine = near_zero_sine_and_cosine(angle)
        quadrant = double_bits(whole + 2.0**52)
        sine, cosine = (near_cosine, -near_sine) if quadrant & 1 else (near_sine, near_cosine)
        sines[i] = -sine if ((quadrant & 2) != 0) != (double_bits(x[i]) < 0) else sine
        cosines[i] = -cosine if quadrant & 2 else cosine
    return sines, cosines


def sine_and_cosine(x: Array) -> tuple[Array, Array]:
    """Both within a relative 2^-51 for values of at most 24 bits; NaN for infinities."""
    return _evaluate(x, _quarter_turns())
