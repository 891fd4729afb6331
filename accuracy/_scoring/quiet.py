"""The last steps for a quiet tile or group: one whose errors are all below 1 ULP, and set no record.

Of such errors only counts and sums are kept, and float32 is enough for those. Whatever may be a record, or lies near
an edge of the histogram, is counted in float64 instead. So every maximum and worst input stays the same.
"""

from typing import Any

import numpy as np

from accuracy._scoring.counting import extent_above, is_worth_a_try, note_extent, note_steps
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.tables import CORRECT, HALF_ULP, HISTOGRAM_EDGES, MISROUNDED
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, greater, inlined, lesser, plus, use_widest_vectors

SINGLE_ROUNDING = 2.0**-24
"""Rounding to float32 changes a number by at most this share."""
FOLDS = 8
"""The number of errors must be a multiple of this. So many are added first, which keeps the sums of float32 short."""
_QUARTER, _HALF = np.float32(HISTOGRAM_EDGES[0]), np.float32(HALF_ULP)
_BETWEEN, _TO_EITHER = (_HALF + _QUARTER) / np.float32(2), (_HALF - _QUARTER) / np.float32(2)


@inlined
def may_be_quiet(row: Any, worst_at: Array, ceiling: Ceiling, misses: Array) -> bool:
    """It counts a miss, which the caller takes back after a success."""
    misses[0] += 1
    is_possible = row.high >= row.low and worst_at[-1] >= 0 and not (ceiling.checks_properties or ceiling.limits.size)
    return bool(is_possible and is_worth_a_try(misses[0]))


@borrowing
def range_of(errors: Array) -> tuple[float, float]:
    """None may be NaN."""
    use_widest_vectors()
    low, high = errors[0], errors[0]
    for i in range(errors.size):
        low, high = lesser(low, errors[i]), greater(high, errors[i])
    return np.float64(low), np.float64(high)


@inlined
def is_no_record(row: Any, worst: Array, low: float, high: float, margin: float) -> bool:
    """For errors from `low` to `high`, each of which may be off by the margin."""
    return row.low < low - margin and high + margin < row.high and max(-low, high) + margin < min(abs(worst[-1]), 1.0)


@borrowing
def sums_of(errors: Array) -> tuple[float, float]:
    """That of the magnitudes, and the plain one."""
    use_widest_vectors()
    step, total, signed = np.uint64(errors.size // FOLDS), np.float32(0), np.float32(0)
    for i in range(step):
        size, error = abs(errors[i]), errors[i]
        for fold in range(1, FOLDS):
            other = errors[i + np.uint64(fold) * step]
            size, error = size + abs(other), error + other
        total, signed = plus(total, size), plus(signed, error)
    return np.float64(total), np.float64(signed)


@borrowing
def count_quietly(row: Any, start: int, errors: Array, peak: float, margin: float, may_be_wrong: bool) -> bool:
    """Notes all but the sums, unless an error is within the margin of a quarter or of half an ULP."""
    use_widest_vectors()
    above_quarter, above_half, clearance = np.int32(0), np.int32(0), _HALF
    are_correct = peak + margin < HALF_ULP
    for i in range(errors.size if are_correct else 0):
        beyond = abs(errors[i]) - _QUARTER
        above_quarter = np.int32(above_quarter + np.int32(beyond > 0))
        clearance = lesser(clearance, abs(beyond))
    for i in range(0 if are_correct else errors.size):
        size = abs(errors[i])
        above_quarter = np.int32(above_quarter + np.int32(size > _QUARTER))
        above_half = np.int32(above_half + np.int32(size > _HALF))
        clearance = lesser(clearance, abs(abs(size - _BETWEEN) - _TO_EITHER))  # Near an edge, these are exact.
    if clearance <= margin or (above_half and not may_be_wrong):
        return False
    row.histogram[0] += errors.size - above_quarter
    row.histogram[1] += above_quarter - above_half
    row.histogram[2] += above_half
    row.outcomes[CORRECT] += errors.size - above_half
    if above_half:
        first, last = row.first[MISROUNDED], row.last[MISROUNDED]
        if not 0 <= first < start < last:
            first, last = extent_above(errors, _HALF)
            first, last = start + first, start + last
        note_steps(row, int(above_half), int(above_half), 1, first)
        note_extent(row, MISROUNDED, first, last)
    return True
