"""Compiled loops of primitives. They stand apart so that reading the table does not load the compiler."""

import numpy as np

from accuracy._graph.rounded import scalars
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, double_from_bits, greater, inlined, lesser, use_widest_vectors


@inlined
def rounded_to_odd(value: float, lost: float) -> float:
    """value + lost, where `lost` is at most half a step of float64. A NaN for it counts as 0."""
    bits = double_bits(value)
    odd = (bits - ((bits ^ double_bits(lost)) < 0)) | 1
    return float(double_from_bits(odd if abs(lost) > 0 else bits))


@inlined
def one_odd_sum(a: float, b: float) -> float:
    total = a + b
    b_part = total - a
    return rounded_to_odd(total, (a - (total - b_part)) + (b - b_part))


@compiled
def odd_sum(x: Array, y: Array, sign: float) -> Array:
    """x + sign * y. Its twin is `odd_sum` among the formats."""
    use_widest_vectors()
    values = np.empty(x.size)
    for i in range(x.size):
        values[i] = one_odd_sum(x[i], sign * y[i])
    return values


@compiled
def extreme(x: Array, y: Array, is_largest: bool, keeps_nan: bool) -> Array:
    use_widest_vectors()
    values = np.empty(x.size)
    for i in range(x.size):
        values[i] = scalars.extreme(x[i], y[i], is_largest, keeps_nan)
    return values


@compiled
def extent(x: Array) -> tuple[float, float]:
    """The least and the greatest value. Both are NaN if any value is."""
    use_widest_vectors()
    low, high, nans = np.inf, -np.inf, 0
    for i in range(x.size):
        # With one test for NaN in both, LLVM would not vectorise the loop.
        low, high = lesser(low, x[i] if x[i] < np.inf else np.inf), greater(high, x[i] if x[i] > -np.inf else -np.inf)
        nans += x[i] != x[i]
    return (np.nan, np.nan) if nans else (low, high)
