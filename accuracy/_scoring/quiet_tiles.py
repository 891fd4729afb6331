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
_MOST_DROPPED = 8 * SINGLE_ROUNDING


@borrowing
def fill_single_errors(outputs: Array, base: int, terms: Terms, errors: Array) -> float:
    """Those of the magnitudes. Returns a size: each is off by at most one rounding of it, and two of the error itself.

    An output's bits less `base` are its magnitude in ULP. The terms are those of the result's magnitude, in ULP too.
    """
    use_widest_vectors()
    whole = np.rint(terms[0])
    # Once the whole ULP and the slope are taken away, in one rounding, little is left for float32 to lose.
    origin, slope = np.int32(base + np.int64(whole)), np.float32(terms[1])
    c0, c1 = np.float32(terms[0] - whole), np.float32(terms[1] - slope)
    c2, c3, c4 = np.float32(terms[2]), np.float32(terms[3]), np.float32(terms[4])
    lost = float(4 * abs(c0) + 7 * (abs(c1) + abs(c2) + abs(c3) + abs(c4)))
    # The last two terms seldom matter. Up to |u| = 1, u^3 is within 1/4 of 3u/4, and u^4 within 1/8 of u^2 - 1/8.
    dropped = abs(terms[3]) / 4 + abs(terms[4]) / 8
    if dropped < _MOST_DROPPED:
        c0, c2 = np.float32(terms[0] - whole - terms[4] / 8), np.float32(terms[2] + terms[4])
        c1 = np.float32(terms[1] - slope + 0.75 * terms[3])
        for i in range(TILE):
            u, y = _SINGLE_POSITIONS[i], np.float32(np.int32(np.int32(outputs[i]) - origin))
            errors[i] = fma(-slope, u, y) - fma(fma(c2, u, c1), u, c0)
        return lost + dropped / SINGLE_ROUNDING
    for i in range(TILE):
        u, y = _SINGLE_POSITIONS[i], np.float32(np.int32(np.int32(outputs[i]) - origin))
        errors[i] = fma(-slope, u, y) - fma(fma(fma(fma(c4, u, c3), u, c2), u, c1), u, c0)
    return lost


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
    sign = 1.0 if terms[0] > 0 else -1.0
    sizes = (sign * terms[0], sign * terms[1], sign * terms[2], sign * terms[3], sign * terms[4])
    lost = fill_single_errors(outputs, base, sizes, errors)
    inward, outward = range_of(errors)
    low, high = (inward, outward) if sign > 0 else (-outward, -inward)
    margin = (lost + 3 * max(-low, high)) * SINGLE_ROUNDING + EVALUATION_ERROR
    peak = max(-low, high) + margin
    if margin > TOLERANCE or not is_no_record(row, worst, low, high, margin) or peak > ceiling.error:
        return False
    if peak > row.abs_max * scale or peak > row.rel_max * least:
        return False
    may_be_wrong = not (ceiling.only_correct or ceiling.may_be_flushed)
    if not count_quietly(row, start, errors, max(-low, high), margin + bound, may_be_wrong):
        return False
    total, signed = sums_of(errors)
    note_sums(row, total, sign * signed, signed)
    return True
