"""The fast path for a tile whose outputs are finite, but far from the results. `classify` is its twin."""

from typing import Any

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.compiled import power_of_two
from accuracy._formats.compiled_rounding import Rounder
from accuracy._scoring.counting import count_steps, note_errors, whole_number
from accuracy._scoring.lines import MAGNITUDE_MASK, TILE
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.tables import HALF_ULP, HISTOGRAM_EDGES
from accuracy._scoring.tile_errors import Room, Terms, figures_of, is_near_a_later_edge, result_at
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, greater, inlined, single_from_bits, use_widest_vectors

_FRACTION_BITS, _EMIN, _MAX_BITS = FP32.fraction_bits, FP32.values.emin, FP32.max_bits


@inlined
def may_be_far(binade: int, rounder: Rounder | None, ceiling: Ceiling) -> bool:
    """`count_far_tile` needs the default rounding, results above the lowest binade, and no flushed input."""
    return rounder is None and binade > _EMIN and not ceiling.may_be_flushed


@borrowing
def count_far_tile(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    terms: Terms,
    binade: int,
    bound: float,
    ceiling: Ceiling,
    room: Room,
) -> bool:
    """Counts the tile if all its errors are above 2 ULP and have one sign.

    Its results are in one binade of normal numbers, in whose ULP the terms and the bound are.
    """
    use_widest_vectors()
    if ceiling.only_correct or ceiling.checks_properties or ceiling.limits.size:
        return False
    largest = np.int32(0)
    for i in range(TILE):
        largest = max(largest, np.int32(outputs[i] & MAGNITUDE_MASK))
    if largest > _MAX_BITS:
        return False
    errors, steps = room.errors, room.steps
    scale, sign = power_of_two(_FRACTION_BITS - binade), 1.0 if terms[0] > 0 else -1.0
    # A rank counts the values of fp32 from zero, and has their sign.
    base, from_whole, relative = sign * ((binade - _EMIN) << _FRACTION_BITS), 0.0, 0.0
    for i in range(TILE):
        result, size = result_at(terms, i), np.float64(np.int32(outputs[i] & MAGNITUDE_MASK))
        value = single_from_bits(np.int32(outputs[i]))
        errors[i] = value * scale - result
        steps[i] = whole_number(abs((-size if value < 0 else size) - (base + np.rint(result))))
        from_whole = greater(from_whole, abs(result - np.rint(result)))
        relative = greater(relative, abs(errors[i] / result))
    low, high, total, signed = figures_of(room)
    peak = max(-low, high)
    if max(low, -high) <= HISTOGRAM_EDGES[3] or peak > ceiling.error or HALF_ULP - from_whole <= bound:
        return False
    if is_near_a_later_edge(errors, low, high, bound):
        return False
    note_errors(row, worst, worst_at, start, errors, (low, high, total, signed, signed * sign), (TILE, TILE, TILE))
    count_steps(row, start, steps)
    row.abs_max, row.rel_max = max(row.abs_max, peak / scale), max(row.rel_max, relative)
    return True
