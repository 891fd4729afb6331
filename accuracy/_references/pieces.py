"""Polynomials that stand in for a formula over consecutive fp32 inputs, and their values at single inputs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from accuracy._graph.primitive import Estimate
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, fma, inlined, use_widest_vectors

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
"""A polynomial in t = (2*bits - start - stop) / (stop - start), for the bit patterns from start up to stop.

Its bound includes what float64 loses in evaluating it. A constant has a bound only if it is a zero of either sign.
"""
_STRIDE, _PATTERN_COUNT = 64, 1 << 32
_GOOD = 2.0**-42
"""Near a zero of the formula the bound is a larger share of the value than this, and other enclosures may do better."""


def estimate_by_pieces(pieces: Array, x: Array, elsewhere: Callable[[Sequence[Array]], Estimate]) -> Estimate:
    """For values of fp32. `elsewhere` gets those that no piece serves."""
    values, bounds, unserved = _evaluate(pieces, x.astype(np.float32).view(np.uint32))
    if unserved == x.size and bounds.min(initial=np.inf) == np.inf:
        return elsewhere([x])
    if unserved:
        rest = np.flatnonzero(~(bounds < np.abs(values) * _GOOD))
        others, other_bounds = elsewhere([x[rest]])
        is_better = ~(bounds[rest] < other_bounds)
        values[rest[is_better]], bounds[rest[is_better]] = others[is_better], other_bounds[is_better]
    return values, bounds


@inlined
def _run_length(patterns: Array, start: int | np.int64, stop: int) -> int:
    """How many of the first patterns lie from start up to stop."""
    length = 0
    while length + _STRIDE <= patterns.size:
        inside, stride = 0, patterns[length : length + _STRIDE]
        for i in range(_STRIDE):
            inside += (start <= stride[i]) & (stride[i] < stop)
        if inside < _STRIDE:
            break
        length += _STRIDE
    while length < patterns.size and start <= patterns[length] < stop:
        length += 1
    return length


@compiled
def _by_piece(piece: Any, patterns: Array, values: Array, bounds: Array) -> int:
    """Returns how many it serves."""
    use_widest_vectors()
    middle, scale, bound = (piece.start + piece.stop) / 2, 2 / (piece.stop - piece.start), piece.bound
    terms, served = piece.coefficients.copy(), 0
    for i in range(patterns.size):
        t, value = (patterns[i] - middle) * scale, terms[DEGREE]
        for power in range(DEGREE):
            value = fma(value, t, terms[DEGREE - 1 - power])
        values[i], bounds[i] = value, bound if bound < abs(value) else np.inf
        served += bound < abs(value) * _GOOD
    return served


@compiled
def _evaluate(pieces: Array, patterns: Array) -> tuple[Array, Array, int]:
    """It is quickest for patterns in order, where each piece serves one long run.

    Those outside the pieces get an infinite bound. The number of all that are not served well comes last.
    """
    values, bounds, begin, unserved = np.empty(patterns.size), np.empty(patterns.size), 0, patterns.size
    starts = pieces["start"].copy()
    while begin < patterns.size:
        place = np.searchsorted(starts, patterns[begin], side="right")
        piece = pieces[place - 1]
        is_inside = piece.start <= patterns[begin] < piece.stop
        gap_stop = starts[place] if place < starts.size else _PATTERN_COUNT
        start, stop = (piece.start, piece.stop) if is_inside else (np.int64(patterns[begin]), gap_stop)
        run = slice(begin, begin + _run_length(patterns[begin:], start, stop))
        if is_inside and not piece.is_constant:
            unserved -= _by_piece(piece, patterns[run], values[run], bounds[run])
        else:
            values[run], bounds[run] = 0.0, np.inf
        begin = run.stop
    return values, bounds, unserved
