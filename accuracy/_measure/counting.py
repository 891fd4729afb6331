"""Compiled counting: from per-input errors to the figures of a bin.

Every loop here is a reduction that the compiler vectorises. Floats are compared through their bits, as an integer
maximum vectorises where a float one does not. NaN stands for an input that has no error in ULP. Among equal errors
the lowest position wins, whatever the order of counting.
"""

from typing import Any

import numpy as np

from accuracy._measure.tables import (
    CORRECT,
    FIRST_BUCKET_OVER_1,
    HISTOGRAM_EDGES,
    MISROUNDED,
    OUTCOMES,
    OVER_1_ULP,
    RULES,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, double_from_bits, inlined, reordered

_MAGNITUDE = (1 << 63) - 1
_OUTCOME_COUNT, _RULE_COUNT = len(OUTCOMES), len(RULES)


@inlined
def _ordered(bits: Any) -> Any:
    """Maps the bits of floats to integers in the same order, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@inlined
def note_extent(row: Any, kind: int, first: int, last: int) -> None:
    row.first[kind] = first if row.first[kind] < 0 else min(row.first[kind], first)
    row.last[kind] = max(row.last[kind], last)


@inlined
def _first_equal(values: Array, wanted: Any) -> int:
    found = values.size
    for i in range(values.size):
        found = min(found, i if values[i] == wanted else values.size)
    return found


@inlined
def _extent_above(values: Array, threshold: Any) -> tuple[int, int]:
    first, last = values.size, -1
    for i in range(values.size):
        above = abs(values[i]) > threshold
        first, last = min(first, i if above else values.size), max(last, i if above else -1)
    return first, last


@reordered
def _total(errors: Array) -> float:
    total = 0.0
    for i in range(errors.size):
        total += abs(errors[i]) if errors[i] == errors[i] else 0.0
    return total


@inlined
def largest_magnitude(values: Array) -> Any:
    largest = 0
    for i in range(values.size):
        largest = max(largest, double_bits(abs(values[i]) if values[i] == values[i] else 0.0))
    return double_from_bits(largest)


@inlined
def offer(worst: Array, worst_at: Array, error: float, position: int) -> None:
    """Enters an input in the list of the worst, if it belongs there. Free places hold position -1."""
    place = worst.size
    while place > 0:
        held, held_at = abs(worst[place - 1]), worst_at[place - 1]
        if held_at >= 0 and (abs(error) < held or (abs(error) == held and position > held_at)):
            break
        if place < worst.size:
            worst[place], worst_at[place] = worst[place - 1], held_at
        place -= 1
    if place < worst.size:
        worst[place], worst_at[place] = error, position


@inlined
def note_range(row: Any, low: float, low_at: int, high: float, high_at: int) -> None:
    if low < row.low or (low == row.low and low_at < row.low_at):
        row.low, row.low_at = low, low_at
    if high > row.high or (high == row.high and high_at < row.high_at):
        row.high, row.high_at = high, high_at


@compiled
def count_errors(row: Any, worst: Array, worst_at: Array, start: int, errors: Array) -> float:
    """Returns the largest magnitude."""
    lowest, highest, scored = _MAGNITUDE, -_MAGNITUDE, 0
    for i in range(errors.size):
        key, has_error = _ordered(double_bits(errors[i])), errors[i] == errors[i]
        lowest = min(lowest, key if has_error else _MAGNITUDE)
        highest = max(highest, key if has_error else -_MAGNITUDE)
        scored += has_error
    if not scored:
        return 0.0
    low, high = double_from_bits(_ordered(lowest)), double_from_bits(_ordered(highest))
    peak: float = max(-low, high)
    if low < row.low or high > row.high or start < max(row.low_at, row.high_at):
        note_range(row, low, start + _first_equal(errors, low), high, start + _first_equal(errors, high))
    row.ulp_sum += _total(errors)
    for bucket in range(len(HISTOGRAM_EDGES) + 1):
        above = 0
        if bucket < len(HISTOGRAM_EDGES) and peak > HISTOGRAM_EDGES[bucket]:
            edge = HISTOGRAM_EDGES[bucket]
            for i in range(errors.size):
                above += abs(errors[i]) > edge
        row.histogram[bucket] += scored - above
        scored = above
    if peak > HISTOGRAM_EDGES[FIRST_BUCKET_OVER_1 - 1]:
        first, last = _extent_above(errors, HISTOGRAM_EDGES[FIRST_BUCKET_OVER_1 - 1])
        note_extent(row, OVER_1_ULP, start + first, start + last)
    if worst_at[-1] < 0 or peak > abs(worst[-1]) or (peak == abs(worst[-1]) and start < worst_at[-1]):
        backward = abs(errors[-1]) > abs(errors[0])  # else a growing error would enter the list at every input
        for k in range(errors.size):
            i = errors.size - 1 - k if backward else k
            if abs(errors[i]) >= abs(worst[-1]):
                offer(worst, worst_at, errors[i], start + i)
    return peak


@compiled
def count_steps(row: Any, start: int, steps: Array) -> int:
    """Counts the misrounded inputs, which are those with steps, and returns their number."""
    total, most, count = 0, 0, 0
    for i in range(steps.size):
        total, most, count = total + steps[i], max(most, steps[i]), count + (steps[i] != 0)
    if count:
        row.outcomes[MISROUNDED] += count
        row.steps_sum += total
        if most > row.steps_max or (most == row.steps_max and start < row.steps_at):
            row.steps_max, row.steps_at = most, start + _first_equal(steps, most)
        first, last = _extent_above(steps, 0)
        note_extent(row, MISROUNDED, start + first, start + last)
    return count


@compiled
def _count_outcomes(row: Any, start: int, outcomes: Array, left: int) -> None:
    for outcome in range(_OUTCOME_COUNT):
        if not left or outcome == MISROUNDED:
            continue
        count = 0
        for i in range(outcomes.size):
            count += outcomes[i] == outcome
        row.outcomes[outcome] += count
        left -= count
        if count and outcome != CORRECT:
            first, last = _first_equal(outcomes, outcome), outcomes.size - 1
            while outcomes[last] != outcome:
                last -= 1
            note_extent(row, outcome, start + first, start + last)


@compiled
def _count_rules(row: Any, fits: Array, allowed: int) -> None:
    seen = np.uint8(0)
    for i in range(fits.size):
        seen |= fits[i]
    for rule in range(_RULE_COUNT):
        if seen >> rule & 1:
            earlier, fitting, excused = allowed & ((1 << rule) - 1), 0, 0
            for i in range(fits.size):
                fitting += fits[i] >> rule & 1
                excused += (fits[i] >> rule & 1) & (fits[i] & earlier == 0)
            row.fits[rule] += fitting
            row.excused[rule] += excused * (allowed >> rule & 1)


@compiled
def count_scores(
    rows: Array, cuts: Array, places: Array, starts: Array, worst: Array, worst_at: Array, scores: Any, allowed: int
) -> float:
    """Counts `scores[cuts[k]:cuts[k + 1]]` into `rows[places[k]]`, as the positions from `starts[k]` on.

    Returns the largest error's magnitude.
    """
    peak = 0.0
    for k in range(cuts.size - 1):
        row, start, begin, end = rows[places[k]], starts[k], cuts[k], cuts[k + 1]
        peak = max(peak, count_errors(row, worst, worst_at, start, scores.errors[begin:end]))
        misrounded = count_steps(row, start, scores.steps[begin:end])
        _count_outcomes(row, start, scores.outcomes[begin:end], end - begin - misrounded)
        _count_rules(row, scores.fits[begin:end], allowed)
        row.abs_max = max(row.abs_max, largest_magnitude(scores.absolute[begin:end]))
        row.rel_max = max(row.rel_max, largest_magnitude(scores.relative[begin:end]))
    return peak
