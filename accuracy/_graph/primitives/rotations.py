"""Waves of consecutive fp32 numbers, by adding angles. Its twins are `reduction` and `hankel`.

The numbers of a binade are m steps from zero, for a significand m of three bytes. So their point on the unit circle is
the product of three rotations, one for each byte. Only the last changes from one input to the next.
"""

from typing import Any

import numpy as np

from accuracy._graph.primitive import LIBRARY_ERROR
from accuracy._graph.wide.pairs import two_product, two_sum
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, fma, inlined, use_widest_vectors
from accuracy._support.multiprecision import arb_precision

Point = tuple[float, float, float, float]
"""A cosine and then a sine, each in a high and a low part."""

STRIDE = 256
"""So many inputs differ only in their last byte."""
ADDITION_ERROR = 2.0**-74
"""This is what `sine_of_sum` may lose beside a zero. Five roundings of terms below 2^-25 make most of it."""
_BYTES = 3
_SHORTENER = 1.5 * 2.0**26
"""Adding this rounds to a multiple of 2^-26. Products of two such numbers up to 1 are exact, and so are their sums."""


def rotations_by(step: float, eighths: int = 0) -> Array:
    """For each byte and each of its values a Point, in the middle axis. So many eighths of a turn join each angle."""
    from flint import arb

    def point(angle: Any) -> list[float]:
        return [part for each in (angle.cos(), angle.sin()) for part in (float(each), float(each - float(each)))]

    with arb_precision(128):
        angles = [*(arb(step * STRIDE**byte) for byte in range(_BYTES)), arb.pi() * eighths / 4]
        return _tables(np.array([point(angle) for angle in angles]))


@inlined
def _sum_of_products(a: tuple[float, float, float, float], b: tuple[float, float, float, float]) -> tuple[float, float]:
    """Each of `a` and `b` has two numbers of two parts. It is off by less than 2^-102."""
    (first, first_lost), (second, second_lost) = two_product(a[0], b[0]), two_product(a[2], b[2])
    high, lost = two_sum(first, second)
    low = fma(a[0], b[1], fma(a[1], b[0], first_lost)) + fma(a[2], b[3], fma(a[3], b[2], second_lost))
    return two_sum(high, lost + low)


@inlined
def _rotated(a: Point, b: Point) -> Point:
    return _sum_of_products(a, (b[0], b[1], -b[2], -b[3])) + _sum_of_products(a, (b[2], b[3], b[0], b[1]))


@inlined
def _shortened(point: Point) -> Point:
    cosine, sine = (point[0] + _SHORTENER) - _SHORTENER, (point[2] + _SHORTENER) - _SHORTENER
    return cosine, (point[0] - cosine) + point[1], sine, (point[2] - sine) + point[3]


@inlined
def _point_at(table: Array, place: int) -> Point:
    return table[0, place], table[1, place], table[2, place], table[3, place]


@compiled
def _tables(points: Array) -> Array:
    """`points` are the rotation of each byte, and then where the highest begins. No entry is off by 2^-92."""
    tables = np.empty((_BYTES, 4, STRIDE))
    for byte in range(_BYTES):
        point = _point_at(points.T, _BYTES) if byte == _BYTES - 1 else (1.0, 0.0, 0.0, 0.0)
        for place in range(STRIDE):
            entry = point if byte else _shortened(point)
            for part in range(4):
                tables[byte, part, place] = entry[part]
            point = _rotated(point, _point_at(points.T, byte))
    return tables


@inlined
def stride_at(rotations: Array, significand: int, most: int) -> tuple[Point, Any, int]:
    """The point where its stride begins, its own place there, and the inputs from there on, up to `most`."""
    place, middle, highest = significand % STRIDE, significand // STRIDE % STRIDE, significand // STRIDE**2
    anchor = _rotated(_point_at(rotations[2], highest), _point_at(rotations[1], middle))
    return _shortened(anchor), np.uint64(place), min(STRIDE - place, most)


@inlined
def sine_of_sum(a: Point, rotations: Array, place: Any) -> Any:
    """For a shortened point. The high parts cancel without loss, so the relative error is small beside a zero."""
    b = _point_at(rotations[0], place)
    high = fma(a[2], b[0], a[0] * b[2])
    return fma(a[3], b[0] + b[1], fma(a[2], b[1], fma(a[1], b[2] + b[3], fma(a[0], b[3], high))))


@inlined
def cosine_of_sum(a: Point, rotations: Array, place: Any) -> Any:
    return sine_of_sum((-a[2], -a[3], a[0], a[1]), rotations, place)


@inlined
def rough_cosine_of_sum(a: Point, rotations: Array, place: Any) -> Any:
    """It is off by less than 2^-50, however small it is."""
    b = _point_at(rotations[0], place)
    return fma(a[0] + a[1], b[0] + b[1], -(a[2] + a[3]) * (b[2] + b[3]))


@borrowing
def fill_waves(rotations: Array, significand: int, is_tangent: bool, values: Array, bounds: Array) -> None:
    """With the sines or the tangents, from this significand on."""
    use_widest_vectors()
    done = 0
    while done < values.size:
        anchor, place, size = stride_at(rotations, significand + done, values.size - done)
        own_values, own_bounds = values[done : done + size], bounds[done : done + size]
        if is_tangent:
            for i in range(np.uint64(size)):
                value = sine_of_sum(anchor, rotations, place + i) / cosine_of_sum(anchor, rotations, place + i)
                # One over the cosine is at most 1 + |tangent|.
                beside = fma(abs(value), 2 * ADDITION_ERROR, LIBRARY_ERROR)
                own_values[i], own_bounds[i] = value, fma(abs(value), beside, 2 * ADDITION_ERROR)
        else:
            for i in range(np.uint64(size)):
                value = sine_of_sum(anchor, rotations, place + i)
                own_values[i], own_bounds[i] = value, fma(abs(value), LIBRARY_ERROR, ADDITION_ERROR)
        done += size
