"""The fast path for a quiet tile, whose errors are computed in float32. `smooth_tiles` is its twin."""

from typing import Any

import numpy as np

from accuracy._scoring.counting import note_sums
from accuracy._scoring.lines import TILE
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.quiet import SINGLE_ROUNDING, count_quietly, is_no_record, range_of, sums_of
from accuracy._scoring.tables import TOLERANCE
from accuracy._scoring.tile_errors import EVALUATION_ERROR, POSITIONS, Terms
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, fma, use_widest_vectors

_SINGLE_POSITIONS = POSITIONS.astype(np.float32)


@borrowing
def fill_single_errors(outputs: Array, base: int, terms: Terms, errors: Array) -> float:
    """In float32. Returns a size: each error is off by at most one rounding of it, and two of the error itself.

    An output's bits less `base` are its magnitude in ULP. The terms are in ULP too.
    """
    use_widest_vectors()
    sign, whole = np.float32(1 if terms[0] > 0 else -1), np.rint(terms[0])
    # Once the whole ULP and the slope are taken away, in one rounding, little is left for float32 to lose.
    origin, slope = np.int32(base + np.int64(abs(whole))), np.float32(terms[1])
    c0, c1 = np.float32(terms[0] - whole), np.float32(terms[1] - slope)
    c2, c3, c4 = np.float32(terms[2]), np.float32(terms[3]), np.float32(terms[4])
    for i in range(TILE):
        u, y = _SINGLE_POSITIONS[i], sign * np.float32(np.int32(np.int32(outputs[i]) - origin))
        errors[i] = fma(-slope, u, y) - fma(fma(fma(fma(c4, u, c3), u, c2), u, c1), u, c0)
    return float(4 * abs(c0) + 7 * (abs(c1) + abs(c2) + abs(c3) + abs(c4)))


@borrowing
def count_quiet_tile(
    row: Any,
    worst: Array,
    start: int,
    outputs: Array,
    base: Any,
    terms: Terms,
    bound: float,
    least: float,
    scale: float,
    ceiling: Ceiling,
    errors: Array,
) -> bool:
    """No result is smaller than `least` ULP, and there are `scale` ULP in 1."""
    lost = fill_single_errors(outputs, base, terms, errors)
    low, high = range_of(errors)
    margin = (lost + 3 * max(-low, high)) * SINGLE_ROUNDING + EVALUATION_ERROR
    peak = max(-low, high) + margin
    if margin > TOLERANCE or not is_no_record(row, worst, low, high, margin) or peak > ceiling.error:
        return False
    if peak > row.abs_max * scale or peak > row.rel_max * least:
        return False
    if not count_quietly(row, start, errors, margin + bound, not (ceiling.only_correct or ceiling.may_be_flushed)):
        return False
    total, signed = sums_of(errors)
    note_sums(row, total, signed, signed if terms[0] > 0 else -signed)
    return True
