"""Compiled arithmetic on split numbers: an exact part a + b*x, and a remainder between two bounds.

The bounds are never reached unless they are equal. So (0, FLOOR) is a positive number that underflows float64, and
1 with the remainder (-FLOOR, 0) lies just below 1. Here x is any operand of a stretch; for single inputs b is 0.
An infinity, a NaN or a signed zero is an exact a. A NaN in a bound means that nothing is known.
"""

import math
from typing import Any

import numpy as np

from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, fma, shared

CONSTANT, SLOPE, LOW, HIGH = range(4)
ADD, MUL, DIV = range(3)
FLOOR = 2.0**-1000
_CEILING = 2.0**1000
_EXACT_RANGE = 2.0**900  # Within 2^±900, the rounding error of a product is itself a normal float64.
_ULP = 2.0**-52
_DOMINANT = 16  # A part of a divisor leads if the rest is at most a sixteenth of it.
_NOTHING = (0.0, 0.0)
_UNKNOWN = (0.0, 0.0, math.nan, math.nan)

Interval = tuple[float, float]
Split = tuple[float, float, float, float]


@shared
def _down(value: float) -> float:
    """A lower bound for a result that was rounded. An exact 0 stays."""
    if abs(value) < FLOOR:
        return 0.0 if value >= 0 else -FLOOR
    return _CEILING if value > _CEILING else value - abs(value) * _ULP


@shared
def _two_sum(a: float, b: float) -> Interval:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@shared
def _sum_down(a: float, b: float) -> float:
    total, lost = _two_sum(a, b)
    return total if lost >= 0 else _down(total)


@shared
def _plus(p: Interval, q: Interval) -> Interval:
    return _sum_down(p[0], q[0]), -_sum_down(-p[1], -q[1])


@shared
def _product(a: float, b: float) -> float:
    """It keeps its sign where it underflows, and 0 times infinity is 0, as neither end is reached."""
    if a == 0 or b == 0:
        return 0.0
    return a * b if abs(a * b) >= FLOOR else math.copysign(FLOOR / 2, a * b)


@shared
def _times(p: Interval, q: Interval) -> Interval:
    if p == _NOTHING or q == _NOTHING:
        return _NOTHING
    corners = _product(p[0], q[0]), _product(p[0], q[1]), _product(p[1], q[0]), _product(p[1], q[1])
    return _down(min(corners)), -_down(-max(corners))


@shared
def _exact_part(u: Split, x: Interval) -> Interval:
    return _plus((u[CONSTANT], u[CONSTANT]), _times((u[SLOPE], u[SLOPE]), x))


@shared
def _total(u: Split, x: Interval) -> Interval:
    if not math.isfinite(u[CONSTANT]) or _is_zero(u):
        return u[CONSTANT], u[CONSTANT]
    return _plus(_exact_part(u, x), (u[LOW], u[HIGH]))


@shared
def _is_zero(u: Split) -> bool:
    return u == (0.0, 0.0, 0.0, 0.0)


@shared
def _stand_in(u: Split, x: Interval) -> float:
    """A special value itself, and for any other number its sign; NaN if that is not known."""
    if not math.isfinite(u[CONSTANT]) or _is_zero(u):
        return u[CONSTANT]
    low, high = _total(u, x)
    return 1.0 if low >= 0 else -1.0 if high <= 0 else math.nan


@shared
def _special(value: float) -> Split:
    """A NaN from numbers is an indeterminate form, whose limit may count."""
    return _UNKNOWN if math.isnan(value) else (value, 0.0, 0.0, 0.0)


@shared
def _tidy(constant: float, slope: float, rest: Interval) -> Split:
    if rest[0] == rest[1]:
        constant, lost = _two_sum(constant + 0.0, rest[0])
        rest = lost, lost
    if not (abs(constant) < _CEILING and abs(slope) < _CEILING):
        return _UNKNOWN
    return constant, slope, rest[0], rest[1]


@shared
def _add(u: Split, v: Split, x: Interval) -> Split:
    if math.isinf(u[CONSTANT]) or math.isinf(v[CONSTANT]) or (_is_zero(u) and _is_zero(v)):
        return _special(u[CONSTANT] + v[CONSTANT])
    constant, lost = _two_sum(u[CONSTANT], v[CONSTANT])
    slope, lost_slope = _two_sum(u[SLOPE], v[SLOPE])
    rest = _plus(_plus((u[LOW], u[HIGH]), (v[LOW], v[HIGH])), _plus((lost, lost), _times((lost_slope, lost_slope), x)))
    return _tidy(constant, slope, rest)


@shared
def _fits(a: float, b: float) -> bool:
    return a == 0 or b == 0 or 1 / _EXACT_RANGE < abs(a * b) < _EXACT_RANGE


@shared
def _mul(u: Split, v: Split, x: Interval) -> Split:
    if math.isinf(u[CONSTANT]) or math.isinf(v[CONSTANT]) or _is_zero(u) or _is_zero(v):
        return _special(_stand_in(u, x) * _stand_in(v, x))
    if v[CONSTANT] == 0 and v[SLOPE] == 0:  # Then v is only a remainder, whose sign the term r v below keeps.
        u, v = v, u
    (a, b), (c, d) = u[:2], v[:2]
    if not (_fits(a, c) and _fits(a, d) and _fits(b, c)):
        low, high = _times(_total(u, x), _total(v, x))
        return 0.0, 0.0, low, high
    # (a + b x + r)(c + d x + s) = a c + (a d + b c) x + b d x^2 + (a + b x) s + r v.
    lost = fma(a, c, -(a * c))
    slope, lost_slope = _two_sum(a * d, b * c)
    rest = _plus(_times(_exact_part(u, x), (v[LOW], v[HIGH])), _times((u[LOW], u[HIGH]), _total(v, x)))
    if b != 0 or d != 0:
        for part in (lost_slope, fma(a, d, -(a * d)), fma(b, c, -(b * c))):
            rest = _plus(rest, _times((part, part), x))
        rest = _plus(rest, _times(_times((b, b), x), _times((d, d), x)))
    return _tidy(a * c, slope, _plus(rest, (lost, lost)))


@shared
def _div(u: Split, v: Split, x: Interval) -> Split:
    if math.isinf(u[CONSTANT]) or math.isinf(v[CONSTANT]) or _is_zero(u) or _is_zero(v):
        return _special(_stand_in(u, x) / _stand_in(v, x))
    low, high = _total(v, x)
    if low < 0 < high:
        return _UNKNOWN
    nearest, farthest = min(abs(low), abs(high)), max(abs(low), abs(high))
    least, most = max(_down(1 / farthest), 0.0), -_down(-1 / nearest)
    reciprocal = (least, most) if low >= 0 else (-most, -least)
    # For any guess g, u/v = g + (u - g v)/v. The quotient of the leading parts is a good one.
    rest, constant, slope = max(abs(v[LOW]), abs(v[HIGH])), 0.0, 0.0
    if _DOMINANT * (rest + abs(v[SLOPE]) * max(abs(x[0]), abs(x[1]))) < abs(v[CONSTANT]):
        constant = u[CONSTANT] / v[CONSTANT]
        slope = (u[SLOPE] - constant * v[SLOPE]) / v[CONSTANT]
    elif _DOMINANT * (rest + abs(v[CONSTANT])) < abs(v[SLOPE]) * min(abs(x[0]), abs(x[1])):
        constant = u[SLOPE] / v[SLOPE]
    if not (_fits(constant, 1.0) and _fits(slope, 1.0)):
        constant = slope = 0.0
    product = _mul((-constant, -slope, 0.0, 0.0), v, x)
    residual = product if math.isnan(product[LOW]) else _add(u, product, x)
    if math.isnan(residual[LOW]):
        return _UNKNOWN
    return _tidy(constant, slope, _times(_total(residual, x), reciprocal))


@shared
def _row(numbers: Array, index: int) -> Split:
    row = numbers[index if numbers.shape[0] > 1 else 0]
    return row[CONSTANT], row[SLOPE], row[LOW], row[HIGH]


@shared
def _stretch(stretches: Array, index: int) -> Interval:
    return (stretches[index, 0], stretches[index, 1]) if stretches.shape[0] else _NOTHING


@shared
def _combined(operation: int, u: Split, v: Split, x: Interval) -> Any:
    if math.isnan(u[CONSTANT]) or math.isnan(v[CONSTANT]):
        return math.nan, 0.0, 0.0, 0.0
    if math.isnan(u[LOW]) or math.isnan(v[LOW]):
        return _UNKNOWN
    return _add(u, v, x) if operation == ADD else _mul(u, v, x) if operation == MUL else _div(u, v, x)


@compiled
def combine(operation: int, first: Array, second: Array, stretches: Array, count: int) -> Array:
    """Rows of split numbers; a single row stands for `count` equal ones. `stretches` is empty for single inputs."""
    results = np.empty((count, 4))
    for i in range(count):
        number = _combined(operation, _row(first, i), _row(second, i), _stretch(stretches, i))
        results[i, CONSTANT], results[i, SLOPE], results[i, LOW], results[i, HIGH] = number
    return results


@compiled
def totals(numbers: Array, stretches: Array, count: int) -> tuple[Array, Array]:
    """Bounds on each whole number. They are equal only if it is exactly that float64."""
    lows, highs = np.full(count, math.nan), np.full(count, math.nan)
    for i in range(count):
        if not math.isnan(_row(numbers, i)[LOW]):
            lows[i], highs[i] = _total(_row(numbers, i), _stretch(stretches, i))
    return lows, highs


@compiled
def between(lows: Array, highs: Array) -> Array:
    """Split numbers without an exact part, from bounds that were rounded and may have underflowed."""
    results = np.zeros((lows.size, 4))
    for i in range(lows.size):
        is_known = lows[i] <= highs[i]
        results[i, LOW] = _down(lows[i] - 2 * FLOOR) if is_known else math.nan
        results[i, HIGH] = -_down(-highs[i] - 2 * FLOOR) if is_known else math.nan
    return results
