"""The fast path for consecutive fp32 inputs whose result is a constant or a multiple of x, as that of a cast is.

The results are then known exactly, so ties need no care, and the output may have any format and any rounding. A tile
with a fault, or with outputs in another binade than the results, is left to `classify`, the slow twin.
"""

from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import binade_of, decode_one, power_of_two
from accuracy._formats.compiled_rounding import Rounder, encode_rounded, round_magnitude
from accuracy._references.taylor import TILE_BITS
from accuracy._scoring.classify import is_resolved
from accuracy._scoring.counting import count_steps, leave, note_errors, note_range, offer, row_of, whole_number
from accuracy._scoring.limits import count_broken_in_tile, may_break
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.tables import CORRECT, HALF_ULP, HISTOGRAM_EDGES
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    compiled,
    greater,
    inlined,
    lesser,
    plus,
    single_from_bits,
    use_widest_vectors,
)

TILE = 1 << TILE_BITS
FIRST_NORMAL, MAGNITUDE_MASK = 1 << 23, (1 << 31) - 1
"""These describe the patterns of the fp32 inputs."""
_OFFSETS = np.arange(TILE, dtype=np.float64)
_DISTINCT = 2.0**-50 * TILE
"""If a tile's errors change by this share of their size, float64 tells each of them from the next."""


class Line(NamedTuple):
    """The result for the input i of a tile is (x + i * spacing) * slope."""

    x: float
    spacing: float
    slope: float


@inlined
def constant_line(value: float) -> Line:
    return Line(1.0, 0.0, value)


@inlined
def _value_at(line: Line, offset: Any) -> Any:
    return (line.x + offset * line.spacing) * line.slope


@borrowing
def all_equal(outputs: Array, expected: Any) -> Any:
    use_widest_vectors()
    differing = np.uint32(0)
    for i in range(outputs.size):
        differing = np.uint32(differing | (outputs[i] ^ np.uint32(expected)))
    return differing == 0


@inlined
def _bucket(error: float) -> Any:
    """That of a correct output, whose error is at most 1 ULP."""
    return int(abs(error) > HISTOGRAM_EDGES[0]) + int(abs(error) > HISTOGRAM_EDGES[1])


@compiled
def _count_broken_on_line(
    limits: Array, start: int, outputs: Array, y: float, line: Line, scale: float, encoding: Encoding
) -> None:
    errors, steps = np.empty(TILE), np.empty(TILE, np.int64)
    for i in range(TILE):
        errors[i], steps[i] = (y - _value_at(line, _OFFSETS[i])) * scale, 0
    count_broken_in_tile(limits, start, errors, steps, outputs, 1 / scale, encoding)


@borrowing
def count_uniform(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    size: int,
    outputs: Array,
    line: Line,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> bool:
    """Counts a tile whose outputs are all the same and all correct. Its errors lie on a line, so the ends tell all.

    Under a constant result, `size` may be that of many tiles, and one output may then stand for all.
    """
    first, last = _value_at(line, 0), _value_at(line, size - 1)
    right, is_held = encode_rounded(first, encoding, rounder)
    if (right, is_held) != encode_rounded(last, encoding, rounder) or not all_equal(outputs, right):
        return False
    y, binade = decode_one(right, encoding), binade_of(first, encoding)
    if is_held or not abs(y) < np.inf:
        row.outcomes[CORRECT] += size
        return True
    scale = power_of_two(encoding.fraction_bits - binade)
    opening, closing = (y - first) * scale + 0.0, (y - last) * scale + 0.0
    peak, has_relative = max(abs(opening), abs(closing)), abs(first) * scale > HALF_ULP
    is_alike = _bucket(opening) == _bucket(closing) and has_relative == (abs(last) * scale > HALF_ULP)
    is_alike &= binade == binade_of(last, encoding) and opening * closing >= 0
    if peak > ceiling.error or not is_alike or 0 < abs(closing - opening) < peak * _DISTINCT:
        return False
    if may_break(ceiling.limits, start, size, peak, 1 / scale, abs(first) * scale, 0):
        if size != TILE:
            return False
        _count_broken_on_line(ceiling.limits, start, outputs, y, line, scale, encoding)
    signed = (opening + closing) * (size / 2)
    row.outcomes[CORRECT] += size
    row.histogram[_bucket(peak)] += size
    row.ulp_sum += abs(signed)
    row.signed_sum += signed
    row.outward_sum += -signed if first < 0 else signed
    low_at, high_at = start + (size - 1) * (closing < opening), start + (size - 1) * (closing > opening)
    note_range(row, min(opening, closing), low_at, max(opening, closing), high_at)
    for k in range(worst.size if peak >= abs(worst[-1]) else 0):
        i = size - 1 - k if abs(closing) > abs(opening) else k
        offer(worst, worst_at, (y - _value_at(line, i)) * scale + 0.0, start + i)
    for value in (first, last):
        if is_resolved(y - value, value):
            row.abs_max = max(row.abs_max, abs(y - value))
            row.rel_max = max(row.rel_max, abs((y - value) / value) if has_relative else 0.0)
    return True


@borrowing
def _varied_tile(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    line: Line,
    encoding: Encoding,
    rounder: Rounder,
    ceiling: Ceiling,
    errors: Array,
    steps: Array,
) -> bool:
    use_widest_vectors()
    first, last = _value_at(line, 0), _value_at(line, TILE - 1)
    binade, is_negative, fraction_bits = binade_of(first, encoding), first < 0, encoding.fraction_bits
    if binade != binade_of(last, encoding) or not 0 < abs(first) <= abs(last) <= rounder.largest:
        return False
    scale, sign = power_of_two(fraction_bits - binade), -1.0 if is_negative else 1.0
    # Within the binade, an output's bits less `base` are its magnitude in ULP.
    base = np.int64((binade - encoding.emin) << fraction_bits | (encoding.sign_bit if is_negative else 0))
    scaled = Line(line.x, line.spacing, line.slope * scale * sign)
    low, high, total, outward, least_output, most_output = np.inf, -np.inf, 0.0, 0.0, np.inf, -np.inf
    above_quarter, above_half, misrounded = 0, 0, 0
    for i in range(TILE):
        size, y = _value_at(scaled, _OFFSETS[i]), np.float64(np.int32(outputs[i] - base))
        error, off = (y - size) * sign + 0.0, abs(y - round_magnitude(size, is_negative, rounder))
        errors[i], steps[i] = error, whole_number(off)
        low, high = lesser(low, error), greater(high, error)
        total, outward = plus(total, abs(error)), plus(outward, y - size)
        least_output, most_output = lesser(least_output, y), greater(most_output, y)
        above_quarter += abs(error) > HISTOGRAM_EDGES[0]
        above_half += abs(error) > HALF_ULP
        misrounded += off > 0
    # A zero may be a flushed result, or the pattern of NaN in a format that has one zero.
    is_zero_plain = not misrounded and base != encoding.nan_bits
    lowest = power_of_two(fraction_bits) if binade > encoding.emin else 0.0 if is_zero_plain else 1.0
    if least_output < lowest or most_output > min(power_of_two(fraction_bits + 1), rounder.largest * scale):
        return False
    peak = max(-low, high)
    if peak > ceiling.error:
        return False
    if misrounded and (ceiling.only_correct or ceiling.checks_properties or ceiling.may_be_flushed):
        return False
    figures = (low, high, total, outward * sign, outward)
    note_errors(row, worst, worst_at, start, errors, figures, (TILE, above_quarter, above_half))
    row.outcomes[CORRECT] += TILE - misrounded
    if misrounded:
        count_steps(row, start, steps)
    if may_break(ceiling.limits, start, TILE, peak, 1 / scale, abs(first) * scale, misrounded):
        count_broken_in_tile(ceiling.limits, start, errors, steps, outputs, 1 / scale, encoding)
    if is_resolved(peak / scale, last):
        row.abs_max = max(row.abs_max, peak / scale)
        if peak > row.rel_max * abs(first) * scale:
            relative = row.rel_max
            for i in range(TILE):
                size = _value_at(scaled, _OFFSETS[i])
                relative = greater(relative, abs(errors[i]) / size if size > HALF_ULP else 0.0)
            row.rel_max = relative
    return True


@compiled
def score_line(
    rows: Array,
    borders: Array,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    form: tuple[float, float],
    encoding: Encoding,
    rounder: Rounder,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of the inputs from pattern `start` on. Row k begins at `borders[k]`.

    `form` is the constant and the slope of their region. Returns the stretches that are left.
    """
    left, count, done = np.empty((outputs.size // TILE + 2, 2), np.int64), 0, start
    errors, steps, (constant, slope) = np.empty(TILE), np.empty(TILE, np.int64), form
    for first in range(start + -start % TILE, start + outputs.size - TILE + 1, TILE):
        row, tile = row_of(rows, borders, first), outputs[first - start : first - start + TILE]
        x = np.float64(single_from_bits(np.int32(first)))
        line = Line(x, single_from_bits(np.int32(first + 1)) - x, slope) if slope else constant_line(constant)
        if count_uniform(row, worst, worst_at, first, TILE, tile, line, encoding, rounder, ceiling) or _varied_tile(
            row, worst, worst_at, first, tile, line, encoding, rounder, ceiling, errors, steps
        ):
            count, done = leave(left, count, done, first), first + TILE
    return left[: leave(left, count, done, start + outputs.size)]
