"""Deciding about each input of a group whether it is plainly correct or plainly misrounded. `classify` is the twin.

The loops are short, and compare few things. With 256-bit vectors, LLVM leaves one long loop of conditions scalar.
"""

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import power_of_two
from accuracy._formats.compiled_rounding import Rounder, round_magnitude
from accuracy._scoring.classify import LOOSE, TIGHT
from accuracy._scoring.counting import small_float, whole_number
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Desk, Group, overflow_of, overflows_rightly, scale_of, scaling_of
from accuracy._scoring.tables import HALF_ULP, HISTOGRAM_EDGES, TOLERANCE
from accuracy._support.jit import borrowing, double_bits, double_from_bits, inlined, use_widest_vectors

_DOUBLE_FRACTION_BITS = 52
_HALF_BINADE = 1 << 51


@inlined
def _lower(a: float, b: float) -> float:
    """Unlike `lesser`, it may meet a NaN."""
    return a if a < b else b


@inlined
def _higher(a: float, b: float) -> float:
    return a if a > b else b


@inlined
def _fill_distances(group: Group, encoding: Encoding, rounder: Rounder | None, desk: Desk) -> None:
    """The steps from each output to the right one. NaN stands for a wrong zero, and where either is not finite."""
    least_binade, product = scaling_of(encoding)
    most, least_scale = np.float64(encoding.max_bits), product - double_bits(least_binade)
    shift = np.uint64(_DOUBLE_FRACTION_BITS - encoding.fraction_bits & 63)
    results, distances = desk.results, desk.exacts
    for i in range(group.values.size):
        value, output = group.values[i], group.outputs[i]
        scale = scale_of(value, least_binade, product)
        whole = np.rint(abs(value) * scale)
        if rounder is not None:
            whole = round_magnitude(abs(value) * scale, value < 0, rounder)
            whole = whole if abs(value) + group.bounds[i] <= rounder.largest else np.nan
        # A rank counts the values of the format from zero.
        right = small_float(np.uint64(least_scale - double_bits(scale)) >> shift) + whole
        rank = small_float(output & (encoding.sign_bit - 1))
        has_other_sign = (double_bits(results[i]) ^ double_bits(value)) < 0
        distance = rank + right if has_other_sign else abs(rank - right)
        # A wrong zero may be a flushed result.
        is_wrong_zero = (rank == 0) & (has_other_sign | (right != 0))
        distances[i] = distance if (rank <= most) & (right <= most) & (not is_wrong_zero) else np.nan


@inlined
def _fill_errors(
    group: Group, encoding: Encoding, rounder: Rounder | None, ceiling: Ceiling, peak: float, desk: Desk
) -> None:
    """NaN stands where the bound leaves something open: the rounding, the ULP, the bucket or the largest error."""
    least_binade, product = scaling_of(encoding)
    lowest = power_of_two(encoding.fraction_bits)
    results, distances, errors = desk.results, desk.exacts, desk.errors
    for i in range(group.values.size):
        value = group.values[i]
        scale = scale_of(value, least_binade, product)
        size, bound, error = abs(value) * scale, group.bounds[i] * scale, (results[i] - value) * scale
        # The room is the distance to the nearest place where one of those changes.
        off_value = abs(size - np.rint(size))
        room = _lower(HALF_ULP - off_value, _lower(size, LOOSE))
        if rounder is not None:
            room = _lower(room, off_value) if rounder.is_directed else room
        room = _lower(room, _lower(abs(size - lowest), 2 * lowest - size)) if distances[i] > 0 else room
        # All edges of the histogram but one are powers of two, and rounding the error's bits finds the nearest.
        edge = double_from_bits((double_bits(abs(error)) + _HALF_BINADE) & -2 * _HALF_BINADE)
        edge = _higher(edge, HISTOGRAM_EDGES[0])
        room = _lower(room, _lower(abs(abs(error) - edge), abs(abs(error) - (1 + TOLERANCE))))
        room = _lower(room, _higher(TIGHT * _higher(abs(error), 1.0), peak - abs(error)))
        is_plain = (not (bound > 0) & (not room > bound)) & (abs(error) <= ceiling.error) & (distances[i] >= 0)
        errors[i] = error if is_plain else np.nan


@borrowing
def score_each(
    group: Group, encoding: Encoding, rounder: Rounder | None, ceiling: Ceiling, peak: float, desk: Desk
) -> int:
    """Fills the desk's errors and steps from its results. Returns how many are left, each with -1 steps."""
    use_widest_vectors()
    size, overflow = group.values.size, overflow_of(encoding)
    results, distances, errors, steps = desk.results, desk.exacts[:size], desk.errors, desk.steps
    _fill_distances(group, encoding, rounder, desk)
    is_flushable = ceiling.only_correct
    for i in range(size):
        is_flushable |= group.is_flushable[i]
    for i in range(size if is_flushable else 0):  # A subnormal operand may have been flushed.
        distances[i] = np.nan if (distances[i] > 0) & (group.is_flushable[i] | ceiling.only_correct) else distances[i]
    _fill_errors(group, encoding, rounder, ceiling, peak, desk)
    left = 0
    for i in range(size):
        y, value = results[i], group.values[i]
        is_special = (y != y) & (value != value)
        if rounder is None:
            is_special |= overflows_rightly(y, value, group.bounds[i], overflow)
        step = whole_number(distances[i]) if errors[i] == errors[i] else 0 if is_special else -1
        steps[i], left = step, left + (step < 0)
    return left
