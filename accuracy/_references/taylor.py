"""Polynomials with proven error bounds that stand in for a reference over consecutive fp32 inputs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from accuracy._references.reference import Reference
from accuracy._support.arrays import Array

DEGREE = 12
PIECE = np.dtype(
    [
        ("start", "i8"),
        ("stop", "i8"),
        ("is_constant", "?"),
        ("bound", "f8"),
        ("coefficients", "f8", (DEGREE + 1,)),
    ],
    align=True,
)
"""A polynomial in t = (2*bits - start - stop) / (stop - start), for the bit patterns from start up to stop."""

_LARGEST_PIECE = 1 << 21
_SMALLEST_PIECE = 1 << 15
_ARB_BITS = 256
_WANTED = 2.0**-46
# What float64 can lose on each coefficient: storing it, moving the centre, and Horner's rule.
_ROUNDING = [(4 * power + 8) * 2.0**-53 for power in range(DEGREE + 1)]


def pieces(reference: Reference, start: int, stop: int) -> Array:
    """Pieces, in order, for as much as can be covered of the fp32 patterns from start up to stop, in one binade."""
    size = 1 << 23
    return np.array(list(_cover(reference, start - start % size, size, start, stop)), dtype=PIECE)


def _value(bits: int) -> float:
    exponent, fraction = bits >> 23 & 0xFF, bits & 0x7FFFFF
    return math.ldexp(fraction | bool(exponent) << 23, max(exponent, 1) - 150) * (-1 if bits >> 31 else 1)


def _cover(reference: Reference, first: int, size: int, start: int, stop: int) -> Iterator[tuple[Any, ...]]:
    if first >= stop or first + size <= start:
        return
    if first >> 23 & 0xFF == 0xFF:
        # All but the infinity itself are NaN; a tile that holds an unexpected output is scored the slow way.
        at_infinity, at_nan = reference.estimate(np.array([math.copysign(math.inf, _value(first)), math.nan]))[0]
        skipped = 0 if math.isnan(at_infinity) else _SMALLEST_PIECE
        yield first + skipped, first + size, True, 0.0, [at_nan] + [0.0] * DEGREE
        return
    low, high = sorted((_value(first), _value(first + size - 1)))
    centre = _value(first + size // 2)
    radius = centre - _value(first)
    if region := reference.region_of(low, high):
        line = [centre * region.slope, radius * region.slope] if region.slope else [region.constant, 0.0]
        bound = (abs(line[0]) + abs(line[1])) * _ROUNDING[1]
        yield first, first + size, not region.slope, bound, line + [0.0] * (DEGREE - 1)
        return
    on_an_edge = any(low <= region.high and region.low <= high for region in reference.regions)
    smooth = reference.series is not None and reference.smooth[0] <= high and low <= reference.smooth[1]
    if not (smooth or on_an_edge):
        return
    if smooth and size <= _LARGEST_PIECE and (fit := _expand(reference, centre, radius)):
        coefficients, bound = fit
        least = abs(coefficients[0]) - sum(map(abs, coefficients[1:]))
        if bound <= _WANTED * least or size == _SMALLEST_PIECE:
            yield first, first + size, False, bound, coefficients
            return
    if size > _SMALLEST_PIECE:
        yield from _cover(reference, first, size // 2, start, stop)
        yield from _cover(reference, first + size // 2, size // 2, start, stop)


def _series(reference: Reference, centre: tuple[float, ...], step: float, terms: int, bits: int) -> list[Any] | None:
    """Taylor coefficients as Arb balls, about a point or over an interval (middle, radius). None at a pole."""
    from flint import arb, arb_series, ctx

    assert reference.series is not None
    saved = ctx.prec, ctx.cap
    ctx.prec, ctx.cap = bits, terms + 1  # one to spare, for definitions that take a derivative
    try:
        found = reference.series(arb_series([arb(*centre), arb(step)])).coeffs()
    except (ValueError, ZeroDivisionError):
        return None
    finally:
        ctx.prec, ctx.cap = saved
    return (found + [arb(0)] * terms)[:terms] if all(term.is_finite() for term in found) else None


def relative_slope(reference: Reference, x: float) -> float | None:
    """|x f'(x) / f(x)|"""
    terms = _series(reference, (x,), x, 2, 2 * _ARB_BITS) if x else None
    slope = abs(terms[1] / terms[0]) if terms else None
    return float(slope) if slope is not None and slope.is_finite() else None


def _expand(reference: Reference, centre: float, radius: float) -> tuple[list[float], float] | None:
    """Taylor coefficients at the centre, and Lagrange's remainder from the next coefficient over the whole piece."""
    terms = _series(reference, (centre,), radius, DEGREE + 1, _ARB_BITS)
    remainders = terms and _series(reference, (centre, abs(radius)), radius, DEGREE + 2, 64)
    if not terms or not remainders:
        return None
    coefficients = [float(term) for term in terms]
    bound = float(abs(remainders[-1]).upper()) + sum(float(term.rad()) for term in terms)
    bound += sum(abs(coefficient) * lost for coefficient, lost in zip(coefficients, _ROUNDING, strict=True))
    return (coefficients, bound) if math.isfinite(bound) else None
