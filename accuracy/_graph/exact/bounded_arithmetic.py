"""Compiled arithmetic on float64 values with bounds on their error. A result that is exact keeps the bound 0.

A polynomial of short operands often lies exactly on a tie, which only a bound of 0 can show.
"""

from typing import Any

import numpy as np

from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, fma, inlined, shared, use_widest_vectors

ADD, MUL, DIV = range(3)
ROUNDING = 2.0**-52  # This is twice what one operation loses, which leaves room for the rounding of the bounds.
UNDERFLOW = 2.0**-1000  # A result that underflows is off by less than this.
MARGIN = 1 + 2.0**-40  # This covers the roundings made while a bound is computed.
_SHOWS_LOSS = 2.0**-900  # Above this, what a product loses is itself a float64.
_CHUNK = 1024


@inlined
def _add(x: float, x_bound: float, y: float, y_bound: float) -> tuple[float, float]:
    value, carried = x + y, x_bound + y_bound
    is_exact = (value - x == y) & (value - y == x) & (carried == 0) & (abs(value) < np.inf)
    return value, 0.0 if is_exact else (abs(value) * ROUNDING + carried) * MARGIN


@inlined
def _mul(x: float, x_bound: float, y: float, y_bound: float) -> tuple[float, float]:
    value = x * y
    is_exact = (fma(x, y, -value) == 0) & (abs(value) > _SHOWS_LOSS) & (x_bound + y_bound == 0)
    is_exact |= (value == 0) & (_is_zero(x, x_bound) & (y_bound <= abs(y) / 2))
    is_exact |= (value == 0) & (_is_zero(y, y_bound) & (x_bound <= abs(x) / 2))
    carried = x_bound * (abs(y) + y_bound) + y_bound * abs(x)
    return value, 0.0 if is_exact else abs(value) * ROUNDING + UNDERFLOW + carried * MARGIN


@inlined
def _div(x: float, x_bound: float, y: float, y_bound: float) -> tuple[float, float]:
    value, least = x / y, abs(y) - y_bound * MARGIN
    is_exact = (fma(value, y, -x) == 0) & (abs(x) > _SHOWS_LOSS) & (x_bound + y_bound == 0)
    is_exact |= _is_zero(x, x_bound) & (least > 0)
    size = abs(value) + UNDERFLOW
    carried = (x_bound + size * y_bound + (UNDERFLOW if y_bound > 0 else 0.0)) / (least if least > 0 else 0.0)
    return value, 0.0 if is_exact else size * ROUNDING + UNDERFLOW + carried * MARGIN


@inlined
def _is_zero(value: float, bound: float) -> Any:
    return (value == 0) & (bound == 0)


@shared
def _chunk(column: Array, at: int) -> Array:
    return column[at : at + _CHUNK] if column.size > _CHUNK else column


@shared
def _widened(column: Array, size: int) -> Array:
    """A single value is repeated for a whole chunk, as a loop that could stand still on it would not be vectorised."""
    if column.size == size:
        return column
    repeated = np.empty(min(size, _CHUNK))
    for i in range(repeated.size):
        repeated[i] = column[0]
    return repeated


@compiled
def combine(operation: int, x: Array, x_bounds: Array, y: Array, y_bounds: Array, values: Array, bounds: Array) -> bool:
    """Fills `values` and `bounds`, and tells whether all are exact. A column may be one value that stands for all."""
    use_widest_vectors()
    size, inexact = values.size, 0
    x, x_bounds, y, y_bounds = _widened(x, size), _widened(x_bounds, size), _widened(y, size), _widened(y_bounds, size)
    for at in range(0, size, _CHUNK):
        a, a_bounds, b, b_bounds = _chunk(x, at), _chunk(x_bounds, at), _chunk(y, at), _chunk(y_bounds, at)
        found, errors = _chunk(values, at), _chunk(bounds, at)
        if operation == ADD:
            for i in range(found.size):
                found[i], errors[i] = _add(a[i], a_bounds[i], b[i], b_bounds[i])
        elif operation == MUL:
            for i in range(found.size):
                found[i], errors[i] = _mul(a[i], a_bounds[i], b[i], b_bounds[i])
        else:
            for i in range(found.size):
                found[i], errors[i] = _div(a[i], a_bounds[i], b[i], b_bounds[i])
        for i in range(errors.size):
            inexact += errors[i] != 0
    return inexact == 0


@compiled
def of_function(values: Array, bounds: Array, relative: float, floor: float) -> Array:
    """Bounds for a function's results: those given, if any, a share of each, and a floor. An overflow has none."""
    use_widest_vectors()
    found = np.empty(values.size)
    for i in range(values.size):
        found[i] = abs(values[i]) * relative + floor if abs(values[i]) < np.inf else np.inf
    for i in range(bounds.size):
        found[i] += bounds[i] if bounds[i] == bounds[i] else np.inf
    return found


@compiled
def count_poor(values: Array, bounds: Array, share: float) -> int:
    """How many bounds are neither 0 nor below a share of their value."""
    use_widest_vectors()
    count = 0
    for i in range(values.size):
        count += (not bounds[i] < abs(values[i]) * share) & (bounds[i] != 0)
    return count
