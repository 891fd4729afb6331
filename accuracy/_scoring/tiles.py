"""The fast path for consecutive fp32 inputs: a proven polynomial in place of the reference.

A tile is scored here only if that is plainly right: the result stays in one binade, no result is near a place
where its rounding changes, no error is near an edge of the histogram, and nothing is NaN or infinite by mistake. Every
other tile goes to `plain`, which leaves single inputs to `classify`, the slow twin.
"""

from typing import Any

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.compiled import binade_of, power_of_two
from accuracy._formats.compiled_rounding import Rounder, round_magnitude
from accuracy._references.pieces import DEGREE
from accuracy._references.taylor import TILE_DEGREE
from accuracy._scoring.classify import TIGHT
from accuracy._scoring.counting import (
    count_steps,
    extent_above,
    leave,
    note_errors,
    note_extent,
    note_steps,
    row_number,
    row_of,
    whole_number,
)
from accuracy._scoring.far_tiles import count_far_tile
from accuracy._scoring.limits import count_broken_in_tile, may_break
from accuracy._scoring.lines import TILE, constant_line, count_uniform
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.plain import room_for_left, score_group
from accuracy._scoring.tables import CORRECT, HALF_ULP, MISROUNDED, RESOLUTION
from accuracy._scoring.tile_errors import (
    Room,
    Terms,
    counts_of,
    counts_of_one,
    figures_of,
    has_one_error,
    is_near_a_later_edge,
    new_room,
    result_at,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    compiled,
    double_bits,
    double_from_bits,
    fma,
    inlined,
    lesser,
    use_widest_vectors,
)

_ENCODING = FP32.encoding
_FRACTION_BITS, _EMIN, _EMAX, _SIGN_BIT = FP32.fraction_bits, FP32.values.emin, FP32.values.emax, FP32.sign_bit
_LOWEST, _HIGHEST = 2.0**_FRACTION_BITS, 2.0 ** (_FRACTION_BITS + 1)
"""A binade of normal numbers runs between these magnitudes, in its own ULP."""
_OVERFLOW = 2.0 ** (_EMAX + 1)
"""Every larger result rounds to infinity."""
_EVALUATION_ERROR = 2.0**-27
"""Below 2^24 ULP a float64 rounding loses at most 2^-30 ULP. Horner's rule and the subtraction round five times."""
_UNDER_ONE = 0.9
"""An output is a whole number of ULP. If it is less than 1 outside its binade, it is therefore inside."""
_MOST_FOR_ONE_STEP = 1 + HALF_ULP
"""An output that is rounded to nearest is within half an ULP, so an error up to this is at most one step from it."""
_MOST_REFUSALS = 2
"""Once `plain` has left so many whole tiles in a row, the rest of a call would fare no better."""
_PATIENCE = 8
"""After so many tiles in a row could not be counted as such, only one in so many is tried."""


@borrowing
def _recentre(piece: Any, start: int, terms: Array) -> float:
    """Fills `terms` with the polynomial in u for the tile from `start`, and returns its error bound."""
    width = piece.stop - piece.start
    centre, radius = (2 * start + TILE - piece.start - piece.stop) / width, TILE / width
    for k in range(DEGREE + 1):
        terms[k] = piece.coefficients[k]
    for k in range(DEGREE):
        for j in range(DEGREE - 1, k - 1, -1):
            terms[j] = fma(terms[j + 1], centre, terms[j])
    bound: float = piece.bound
    scale = 1.0
    for k in range(DEGREE + 1):
        terms[k] *= scale
        scale *= radius
        bound += abs(terms[k]) if k > TILE_DEGREE else 0.0
    return bound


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


@inlined
def _may_be_far(binade: int, rounder: Rounder | None, ceiling: Ceiling) -> bool:
    """`count_far_tile` needs the default rounding, results above the lowest binade, and no flushed input."""
    return rounder is None and binade > _EMIN and not ceiling.may_be_flushed


@borrowing
def _smooth_tile(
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
    bound = bound * scale + _EVALUATION_ERROR
    # Subnormals extend the lowest binade down to 1 ULP, and the highest one ends at the largest finite value.
    lowest, highest = 1.0 if binade == _EMIN else _LOWEST, _HIGHEST - 1 if binade == _EMAX else _HIGHEST
    if not (bound <= TIGHT and least > lowest and most < highest):
        return False
    # Within the binade, an output's bits less `base` are its magnitude in ULP.
    base = np.int64((binade - _EMIN) << _FRACTION_BITS | (0 if sign > 0 else _SIGN_BIT))
    scaled = (terms[0] * scale, terms[1] * scale, terms[2] * scale, terms[3] * scale, terms[4] * scale)
    errors, steps = room.errors, room.steps
    may_be_far = _may_be_far(binade, rounder, ceiling)
    # One look spares a pass over a tile that is far off.
    middle = sign * np.int32(outputs[TILE // 2] - base) - scaled[0]
    if abs(middle) > ceiling.error:
        return False
    if abs(middle) > _LOWEST:
        return may_be_far and count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, bound, ceiling, room)
    if least >= _LOWEST and has_one_error(outputs, scaled, sign):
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
        return may_be_far and count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, bound, ceiling, room)
    misrounded = above_half
    if rounder is not None:
        nearest_value, misrounded = np.inf, 0
        for i in range(TILE):
            nearest_value = lesser(nearest_value, abs(errors[i] - np.rint(errors[i])))
            right = round_magnitude(abs(result_at(scaled, i)), sign < 0, rounder)
            steps[i] = whole_number(abs(np.float64(np.int32(outputs[i] - base)) - right))
            misrounded += steps[i] != 0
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


@borrowing
def _constant_tile(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    value: float,
    rounder: Rounder | None,
    ceiling: Ceiling,
    room: Room,
) -> bool:
    """Counts a tile whose outputs are all correct, or all far from the one result."""
    if count_uniform(row, worst, worst_at, start, TILE, outputs, constant_line(value), _ENCODING, rounder, ceiling):
        return True
    binade = binade_of(value, _ENCODING)
    if not (abs(value) < 2.0**_EMAX and _may_be_far(binade, rounder, ceiling)):
        return False
    scaled = (value * power_of_two(_FRACTION_BITS - binade), 0.0, 0.0, 0.0, 0.0)
    return count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, _EVALUATION_ERROR, ceiling, room)


@inlined
def _constant_of(piece: Any, output: Any) -> Any:
    """A constant with a bound is a zero of either sign."""
    return (-0.0 if output else 0.0) if piece.bound > 0 else piece.coefficients[0]


@borrowing
def _constant_call(
    rows: Array,
    borders: Array,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    pieces: Array,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> bool:
    """Counts outputs that are all the same at one stroke, if they lie in one bin and have one result."""
    size, number = outputs.size, row_number(borders, start)
    for piece in pieces:
        if piece.is_constant and piece.start <= start and start + size <= min(piece.stop, borders[number + 1]):
            line, first = constant_line(_constant_of(piece, outputs[0])), outputs[:1]
            return size > TILE and count_uniform(
                rows[number], worst, worst_at, start, size, first, line, _ENCODING, rounder, ceiling
            )
    return False


@compiled
def _as_group(outputs: Array, terms: Array, bound: float, is_constant: bool, may_be_flushed: bool) -> Group:
    """A tile with the polynomial's value for each input. Where that is vague, its bound is infinite."""
    use_widest_vectors()
    values, bounds, is_flushable = np.empty(TILE), np.empty(TILE), np.empty(TILE, np.bool_)
    c0, c1, c2, c3, c4 = terms[0], terms[1], terms[2], terms[3], terms[4]
    total = bound + (abs(c0) + abs(c1) + abs(c2) + abs(c3) + abs(c4)) * (_EVALUATION_ERROR / _LOWEST)
    for i in range(TILE):
        value = result_at((c0, c1, c2, c3, c4), i)
        values[i] = c0 if is_constant else value
        bounds[i] = bound if is_constant else total if total <= abs(value) * (TIGHT / _HIGHEST) else np.inf
        is_flushable[i] = may_be_flushed
    return Group(outputs, values, bounds, is_flushable)


@compiled
def score_tiles(
    rows: Array,
    borders: Array,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    is_constant: bool,
    pieces: Array,
    tries_groups: bool,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of the inputs from pattern `start` on. Row k begins at `borders[k]`.

    `is_constant` says that all outputs are the same. With `tries_groups`, a tile that cannot be counted whole goes to
    `plain` with its polynomial. Returns the stretches that are left. All that goes beyond the ceiling is in them.
    """
    if is_constant and _constant_call(rows, borders, worst, worst_at, start, outputs, pieces, rounder, ceiling):
        return room_for_left(0, 0)
    left, count, done = room_for_left(outputs.size, outputs.size // TILE + 1), 0, start
    refusals = 0 if tries_groups else _MOST_REFUSALS
    terms, room, desk, misses = np.empty(DEGREE + 1), new_room(), new_desk(TILE), 0
    for piece in pieces:
        for first in range(
            max(piece.start, start + -start % TILE), min(piece.stop, start + outputs.size) - TILE + 1, TILE
        ):
            is_tried = misses < _PATIENCE or misses % _PATIENCE == 0
            if not is_tried and refusals >= _MOST_REFUSALS:
                misses += 1
                continue
            row, tile = row_of(rows, borders, first), outputs[first - start : first - start + TILE]
            if piece.is_constant:
                bound, terms[0] = piece.bound, _constant_of(piece, tile[0])
                scored = _constant_tile(row, worst, worst_at, first, tile, terms[0], rounder, ceiling, room)
            else:
                bound = _recentre(piece, first, terms)
                before, after = first - start - 1, first - start + TILE
                beside = (
                    np.int64(outputs[before]) if before >= 0 else -1,
                    np.int64(outputs[after]) if after < outputs.size else -1,
                )
                scored = is_tried and _smooth_tile(
                    row, worst, worst_at, first, tile, beside, terms, bound, rounder, ceiling, room
                )
            misses = 0 if scored else misses + 1
            if scored or refusals < _MOST_REFUSALS:
                count, done = leave(left, count, done, first), first + TILE
            if not scored and refusals < _MOST_REFUSALS:
                group = _as_group(tile, terms, bound, piece.is_constant, ceiling.may_be_flushed)
                count = score_group(row, worst, worst_at, first, group, _ENCODING, rounder, ceiling, desk, left, count)
                is_refused = count > 0 and left[count - 1, 0] <= first and left[count - 1, 1] == done
                refusals = refusals + 1 if is_refused else 0
    return left[: leave(left, count, done, start + outputs.size)]
