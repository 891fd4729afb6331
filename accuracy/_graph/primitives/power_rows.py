"""Powers of one base, compiled. A sweep of pairs goes row by row, and in a row only the exponent changes."""

import math
from functools import lru_cache

import numpy as np

from accuracy._formats.exact import HUGE, JUST_ABOVE, JUST_BELOW, TINY
from accuracy._graph.primitive import LIBRARY_ERROR, Estimate
from accuracy._graph.primitives.half_turn_loops import is_odd
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, double_bits, double_from_bits, fma, inlined, use_widest_vectors
from accuracy._support.multiprecision import arb_precision

_TERMS = 14  # Up to half a binade, the next term of Taylor's series is below 2^-57.
_EXP2 = tuple(math.log(2) ** k / math.factorial(k) for k in reversed(range(_TERMS)))
_BIASED = 2.0**52 + 1023  # Adding this to a whole number leaves its exponent field in the lowest bits.
_FARTHEST = 700.0  # So many binades from 1, not even y/x brings a power back among the ordinary numbers.


@lru_cache(maxsize=1)
def logarithm(size: float) -> tuple[float, float]:
    """To base 2, in two parts. The second is 0 only for a power of two."""
    from flint import arb

    significand, exponent = math.frexp(size)
    if significand == 0.5:
        return exponent - 1.0, 0.0
    with arb_precision(128):
        exact = arb(size).log() / arb.const_log2()
        return float(exact), float(exact - float(exact))


@inlined
def _exp2_of_product(y: float, high: float, low: float) -> tuple[float, bool]:
    """2^(y (high + low)), kept within 2^±700, and whether it is exactly a power of two."""
    size = y * high
    is_near = abs(size) < _FARTHEST
    whole = np.rint(size) if is_near else math.copysign(_FARTHEST, size)
    rest = (size - whole) + fma(y, low, fma(y, high, -size)) if is_near else 0.0
    power = _EXP2[0]
    for k in range(1, _TERMS):
        power = fma(power, rest, _EXP2[k])
    return power * double_from_bits(double_bits(whole + _BIASED) << 52), (rest == 0) & (low == 0)


@inlined
def _sign_of_power(x: float, y: float) -> float:
    of_negative = np.nan if y != np.rint(y) else -1.0 if is_odd(y) else 1.0
    return of_negative if (x < 0) | (y != y) else 1.0


@borrowing
def fill_powers(
    x: float, y: Array, parts: tuple[float, float], ordinary: float, near_one: float, values: Array, bounds: Array
) -> None:
    """`parts` are those of the logarithm."""
    use_widest_vectors()
    high, low = parts
    for i in range(y.size):
        size = y[i] * high
        power, is_exact = _exp2_of_product(y[i], high, low)
        beside_one = JUST_ABOVE if size > 0 else JUST_BELOW if size < 0 else 1.0
        beyond = (HUGE if size > 0 else TINY) if abs(size) < np.inf else np.inf if size > 0 else 0.0
        value = beside_one if abs(size) < near_one else power if abs(size) < ordinary else beyond
        values[i] = value * _sign_of_power(x, y[i])
        bounds[i] = power * LIBRARY_ERROR if (near_one <= abs(size)) & (abs(size) < ordinary) & (not is_exact) else 0.0


def powers(x: float, y: Array, ordinary: float, near_one: float) -> Estimate:
    """For a finite x other than 0, 1 and -1. Between the two limits on its logarithm, a result has a bound."""
    values, bounds = np.empty(y.size), np.empty(y.size)
    fill_powers(x, y, logarithm(abs(x)), ordinary, near_one, values, bounds)
    return values, bounds


@compiled
def _slopes(x: float, y: Array, high: float, low: float) -> Estimate:
    use_widest_vectors()
    values, bounds = np.empty(y.size), np.empty(y.size)
    for i in range(y.size):
        power, is_exact = _exp2_of_product(y[i], high, low)
        factor = y[i] / x * _sign_of_power(x, y[i])
        size = power * abs(factor)
        is_ordinary = (size > TINY) & (size < HUGE)
        beyond = HUGE if size > 1 else TINY if size > 0 else size
        # For a negative base inf*0 has no limit, as most exponents on the way give NaN.
        at_infinity = np.inf if power > 1 else 0.0 if x > 0 else np.nan
        values[i] = math.copysign(size if is_ordinary else at_infinity if size == np.inf else beyond, factor)
        bounds[i] = size * LIBRARY_ERROR if is_ordinary & (not is_exact) else 0.0
    return values, bounds


def slopes(x: float, y: Array) -> Estimate:
    """y x^(y - 1), for the same x."""
    return _slopes(x, y, *logarithm(abs(x)))
