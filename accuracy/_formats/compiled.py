"""Compiled twins of `Format.decode` and `Format.encode`. A `Layout` is `Format.layout`."""

from typing import Any

import numpy as np

from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, double_from_bits, inlined, single_from_bits

Layout = tuple[int, int, int, int, int, int]


@inlined
def power_of_two(exponent: int) -> Any:
    return double_from_bits((exponent + 1023) << 52)


@inlined
def binade_of(value: float, layout: Layout) -> int:
    """floor(log2 |value|), clamped to the format's exponents."""
    _, fraction_bits, emin, max_bits, _, _ = layout
    exponent: int = ((double_bits(value) >> 52) & 0x7FF) - 1023
    return min(max(exponent, emin), (max_bits >> fraction_bits) + emin - 1)


@inlined
def decode_one(bits: Any, layout: Layout) -> Any:
    sign_bit, fraction_bits, emin, max_bits, top_bits, _ = layout
    magnitude: Any = np.int64(bits) & (sign_bit - 1)
    binade = max(magnitude >> fraction_bits, 1) - 1
    value = np.int32(magnitude - (binade << fraction_bits)) * power_of_two(binade + emin - fraction_bits)
    value = np.inf if magnitude > max_bits else value
    value = np.nan if magnitude > top_bits else value
    return -value if np.int64(bits) & sign_bit else value


@inlined
def encode_one(value: float, layout: Layout) -> Any:
    sign_bit, fraction_bits, emin, max_bits, top_bits, nan_bits = layout
    binade = binade_of(value, layout)
    scaled = abs(value) * power_of_two(fraction_bits - binade)
    whole = np.int32(np.rint(scaled if scaled < 2.0**26 else 2.0**26))
    magnitude: Any = min(((binade - emin) << fraction_bits) + whole, max_bits + 1)
    bits = magnitude | (sign_bit if double_bits(value) < 0 else 0)
    return nan_bits if (value != value) | (magnitude > top_bits) else bits


@compiled
def decode(bits: Array, layout: Layout) -> Array:
    values = np.empty(bits.size, np.float64)
    if layout[2] == -126:  # the upper bits of a float32
        for i in range(bits.size):
            values[i] = single_from_bits(np.int32(bits[i] << (23 - layout[1] & 31)))
        return values
    for i in range(bits.size):
        values[i] = decode_one(bits[i], layout)
    return values


@compiled
def encode(values: Array, layout: Layout) -> Array:
    bits = np.empty(values.size, np.uint32)
    for i in range(values.size):
        bits[i] = encode_one(values[i], layout)
    return bits


@compiled
def canonical(bits: Array, layout: Layout) -> Array:
    """A uint32 copy in which every NaN is the format's one NaN."""
    magnitude_mask, top_bits, nan_bits = np.int32(layout[0] - 1), np.int32(layout[4]), np.int32(layout[5])
    result = np.empty(bits.size, np.uint32)
    for i in range(bits.size):
        pattern = np.int32(bits[i])
        result[i] = nan_bits if np.int32(pattern & magnitude_mask) > top_bits else pattern
    return result


@compiled
def extremes(bits: Array) -> tuple[int, int]:
    """The lowest and the highest pattern, in one pass."""
    low, high = bits[0], bits[0]
    for i in range(bits.size):
        low, high = min(low, bits[i]), max(high, bits[i])
    return int(low), int(high)
