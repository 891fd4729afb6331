"""What compiled models call. Every float is carried as a float32, which holds all formats; no function branches."""

import math
from typing import Any

import numpy as np

from accuracy._formats.compiled import Layout, binade_of, decode_one, power_of_two
from accuracy._support.jit import double_bits, double_from_bits, fma, inlined

_ATANH = tuple(2 / (2 * k + 1) for k in range(9, 0, -1))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN2 = math.log(2)
# `log` is within a relative 2^-50, its scaling to another base included.
_LOG_ERROR = 2.0**-49


@inlined
def to_integer(x: Any, mode: int) -> Any:
    """`mode` is a position in ROUNDING_MODES."""
    whole = np.trunc(x)
    away = whole + math.copysign(np.float32(1), x)
    if mode == 0:
        return np.rint(x)
    if mode == 1:
        return away if abs(x - whole) >= np.float32(0.5) else whole
    if mode == 2:
        return np.floor(x)
    if mode == 3:
        return np.ceil(x)
    if mode == 4:
        return whole
    return away if (whole != x) & (np.trunc(whole * np.float32(0.5)) * np.float32(2) == whole) else whole


@inlined
def narrow(x: Any, layout: Layout, mode: int) -> Any:
    """A float64 rounded once to a format."""
    _, fraction_bits, _, max_bits, top_bits, _ = layout
    exponent = binade_of(x, layout) - fraction_bits
    rounded = to_integer(x * power_of_two(-exponent), mode) * power_of_two(exponent)
    largest = decode_one(max_bits, layout)
    inward = ((mode == 2) & (x > 0)) | ((mode == 3) & (x < 0)) | (mode >= 4)
    beyond = largest if inward & (abs(x) < np.inf) else np.inf if top_bits > max_bits else np.nan
    return np.float32(math.copysign(beyond, x) if abs(rounded) > largest else rounded)


@inlined
def odd_fma(x: Any, y: Any, z: Any) -> Any:
    product = np.float64(x) * y
    total = product + z
    z_part = total - product
    lost = (product - (total - z_part)) + (z - z_part)
    odd = (double_bits(total) - ((lost < 0) != (total < 0))) | 1
    return double_from_bits(odd) if abs(lost) > 0 else total


@inlined
def log(x: Any) -> Any:
    """ln(x) in float64, as exponent * ln 2 + 2 atanh((m - 1)/(m + 1)) with m near 1."""
    exponent = (double_bits(np.float64(x)) - _SQRT_HALF_BITS) >> 52
    m = double_from_bits(double_bits(np.float64(x)) - (exponent << 52))
    s = (m - 1) / (m + 1)
    square = s * s
    series = _ATANH[0]
    for k in range(1, 9):
        series = fma(series, square, _ATANH[k])
    value = fma(np.float64(np.int32(exponent)), _LN2, s * fma(series, square, 2.0))
    value = value if x < np.float32(np.inf) else np.float64(x)
    value = value if x > np.float32(0) else np.nan
    return -np.inf if x == np.float32(0) else value


@inlined
def is_hard(value: Any, layout: Layout) -> Any:
    """Whether the error of `log` could change the rounding."""
    below, above = value * (1 - _LOG_ERROR), value * (1 + _LOG_ERROR)
    if layout[1] == 23:
        return abs(np.float32(below)) < abs(np.float32(above))
    return abs(narrow(below, layout, 0)) < abs(narrow(above, layout, 0))


@inlined
def to_int(x: Any) -> Any:
    return np.int32(min(max(np.float64(x), -(2.0**31)), 2.0**31 - 1) if x == x else 0.0)


@inlined
def same(a: Any, b: Any) -> Any:
    return (double_bits(np.float64(a)) == double_bits(np.float64(b))) | ((a != a) & (b != b))
