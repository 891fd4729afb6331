"""The fast path for any inputs with an estimate: it scores and counts a group at a time, and keeps nothing of it.

It counts the inputs that are plainly correct or plainly misrounded. Faults, open outcomes and all that a rule might
excuse are left to `classify`, the slow twin.
"""

from typing import Any

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import decode_into, power_of_two
from accuracy._formats.compiled_rounding import Rounder
from accuracy._scoring.classify import is_resolved
from accuracy._scoring.counting import count_errors, count_steps, leave
from accuracy._scoring.each import score_each
from accuracy._scoring.exact import count_if_exact
from accuracy._scoring.limits import count_broken, leave_doubtful
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Desk, Group, count_if_ordinary, count_if_special, new_desk
from accuracy._scoring.quiet import may_be_quiet
from accuracy._scoring.quiet_groups import count_if_quiet
from accuracy._scoring.tables import CORRECT, RESOLUTION
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, greater, inlined, plus, shared, use_widest_vectors

GROUP = 2048
"""So many inputs are scored and then counted, while their errors are in a near cache."""
_SPARSE = 32
"""A single input that is left costs as much as so many in a row. If more of a group are, all of it is left."""


@shared
def room_for_left(size: int, run_count: int) -> Array:
    """Enough for all the stretches that can be left of so many inputs in so many runs."""
    return np.empty((size // _SPARSE + size // GROUP + 2 * run_count, 2), np.int64)


@borrowing
def _note_largest(row: Any, results: Array, values: Array, errors: Array, least: float) -> None:
    """The absolute and the relative error. A result up to `least` rounds to zero, and has no relative one."""
    use_widest_vectors()
    absolute, relative, near = row.abs_max, row.rel_max, 0.0
    for i in range(errors.size):
        difference = abs(results[i] - values[i])
        near = plus(near, 1.0 if (difference > absolute) | (difference > abs(values[i]) * relative) else 0.0)
    for i in range(errors.size if near else 0):  # Few groups hold a new maximum.
        difference, value = results[i] - values[i], values[i]
        size = abs(difference) if (errors[i] == errors[i]) & is_resolved(difference, value) else 0.0
        absolute, relative = (
            greater(absolute, size),
            greater(relative, size / abs(value) if abs(value) > least else 0.0),
        )
    row.abs_max, row.rel_max = absolute, relative


@inlined
def _may_move_against(results: Array, values: Array, bounds: Array, later: int) -> Any:
    """Whether an output differs from the one before, and the function does not plainly move the same way."""
    move, change = results[later] - results[later - 1], values[later] - values[later - 1]
    # This is twice the least change that `not_monotonic` trusts.
    resolution = 2 * (bounds[later] + bounds[later - 1] + abs(values[later - 1]) * 2 * RESOLUTION)
    return (move > 0) & (not change > resolution) | (move < 0) & (not change < -resolution)


@compiled
def moves_against(results: Array, values: Array, bounds: Array) -> Array:
    """For each input but the first, whether its output may break monotonicity."""
    use_widest_vectors()
    suspects = np.empty(results.size - 1, np.bool_)
    for i in range(suspects.size):
        suspects[i] = _may_move_against(results, values, bounds, i + 1)
    return suspects


@borrowing
def _leave_for_properties(group: Group, ceiling: Ceiling, desk: Desk) -> int:
    """Withdraws the wrong outputs that may break a property, and returns the number of all that are left now.

    The observer looks at both neighbours of each, so a correct output can stay.
    """
    use_widest_vectors()
    size, left = group.outputs.size, 0
    results, errors, steps, is_suspect = desk.results, desk.errors, desk.steps, desk.is_suspect
    is_suspect[0] = is_suspect[size] = True  # The neighbours of the two ends are not known here.
    for i in range(size - 1):
        is_suspect[i + 1] = _may_move_against(results, group.values, group.bounds, i + 1)
    for i in range(size):
        may_be_exact = abs(group.values[i] - np.float32(group.values[i])) <= group.bounds[i]  # Fp32 holds each format.
        is_outside = (results[i] < ceiling.least_result) | (results[i] > ceiling.most_result)
        is_left = (steps[i] != 0) & (may_be_exact | is_outside | is_suspect[i] | is_suspect[i + 1] | (steps[i] < 0))
        errors[i], steps[i] = np.nan if is_left else errors[i], steps[i] | -np.int64(is_left)
        left += is_left
    return left


@borrowing
def score_group(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    group: Group,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
    desk: Desk,
    left: Array,
    count: int,
) -> int:
    """Counts what it can of the inputs from position `start` on, and adds the rest to the first `count` of `left`.

    Returns the new number of those.
    """
    size = group.outputs.size
    results, errors, steps = desk.results[:size], desk.errors[:size], desk.steps[:size]
    decode_into(group.outputs, encoding, results)
    # Under saturation, an infinite output is wrong even where it is the exact result.
    if rounder is None and count_if_exact(row, worst, worst_at, start, results, group.values, group.bounds):
        return count
    least = power_of_two(encoding.emin - encoding.fraction_bits - 1)
    if rounder is None and count_if_special(row, group, results, encoding):
        return count
    may_be_whole = rounder is None and not ceiling.checks_properties and not ceiling.limits.size
    is_tried = may_be_whole and may_be_quiet(row, worst_at, ceiling, desk.misses)
    if is_tried and count_if_quiet(row, worst, start, group, encoding, ceiling, desk):
        desk.misses[0] = 0
        return count
    if may_be_whole and count_if_ordinary(row, worst, worst_at, start, group, encoding, ceiling, desk):
        _note_largest(row, results, group.values, errors, least)
        return count
    missed = score_each(group, encoding, rounder, ceiling, abs(worst[0]), desk)
    if ceiling.checks_properties:
        missed = _leave_for_properties(group, ceiling, desk)
    if ceiling.limits.size:
        missed += leave_doubtful(ceiling.limits, start, errors, steps, group, encoding)
    if missed * _SPARSE > size:
        return leave(left, count, start, start + size)
    for i in range(size if missed else 0):
        if steps[i] < 0:
            steps[i], count = 0, leave(left, count, start + i, start + i + 1)
    count_errors(row, worst, worst_at, start, errors, group.values)
    if ceiling.limits.size:
        count_broken(ceiling.limits, start, errors, steps, group.values, encoding)
    row.outcomes[CORRECT] += size - missed - count_steps(row, start, steps)
    _note_largest(row, results, group.values, errors, least)
    return count


@compiled
def score_plain(
    rows: Array,
    runs: Array,
    worst: Array,
    worst_at: Array,
    inputs: Group,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of the runs, and returns the stretches of positions that are left."""
    left, count, desk = room_for_left(inputs.outputs.size, len(runs)), 0, new_desk(GROUP, False)
    for k in range(len(runs)):
        for begin in range(runs[k, 2], runs[k, 3], GROUP):
            part, start = slice(begin, min(begin + GROUP, runs[k, 3])), runs[k, 1] + begin - runs[k, 2]
            group = Group(inputs.outputs[part], inputs.values[part], inputs.bounds[part], inputs.is_flushable[part])
            row = rows[runs[k, 0]]
            count = score_group(row, worst, worst_at, start, group, encoding, rounder, ceiling, desk, left, count)
    return left[:count]


@compiled
def mark_subnormals(values: Array, smallest_normal: float, marks: Array) -> None:
    use_widest_vectors()
    for i in range(values.size):
        marks[i] |= (abs(values[i]) < smallest_normal) & (values[i] != 0)
