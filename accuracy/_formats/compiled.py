"""Compiled twins of `Format.decode` and `Format.encode`, for formats of up to 32 bits."""

from typing import Any

import numpy as np

from accuracy._formats.format import Encoding
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    compiled,
    double_bits,
    double_from_bits,
    inlined,
    single_from_bits,
    use_widest_vectors,
)

_DOUBLE_BIAS, _DOUBLE_FRACTION_BITS, _DOUBLE_EXPONENT_MASK = 1023, 52, 0x7FF
_DOUBLE_SIGN_BIT = -(1 << 63)
_SINGLE_EMIN, _SINGLE_FRACTION_BITS = -126, 23
_OVERFLOWED = 2.0**26  # In ULP, this is above every significand and still fits an int32.


@inlined
def power_of_two(exponent: int) -> Any:
    return double_from_bits((exponent + _DOUBLE_BIAS) << _DOUBLE_FRACTION_BITS)


@inlined
def negated_by(value: float, bits: Any) -> Any:
    """Only the highest of the bits counts."""
    return double_from_bits(double_bits(value) ^ bits & _DOUBLE_SIGN_BIT)


@inlined
def binade_of(value: float, encoding: Encoding) -> int:
    """floor(log2 |value|), clamped to the format's exponents."""
    exponent: int = ((double_bits(value) >> _DOUBLE_FRACTION_BITS) & _DOUBLE_EXPONENT_MASK) - _DOUBLE_BIAS
    return min(max(exponent, encoding.emin), (encoding.max_bits >> encoding.fraction_bits) + encoding.emin - 1)


@inlined
def is_nan_pattern(bits: Any, encoding: Encoding) -> Any:
    """A format without a negative zero has its only NaN in that place."""
    return (np.int64(bits) & (encoding.sign_bit - 1) > encoding.top_bits) | (np.int64(bits) == encoding.nan_bits)


@inlined
def decode_one(bits: Any, encoding: Encoding) -> Any:
    fraction_bits = encoding.fraction_bits
    magnitude: Any = np.int64(bits) & (encoding.sign_bit - 1)
    moved = magnitude << (_DOUBLE_FRACTION_BITS - fraction_bits & 63)
    value = double_from_bits(moved + double_bits(power_of_two(encoding.emin - 1)))
    # That gave a subnormal a leading one, and half its scale.
    value = 2 * value - power_of_two(encoding.emin) if magnitude >> fraction_bits == 0 else value
    value = np.inf if magnitude > encoding.max_bits else value
    value = np.nan if is_nan_pattern(bits, encoding) else value
    return -value if np.int64(bits) & encoding.sign_bit else value


@inlined
def encode_one(value: float, encoding: Encoding) -> Any:
    binade = binade_of(value, encoding)
    scaled = abs(value) * power_of_two(encoding.fraction_bits - binade)
    whole = np.int32(np.rint(scaled if scaled < _OVERFLOWED else _OVERFLOWED))
    magnitude: Any = min(((binade - encoding.emin) << encoding.fraction_bits) + whole, encoding.max_bits + 1)
    bits = magnitude | (encoding.sign_bit if double_bits(value) < 0 else 0)
    bits = 0 if bits == encoding.nan_bits else bits  # Without a negative zero, that pattern is NaN.
    return encoding.nan_bits if (value != value) | (magnitude > encoding.top_bits) else bits


@borrowing
def decode_into(bits: Array, encoding: Encoding, values: Array) -> None:
    use_widest_vectors()
    if encoding.emin == _SINGLE_EMIN:  # The pattern is the upper part of a float32.
        for i in range(bits.size):
            values[i] = single_from_bits(np.int32(bits[i] << (_SINGLE_FRACTION_BITS - encoding.fraction_bits & 31)))
    else:
        for i in range(bits.size):
            values[i] = decode_one(bits[i], encoding)


@compiled
def decode(bits: Array, encoding: Encoding) -> Array:
    values = np.empty(bits.size, np.float64)
    decode_into(bits, encoding, values)
    return values


@compiled
def encode(values: Array, encoding: Encoding) -> Array:
    bits = np.empty(values.size, np.uint32)
    for i in range(values.size):
        bits[i] = encode_one(values[i], encoding)
    return bits


@compiled
def canonical(bits: Array, encoding: Encoding) -> Array:
    """A uint32 copy in which every NaN is the format's one NaN."""
    use_widest_vectors()
    magnitude_mask, top_bits = np.int32(encoding.sign_bit - 1), np.int32(encoding.top_bits)
    nan_bits, result = np.int32(encoding.nan_bits), np.empty(bits.size, np.uint32)
    for i in range(bits.size):
        pattern = np.int32(bits[i])
        result[i] = nan_bits if np.int32(pattern & magnitude_mask) > top_bits else pattern
    return result


@compiled
def narrow_into(bits: Array, narrow: Array) -> None:
    """NumPy's own cast is several times slower."""
    use_widest_vectors()
    for i in range(bits.size):
        narrow[i] = bits[i]


@compiled
def has_other_nan(bits: Array, encoding: Encoding) -> bool:
    """Whether any of these uint32 patterns is a NaN, but not the format's one NaN."""
    use_widest_vectors()
    magnitude_mask, top_bits = np.int32(encoding.sign_bit - 1), np.int32(encoding.top_bits)
    nan_bits, most = np.int32(encoding.nan_bits), np.int32(0)
    for size in (min(bits.size, 1), bits.size):  # Where one input has such an output, the first mostly has.
        for i in range(size):
            pattern = np.int32(bits[i])
            most = max(most, np.int32(0) if pattern == nan_bits else np.int32(pattern & magnitude_mask))
        if most > top_bits:
            return True
    return False


@compiled
def extremes(bits: Array) -> tuple[int, int]:
    """The lowest and the highest pattern, in one pass."""
    use_widest_vectors()
    low, high = bits[0], bits[0]
    for i in range(bits.size):
        low, high = min(low, bits[i]), max(high, bits[i])
    return int(low), int(high)
