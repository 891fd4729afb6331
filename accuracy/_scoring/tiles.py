"""The fast path for consecutive fp32 inputs: a proven polynomial in place of the reference, tile by tile.

A tile that cannot be counted whole goes to `plain`, which leaves single inputs to `classify`, the slow twin.
"""

from typing import Any

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.compiled import binade_of, power_of_two
from accuracy._formats.compiled_rounding import Rounder
from accuracy._references.pieces import DEGREE
from accuracy._references.taylor import TILE_DEGREE
from accuracy._scoring.classify import TIGHT
from accuracy._scoring.counting import is_worth_a_try, leave, row_number, row_of
from accuracy._scoring.far_tiles import count_far_tile, may_be_far
from accuracy._scoring.lines import TILE, constant_line, count_uniform
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.plain import room_for_left, score_group
from accuracy._scoring.smooth_tiles import HIGHEST, LOWEST, count_smooth_tile
from accuracy._scoring.tile_errors import EVALUATION_ERROR, Room, new_room, result_at
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, fma, inlined, use_widest_vectors

_ENCODING, _FRACTION_BITS, _EMAX = FP32.encoding, FP32.fraction_bits, FP32.values.emax
_MOST_REFUSALS = 2
"""Once `plain` has left so many whole tiles in a row, the rest of a call would fare no better."""


@borrowing
def _terms_for(piece: Any, start: int, output: Any, terms: Array) -> float:
    """Fills `terms` with the polynomial in u for the tile from `start`, and returns its error bound."""
    if piece.is_constant:
        terms[0] = _constant_of(piece, output)
        return float(piece.bound)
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
    if not (abs(value) < 2.0**_EMAX and may_be_far(binade, rounder, ceiling)):
        return False
    scaled = (value * power_of_two(_FRACTION_BITS - binade), 0.0, 0.0, 0.0, 0.0)
    return count_far_tile(row, worst, worst_at, start, outputs, scaled, binade, EVALUATION_ERROR, ceiling, room)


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
    total = bound + (abs(c0) + abs(c1) + abs(c2) + abs(c3) + abs(c4)) * (EVALUATION_ERROR / LOWEST)
    for i in range(TILE):
        value = result_at((c0, c1, c2, c3, c4), i)
        values[i] = c0 if is_constant else value
        bounds[i] = bound if is_constant else total if total <= abs(value) * (TIGHT / HIGHEST) else np.inf
        is_flushable[i] = may_be_flushed
    return Group(outputs, values, bounds, is_flushable)


@borrowing
def _count_whole(
    rows: Array,
    borders: Array,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    piece: Any,
    begin: int,
    terms: Array,
    rounder: Rounder | None,
    ceiling: Ceiling,
    room: Room,
    is_counted: Array,
) -> None:
    """Tells for each tile of the piece, from pattern `begin` on, whether it could be counted as one.

    The last comes first. Where the errors grow steadily, each tile in turn would otherwise set a record.
    """
    misses = 0
    for turn in range(is_counted.size):
        k = turn - 1 if turn else is_counted.size - 1
        first, is_counted[k] = begin + k * TILE, False
        if piece.is_constant or is_worth_a_try(misses):
            before, after = first - start - 1, first - start + TILE
            row, tile = row_of(rows, borders, first), outputs[before + 1 : after]
            bound = _terms_for(piece, first, tile[0], terms)
            beside = (
                np.int64(outputs[before]) if before >= 0 else -1,
                np.int64(outputs[after]) if after < outputs.size else -1,
            )
            if piece.is_constant:
                is_counted[k] = _constant_tile(row, worst, worst_at, first, tile, terms[0], rounder, ceiling, room)
            else:
                is_counted[k] = count_smooth_tile(
                    row, worst, worst_at, first, tile, beside, terms, bound, rounder, ceiling, room
                )
        misses = 0 if is_counted[k] else misses + 1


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
    refusals, is_counted = 0 if tries_groups else _MOST_REFUSALS, np.empty(outputs.size // TILE, np.bool_)
    terms, room, desk = np.empty(DEGREE + 1), new_room(), new_desk(TILE, False)
    for piece in pieces:
        begin, end = max(piece.start, start + -start % TILE), min(piece.stop, start + outputs.size)
        tiles = is_counted[: max((end - begin) // TILE, 0)]
        _count_whole(rows, borders, worst, worst_at, start, outputs, piece, begin, terms, rounder, ceiling, room, tiles)
        for k in range(tiles.size):
            first = begin + k * TILE
            if tiles[k] or refusals < _MOST_REFUSALS:
                count, done = leave(left, count, done, first), first + TILE
            if not tiles[k] and refusals < _MOST_REFUSALS:
                row, tile = row_of(rows, borders, first), outputs[first - start : first - start + TILE]
                bound = _terms_for(piece, first, tile[0], terms)
                group = _as_group(tile, terms, bound, piece.is_constant, ceiling.may_be_flushed)
                count = score_group(row, worst, worst_at, first, group, _ENCODING, rounder, ceiling, desk, left, count)
                is_refused = count > 0 and left[count - 1, 0] <= first and left[count - 1, 1] == done
                refusals = refusals + 1 if is_refused else 0
    return left[: leave(left, count, done, start + outputs.size)]
