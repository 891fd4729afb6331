"""Fitting pieces to a formula: Taylor polynomials with proven error bounds."""

import math
import struct
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.exact import TINY
from accuracy._graph.exact.algebra import NotShownError
from accuracy._graph.exact.estimating import rebalanced_at
from accuracy._graph.nodes import Node
from accuracy._references.formulas import Formula
from accuracy._references.pieces import DEGREE, PIECE
from accuracy._support.arrays import Array

TILE_BITS, TILE_DEGREE = 11, 4
"""The scorer cuts a piece into tiles of 2^11 inputs, and its polynomial there to degree 4."""

_BINADE = 1 << FP32.fraction_bits
_SMALLEST_PIECE = 1 << 15  # A smaller one would cost more in Arb than its inputs do one by one.
_PRECISIONS = (192, 640, 2560)
_WANTED = 2.0**-46  # This is 2^-22 ULP, half of what the scorer can use.
_ARB_NOISE = 2.0**-56  # Coefficients that are less certain than this ask for a higher precision.
_PROBES = (4, 1, 7)  # These eighths of a binade decide whether polynomials are any use in it.
_ODD_STEP = (1 << TILE_BITS) + 1  # An even step would hide a period of 2.
_ROUGH = 2.0**-35  # Values that stray from a polynomial by this share are well beyond what a tile can use.
# Float64 can lose this on each coefficient: by storing it, by moving the centre, and in Horner's rule.
_ROUNDING = [(4 * power + 8) * 2.0**-53 for power in range(DEGREE + 1)]


class _Fit(NamedTuple):
    coefficients: list[float]
    remainder: float
    noise: float

    @property
    def bound(self) -> float:
        lost = sum(abs(coefficient) * share for coefficient, share in zip(self.coefficients, _ROUNDING, strict=True))
        return self.remainder + self.noise + lost

    @property
    def least(self) -> float:
        return abs(self.coefficients[0]) - sum(map(abs, self.coefficients[1:]))


class _Method(NamedTuple):
    """How the pieces of one binade are made."""

    result: Node
    bits: int
    largest_piece: int


def pieces(formula: Formula, start: int, stop: int) -> Array:
    """Pieces, in order, for as much as can be covered of the fp32 patterns from start up to stop, in one binade."""
    first = start - start % _BINADE
    if first % FP32.sign_bit == FP32.top_bits:
        return np.array(_of_nans(formula, first), dtype=PIECE)
    is_region = formula.regions.holding(*_ends(first, _BINADE)) is not None
    method = None if is_region else _method_for(formula, first)
    return np.array(list(_cover(formula, method, first, _BINADE, range(start, stop))), dtype=PIECE)


def is_smooth_over(formula: Formula, pieces: Array) -> bool:
    """Whether it is shown to be finite and to keep to one branch, in each piece that is no constant."""
    from accuracy._graph.exact.series import expansion

    for start, stop in pieces[~pieces["is_constant"]][["start", "stop"]].tolist():
        try:
            _, slope = expansion(formula.result, *_centre_and_radius(start, stop - start), 0, _PRECISIONS[0])
        except NotShownError:
            return False
        if not slope.is_finite():
            return False
    return True


def _value(bits: int) -> float:
    return float(
        struct.unpack("f", struct.pack("I", bits))[0] if bits % FP32.sign_bit >= _BINADE else FP32.decode(bits)
    )


def _ends(first: int, size: int) -> list[float]:
    return sorted((_value(first), _value(first + size - 1)))


def _centre_and_radius(first: int, size: int) -> tuple[float, float]:
    centre = _value(first + size // 2)
    return centre, centre - _value(first)


def _piece(first: int, size: int, is_constant: bool, bound: float, coefficients: list[float]) -> tuple[Any, ...]:
    return first, first + size, is_constant, bound, coefficients + [0.0] * (DEGREE + 1 - len(coefficients))


def _of_nans(formula: Formula, first: int) -> list[tuple[Any, ...]]:
    """All but the infinity itself are NaN. A tile that holds an unexpected output is scored the slow way."""
    values, bounds = formula.estimate(FP32.decode([first, first + 1]))
    skipped = 0 if math.isnan(values[0]) and math.isnan(values[1]) else _SMALLEST_PIECE
    return [] if bounds[1] > 0 else [_piece(first + skipped, _BINADE - skipped, True, 0.0, [values[1]])]


def _method_for(formula: Formula, first: int) -> _Method | None:
    """Arb is slow, and slower at each higher precision. So after one failure, float64 says where it is worth a try."""
    probes = [first + eighth * _BINADE // 8 + _SMALLEST_PIECE for eighth in _PROBES]
    is_too_steep = cache(lambda: _are_too_steep(formula, probes))
    for place, probe in enumerate(probes):
        if place and is_too_steep()[place]:
            continue
        for result, bits in _candidates(formula.result, _value(probe)):
            fit = _fit(result, bits, probe, _SMALLEST_PIECE)
            if fit and fit.noise <= _ARB_NOISE * abs(fit.coefficients[0]):
                is_tight = fit.remainder <= _WANTED * fit.least
                if _serves_tiles(fit) or (is_tight and formula.gains_by_pieces):
                    return _Method(result, bits, _largest_piece(fit))
                if is_tight:  # It is the function that is too steep, not the enclosure.
                    break
            if is_too_steep()[place]:
                break
    return None


def _are_too_steep(formula: Formula, probes: list[int]) -> Array:
    """Whether the differences of its values show that no polynomial of ours can follow it, from each probe on."""
    order = (DEGREE if formula.gains_by_pieces else TILE_DEGREE) + 1
    patterns = np.array(probes)[:, None] + np.arange(order + 1) * _ODD_STEP
    values, bounds = (each.reshape(patterns.shape) for each in formula.estimate(FP32.decode(patterns.ravel())))
    with np.errstate(all="ignore"):
        noise = 2**order * (bounds + np.abs(values) * _ROUGH).max(axis=1)
        return np.asarray(np.abs(np.diff(values, order)[:, 0]) > noise)


def _candidates(result: Node, x: float) -> Iterator[tuple[Node, int]]:
    yield result, _PRECISIONS[0]
    rewritten = rebalanced_at(result, [x])
    for bits in _PRECISIONS:
        if rewritten is not result or bits > _PRECISIONS[0]:
            yield rewritten, bits


def _serves_tiles(fit: _Fit) -> bool:
    scale = (1 << TILE_BITS) / _SMALLEST_PIECE
    dropped = sum(abs(term) * scale**power for power, term in enumerate(fit.coefficients) if power > TILE_DEGREE)
    return dropped + fit.bound <= 4 * _WANTED * abs(fit.coefficients[0])


def _largest_piece(fit: _Fit) -> int:
    """Twice the size makes the remainder 2^13 times as large, at the least."""
    size, remainder = _SMALLEST_PIECE, fit.remainder
    while size < _BINADE and (remainder := remainder * 2 ** (DEGREE + 1)) <= _WANTED * abs(fit.coefficients[0]) / 2:
        size *= 2
    return size


def _cover(formula: Formula, method: _Method | None, first: int, size: int, wanted: range) -> Iterator[tuple[Any, ...]]:
    if first >= wanted.stop or first + size <= wanted.start:
        return
    ends = _ends(first, size)
    if region := formula.regions.holding(*ends):
        if region.slope:
            line = [part * region.slope for part in _centre_and_radius(first, size)]
            yield _piece(first, size, False, sum(map(abs, line)) * _ROUNDING[1], line)
        else:
            is_unsigned = region.constant == 0 and (region.bound or not formula.has_signed_zeros)
            yield _piece(first, size, True, TINY if is_unsigned else 0.0, [region.constant])
        return
    on_an_edge = formula.regions.meet(*ends)
    is_smallest = size == _SMALLEST_PIECE
    if method and size <= method.largest_piece and (is_smallest or not on_an_edge):
        fit = _fit(method.result, method.bits, first, size)
        if fit and (fit.bound <= _WANTED * fit.least or is_smallest):
            yield _piece(first, size, False, fit.bound, fit.coefficients)
            return
    if (method or on_an_edge) and not is_smallest:
        yield from _cover(formula, method, first, size // 2, wanted)
        yield from _cover(formula, method, first + size // 2, size // 2, wanted)


def _fit(result: Node, bits: int, first: int, size: int) -> _Fit | None:
    """Taylor's coefficients at the centre, and Lagrange's remainder from the next one over the whole piece."""
    from accuracy._graph.exact.series import expansion

    try:
        terms, following = expansion(result, *_centre_and_radius(first, size), DEGREE, bits)
    except NotShownError:
        return None
    fit = _Fit(list(map(float, terms)), float(abs(following).upper()), sum(float(term.rad()) for term in terms))
    # A result that underflows float64 would be off by more than its bound says.
    return fit if math.isfinite(fit.bound) and abs(fit.coefficients[0]) > TINY else None
