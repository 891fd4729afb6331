"""Counting one tile of consecutive fp32 inputs against its polynomial. `classify` is the slow twin.

A tile is counted only if that is plainly right: the result stays in one binade, no result is near a place where its
rounding changes, no error is near an edge of the histogram, and nothing is NaN or infinite by mistake.
"""

from typing import Any

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.compiled import binade_of, power_of_two
from accuracy._formats.compiled_rounding import Rounder
from accuracy._graph.primitives.half_turn_loops import is_odd
from accuracy._scoring.classify import TIGHT
from accuracy._scoring.counting import (
    count_steps,
    extent_above,
    note_errors,
    note_extent,
    note_steps,
    whole_number,
)
from accuracy._scoring.far_tiles import count_far_tile, may_be_far
from accuracy._scoring.limits import count_broken_in_tile, may_break
from accuracy._scoring.lines import TILE, constant_line, count_uniform
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.quiet import may_be_quiet
from accuracy._scoring.quiet_tiles import count_quiet_tile
from accuracy._scoring.tables import CORRECT, HALF_ULP, MISROUNDED, RESOLUTION
from accuracy._scoring.tile_errors import (
    EVALUATION_ERROR,
    Room,
    Terms,
    counts_of,
    counts_of_one,
    figures_of,
    has_one_error,
    is_near_a_later_edge,
    result_at,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, double_bits, double_from_bits, fma, lesser, plus, use_widest_vectors

_ENCODING = FP32.encoding
_FRACTION_BITS, _EMIN, _EMAX, _SIGN_BIT = FP32.fraction_bits, FP32.values.emin, FP32.values.emax, FP32.sign_bit
LOWEST, HIGHEST = 2.0**_FRACTION_BITS, 2.0 ** (_FRACTION_BITS + 1)
"""A binade of normal numbers runs between these magnitudes, in its own ULP."""
_OVERFLOW = 2.0 ** (_EMAX + 1)
"""Every larger result rounds to infinity."""
_UNDER_ONE = 0.9
"""An output is a whole number of ULP. If it is less than 1 outside its binade, it is therefore inside."""
_MOST_FOR_ONE_STEP = 1 + HALF_ULP
"""An output that is rounded to nearest is within half an ULP, so an error up to this is at most one step from it."""


@borrowing
def _keeps_properties(outputs: Array, errors: Array, terms: Terms, bound: float, neighbours: tuple[Any, Any]) -> bool:
    """Whether no exact result is missed, and no output moves against the function."""
    use_widest_vectors()
    # The derivative by u stays this far from 0, and u grows by 2 / TILE from one input to the next.
    slope = abs(terms[1]) - 2 * abs(terms[2]) - 3 * abs(terms[3]) - 4 * abs(terms[4])
    for end, neighbour in ((0, neighbours[0]), (TILE - 1, neighbours[1])):
        if abs(errors[end]) > HALF_ULP and outputs[end] != neighbour:
            return False
    direction, suspects = 1 if (terms[1] > 0) == (terms[0] > 0) else -1, 0
    for i in range(TILE - 1):
        suspects += int((np.int64(outputs[i + 1]) - np.int64(outputs[i])) * direction < 0)
    for i in range(TILE):
        suspects += (abs(errors[i]) > HALF_ULP) & (abs(errors[i] - np.rint(errors[i])) <= bound)
    return slope / TILE > bound and not suspects


@borrowing
def _fill_steps(outputs: Array, sign: float, rounder: Rounder, room: Room) -> tuple[int, float]:
    """From the errors. Returns how many have steps, and how near any result comes to a value of the format."""
    use_widest_vectors()
    errors, steps, misrounded, nearest_value = room.errors, room.steps, 0.0, np.inf
    if_even = rounder.positive_even if sign > 0 else rounder.negative_even
    # A magnitude less its threshold is rounded up. Ties need no care, since no tile with one is counted.
    rounds_to_odd = rounder.is_directed and rounder.positive_even != rounder.positive_odd
    for i in range(TILE):
        outward = sign * errors[i]
        distance = np.floor(outward + if_even)
        if rounds_to_odd:  # It was rounded up. Where that gave an even number, the one below is right.
            distance += is_odd(distance) == (outputs[i] & 1 == 1)
        steps[i] = whole_number(abs(distance))
        misrounded = plus(misrounded, lesser(abs(distance), 1.0))
        nearest_value = lesser(nearest_value, abs(outward - np.rint(outward)))
    return int(misrounded), nearest_value


@borrowing
def count_smooth_tile(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    neighbours: tuple[Any, Any],
    terms: Array,
    bound: float,
    rounder: Rounder | None,
    ceiling: Ceiling,
    room: Room,
) -> bool:
    """`neighbours` are the outputs before and after the tile, or -1 where they are not known."""
    use_widest_vectors()
    # As |u| <= 1, no result in the tile is further than this from the constant term.
    swing = abs(terms[1]) + abs(terms[2]) + abs(terms[3]) + abs(terms[4]) + bound
    if abs(terms[0]) - swing > _OVERFLOW:
        line = constant_line(terms[0])
        return count_uniform(row, worst, worst_at, start, TILE, outputs, line, _ENCODING, rounder, ceiling)
    binade = binade_of(terms[0], _ENCODING)
    scale, sign = power_of_two(_FRACTION_BITS - binade), 1.0 if terms[0] > 0 else -1.0
    least, most = (abs(terms[0]) - swing) * scale, (abs(terms[0]) + swing) * scale
    bound = bound * scale + EVALUATION_ERROR
    # Subnormals extend the lowest binade down to 1 ULP, and the highest one ends at the largest finite value.
    lowest, highest = 1.0 if binade == _EMIN else LOWEST, HIGHEST - 1 if binade == _EMAX else HIGHEST
    if not (bound <= TIGHT and least > lowest and most < highest):
        return False
    # Within the binade, an output's bits less `base` are its magnitude in ULP.
    base = np.int64((binade - _EMIN) << _FRACTION_BITS | (0 if sign > 0 else _SIGN_BIT))
    scaled = (terms[0] * scale, terms[1] * scale, terms[2] * scale, terms[3] * scale, terms[4] * scale)
    errors, steps = room.errors, room.steps
    tries_far = may_be_far(binade, rounder, ceiling)
    # One look spares a pass over a tile that is far off.
    middle = sign * np.int32(outputs[TILE // 2] - base) - scaled[0]
    if abs(middle) > ceiling.error:
        return False
    if abs(middle) > LOWEST:
        return tries_far and count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, bound, ceiling, room)
    is_even = least >= LOWEST and has_one_error(outputs, scaled, sign)
    is_inside = least > lowest + 1 and most < highest - 1  # Then so are the outputs of a quiet tile.
    is_tried = rounder is None and is_inside and not is_even and may_be_quiet(row, worst_at, ceiling, room.misses)
    if is_tried and count_quiet_tile(
        row, worst, start, outputs, base, scaled, bound, least, scale, ceiling, room.sizes
    ):
        room.misses[0] = 0
        return True
    if is_even:
        errors[:], peak = middle, abs(middle)
        low, high, total, signed = middle, middle, peak * TILE, middle * TILE
        above_quarter, above_half, clearance = counts_of_one(middle)
    else:
        for i in range(TILE):
            errors[i] = fma(sign, np.float64(np.int32(outputs[i] - base)), -result_at(scaled, i))
        low, high, total, signed = figures_of(room)
        peak = max(-low, high)
        above_quarter, above_half, clearance = counts_of(room, peak, bound)
    if least - peak < lowest - _UNDER_ONE or most + peak > highest + _UNDER_ONE:  # An output may lie in another binade.
        return tries_far and count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, bound, ceiling, room)
    misrounded = above_half
    if rounder is not None:
        misrounded, nearest_value = _fill_steps(outputs, sign, rounder, room)
        clearance = min(clearance, nearest_value) if rounder.is_directed else clearance
    if clearance <= bound:
        return False
    if peak > ceiling.error or (misrounded and (ceiling.only_correct or ceiling.may_be_flushed)):
        return False
    if misrounded and ceiling.checks_properties:
        ends = sign * (least - peak) / scale, sign * (most + peak) / scale
        if rounder is not None or min(ends) < ceiling.least_result or max(ends) > ceiling.most_result:
            return False
        if not _keeps_properties(outputs, errors, scaled, bound, neighbours):
            return False
    if is_near_a_later_edge(errors, low, high, bound):
        return False
    figures = (low, high, total, signed, signed * sign)
    note_errors(row, worst, worst_at, start, errors, figures, (TILE, above_quarter, above_half))
    row.outcomes[CORRECT] += TILE - misrounded
    if rounder is not None:
        if misrounded:
            count_steps(row, start, steps)
    elif peak > _MOST_FOR_ONE_STEP:
        for i in range(TILE):
            steps[i] = whole_number(abs(errors[i]))
        count_steps(row, start, steps)
    elif misrounded:
        first, last = extent_above(errors, HALF_ULP)
        note_steps(row, misrounded, misrounded, 1, start + first)
        note_extent(row, MISROUNDED, start + first, start + last)
    if may_break(ceiling.limits, start, TILE, peak, 1 / scale, least, misrounded):
        for i in range(TILE if rounder is None else 0):
            steps[i] = whole_number(abs(errors[i]))
        count_broken_in_tile(ceiling.limits, start, errors, steps, outputs, 1 / scale, _ENCODING)
    if peak > most * RESOLUTION:
        row.abs_max = max(row.abs_max, peak / scale)
        if peak > row.rel_max * least:
            relative = 0
            for i in range(TILE):
                exact = sign * np.int32(np.int64(outputs[i]) - base) - errors[i]
                relative = max(relative, double_bits(abs(errors[i] / exact)))
            row.rel_max = max(row.rel_max, double_from_bits(relative))
    return True
