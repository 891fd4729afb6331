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
_SPARSE = 16  # One power by itself costs as much as so many in a row.
_STRIDE = 32
_BIASED = 2.0**52 + 1023  # Adding this to a whole number leaves its exponent field in the lowest bits.
_FARTHEST = 700.0  # So many binades from 1, not even y/x brings a power back among the ordinary numbers.


def logarithm(size: float) -> tuple[float, float]:
    """To base 2, in two parts. The second is 0 only for a power of two."""
    significand, exponent = math.frexp(size)
    if significand == 0.5:
        return exponent - 1.0, 0.0
    if significand < math.sqrt(0.5):  # Then the two terms cannot cancel.
        significand, exponent = 2 * significand, exponent - 1
    high, low = _logarithm_near_one(significand)
    total = exponent + high
    return total, (high - (total - exponent)) + low


@lru_cache(maxsize=1 << 12)
def _logarithm_near_one(size: float) -> tuple[float, float]:
    from flint import arb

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


@inlined
def _times_power(y: float, parts: tuple[float, float], value: float, share: float) -> tuple[float, float]:
    """A value and its bound. `share` is the relative bound, or 0 for a value that is final."""
    power, is_exact = _exp2_of_product(y, parts[0], parts[1])
    return value * power if share else value, 0.0 if is_exact else share * power


@borrowing
def fill_powers(
    x: float, y: Array, parts: tuple[float, float], ordinary: float, near_one: float, values: Array, bounds: Array
) -> None:
    """`parts` are those of the logarithm. Most powers are NaN or far out of range, and need no polynomial."""
    use_widest_vectors()
    high, count = parts[0], 0
    for i in range(y.size):
        size, sign = y[i] * high, _sign_of_power(x, y[i])
        beside_one = JUST_ABOVE if size > 0 else JUST_BELOW if size < 0 else 1.0
        beyond = (HUGE if size > 0 else TINY) if abs(size) < np.inf else np.inf if size > 0 else 0.0
        is_ordinary = (near_one <= abs(size)) & (abs(size) < ordinary) & (sign == sign)
        values[i] = sign * (1.0 if is_ordinary else beside_one if abs(size) < near_one else beyond)
        bounds[i] = LIBRARY_ERROR if is_ordinary else 0.0
        count += is_ordinary
    if count * _SPARSE > y.size:
        for i in range(y.size):
            values[i], bounds[i] = _times_power(y[i], parts, values[i], bounds[i])
    elif count:  # A negative base has powers only for whole exponents.
        for i in range(y.size):
            if bounds[i]:
                values[i], bounds[i] = _times_power(y[i], parts, values[i], bounds[i])


@inlined
def _is_evenly_spaced(y: Array) -> bool:
    """Then it is in order. No infinity or NaN passes."""
    spacing, others = y[1] - y[0], 0
    for i in range(y.size - 1):
        others |= double_bits(y[i + 1] - y[i]) ^ double_bits(spacing)
    return others == 0 and abs(spacing) < np.inf


@borrowing
def fill_even_powers(
    x: float, y: Array, parts: tuple[float, float], ordinary: float, near_one: float, values: Array, bounds: Array
) -> bool:
    """The same where the exponents are evenly spaced and their powers are of one kind. Tells whether they were.

    Each power is the product of two: that of the first exponent in its stride, and that of its distance from there.
    """
    use_widest_vectors()
    if y.size % _STRIDE or not (y[0] * y[-1] > 0 and _is_evenly_spaced(y)):
        return False
    least, most = min(abs(y[0]), abs(y[-1])), max(abs(y[0]), abs(y[-1]))
    if (x < 0 and most < 1) or (x > 0 and least * abs(parts[0]) >= ordinary):
        for i in range(y.size):
            values[i], bounds[i] = np.nan if x < 0 else HUGE if y[0] * parts[0] > 0 else TINY, 0.0
        return True
    # The powers of a power of two may be exact.
    if x < 0 or parts[1] == 0 or not (near_one <= least * abs(parts[0]) and most * abs(parts[0]) < ordinary):
        return False
    strides = y.size // _STRIDE
    for i in range(_STRIDE):
        values[i] = _exp2_of_product(y[i] - y[0], parts[0], parts[1])[0]
    for k in range(strides):
        bounds[k] = y[k * _STRIDE]
    for k in range(strides):
        bounds[k] = _exp2_of_product(bounds[k], parts[0], parts[1])[0]
    for k in range(strides - 1, -1, -1):  # The factors lie at the start, so that is overwritten last.
        first, stride = bounds[k], values[k * _STRIDE :]
        for i in range(_STRIDE):
            stride[i] = first * values[i]
    for i in range(y.size):
        bounds[i] = values[i] * LIBRARY_ERROR
    return True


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
