"""Compiled counting: from per-input errors to the figures of a bin.

Every loop here is a reduction that the compiler vectorises. NaN stands for an input that has no error in ULP. Among
equal errors the lowest position wins, whatever the order of counting.
"""

from typing import Any

import numpy as np

from accuracy._options import RULES
from accuracy._scoring.tables import (
    CORRECT,
    FIRST_BUCKET_OVER_1,
    HISTOGRAM_EDGES,
    MISROUNDED,
    MOST_STEPS_SUMMED,
    OUTCOMES,
    OVER_1_ULP,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    compiled,
    double_bits,
    double_from_bits,
    greater,
    inlined,
    lesser,
    plus,
    use_widest_vectors,
)

_STRIDE = 32
"""A search skips so many values at a time, which a few vector instructions can test."""
_SEARCHED = 128
"""The same for the errors that are among the worst, of which a tile seldom has two."""
_PATIENCE = 8
_OUTCOME_COUNT, _RULE_COUNT = len(OUTCOMES), len(RULES)
_ROUNDER, _LOW_WORD = 2.0**52, 0xFFFFFFFF
"""Float64 has a spacing of 1 from 2^52 on. Adding that rounds a small number to an integer in the lowest bits."""


@inlined
def whole_number(magnitude: float) -> Any:
    """The nearest integer. Unlike a conversion, this vectorises on every processor."""
    return double_bits(magnitude + _ROUNDER) & _LOW_WORD


@inlined
def small_float(whole: Any) -> Any:
    """The reverse, for an integer from 0 up to 2^52."""
    return double_from_bits(np.int64(whole) | double_bits(_ROUNDER)) - _ROUNDER


@inlined
def is_worth_a_try(misses: int) -> bool:
    """For a quick way that has failed so many times in a row. Its failures then cost little."""
    return misses < _PATIENCE or misses % _PATIENCE == 0


@inlined
def note_extent(row: Any, kind: int, first: int, last: int) -> None:
    row.first[kind] = first if row.first[kind] < 0 else min(row.first[kind], first)
    row.last[kind] = max(row.last[kind], last)


@inlined
def _first_equal(values: Array, wanted: Any) -> int:
    use_widest_vectors()
    found = values.size
    for i in range(values.size):
        found = min(found, i if values[i] == wanted else values.size)
    return found


@inlined
def extent_above(values: Array, threshold: Any) -> tuple[int, int]:
    """The first and the last place of a magnitude above the threshold. There must be one."""
    first, last = 0, values.size - 1
    while first + _STRIDE < last and not _any_above(values[first : first + _STRIDE], threshold):
        first += _STRIDE
    while last - _STRIDE > first and not _any_above(values[last + 1 - _STRIDE : last + 1], threshold):
        last -= _STRIDE
    while not abs(values[first]) > threshold:
        first += 1
    while not abs(values[last]) > threshold:
        last -= 1
    return first, last


@inlined
def _any_above(values: Array, threshold: Any) -> bool:
    count = 0
    for i in range(_STRIDE):
        count += abs(values[i]) > threshold
    return count > 0


@inlined
def largest_magnitude(values: Array) -> Any:
    use_widest_vectors()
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


@borrowing
def _offer_all(worst: Array, worst_at: Array, start: int, errors: Array) -> None:
    use_widest_vectors()
    # A growing error would enter the list at every input. But the last inputs alone fill it with errors of this size.
    least = np.inf if errors.size >= worst.size else 0.0
    for error in errors[-worst.size :]:
        least = min(least, abs(error) if error == error else 0.0)
    for begin in range(0, errors.size, _SEARCHED):
        part, wanted = errors[begin : begin + _SEARCHED], max(least, abs(worst[-1]))
        if wanted == abs(worst[-1]) and 0 <= worst_at[-1] < start + begin:  # An equal error loses to the earlier one.
            wanted = double_from_bits(double_bits(wanted) + 1)
        reached = 0
        for i in range(part.size):
            reached += abs(part[i]) >= wanted
        for i in range(part.size):
            if not reached:
                break
            if abs(part[i]) >= wanted:
                offer(worst, worst_at, part[i], start + begin + i)
                reached -= 1


@inlined
def note_range(row: Any, low: float, low_at: int, high: float, high_at: int) -> None:
    if low < row.low or (low == row.low and low_at < row.low_at):
        row.low, row.low_at = low, low_at
    if high > row.high or (high == row.high and high_at < row.high_at):
        row.high, row.high_at = high, high_at


@inlined
def note_sums(row: Any, total: float, signed: float, outward: float) -> None:
    row.ulp_sum += total
    row.signed_sum += signed
    row.outward_sum += outward


@borrowing
def count_errors(row: Any, worst: Array, worst_at: Array, start: int, errors: Array, results: Array) -> float:
    """Returns the largest magnitude, or -1 if no input has an error."""
    use_widest_vectors()
    low, high, total, signed, outward, scored, above_first, above_second = np.inf, -np.inf, 0.0, 0.0, 0.0, 0, 0, 0
    for i in range(errors.size):
        error, has_error = errors[i], errors[i] == errors[i]
        # With `has_error` for these conditions, LLVM would not vectorise the loop.
        low = lesser(low, error if error < np.inf else np.inf)
        high = greater(high, error if error > -np.inf else -np.inf)
        term = error if has_error else 0.0
        total, signed, scored = plus(total, abs(term)), plus(signed, term), scored + has_error
        outward = plus(outward, -term if results[i] < 0 else term)
        above_first += abs(error) > HISTOGRAM_EDGES[0]
        above_second += abs(error) > HISTOGRAM_EDGES[1]
    if not scored:
        return -1.0
    figures = (low, high, total, signed, outward)
    return note_errors(row, worst, worst_at, start, errors, figures, (scored, above_first, above_second))


@borrowing
def note_errors(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    errors: Array,
    figures: tuple[float, float, float, float, float],
    counts: tuple[int, int, int],
) -> float:
    """Returns the largest magnitude.

    `figures` are the lowest error, the highest, the sum of magnitudes, and the two sums of BIAS_SUMS. `counts` are the
    number of errors, and the numbers above the histogram's first and second edge.
    """
    use_widest_vectors()
    low, high, total = figures[0] + 0.0, figures[1] + 0.0, figures[2]
    peak = max(-low, high)
    if (low, start) < (row.low, row.low_at) or (-high, start) < (-row.high, row.high_at):
        note_range(row, low, start + _first_equal(errors, low), high, start + _first_equal(errors, high))
    note_sums(row, total, figures[3], figures[4])
    row.histogram[0] += counts[0] - counts[1]
    row.histogram[1] += counts[1] - counts[2]
    scored = counts[2]
    for bucket in range(2, len(HISTOGRAM_EDGES) + 1):
        edge, above = HISTOGRAM_EDGES[bucket] if bucket < len(HISTOGRAM_EDGES) else np.inf, 0
        if low > edge or high < -edge:
            above = scored
        elif peak > edge:
            count = 0.0  # A float is the quickest counter here.
            for i in range(errors.size):
                count = plus(count, 1.0 if abs(errors[i]) > edge else 0.0)
            above = int(count)
        row.histogram[bucket] += scored - above
        scored = above
    if peak > HISTOGRAM_EDGES[FIRST_BUCKET_OVER_1 - 1]:
        first, last = extent_above(errors, HISTOGRAM_EDGES[FIRST_BUCKET_OVER_1 - 1])
        note_extent(row, OVER_1_ULP, start + first, start + last)
    if worst_at[-1] < 0 or peak > abs(worst[-1]) or (peak == abs(worst[-1]) and start < worst_at[-1]):
        _offer_all(worst, worst_at, start, errors)
    return peak


@inlined
def note_steps(row: Any, count: int, total: int, most: int, most_at: int) -> None:
    row.outcomes[MISROUNDED] += count
    row.steps_sum += total
    if most > row.steps_max or (most == row.steps_max and most_at < row.steps_at):
        row.steps_max, row.steps_at = most, most_at


@borrowing
def count_steps(row: Any, start: int, steps: Array) -> int:
    """Counts the misrounded inputs, which are those with steps, and returns their number."""
    use_widest_vectors()
    total, most, count = 0, 0, 0
    for i in range(steps.size):
        total, most, count = total + min(steps[i], MOST_STEPS_SUMMED), max(most, steps[i]), count + (steps[i] != 0)
    if count:
        may_lead = most > row.steps_max or (most == row.steps_max and start < row.steps_at)
        note_steps(row, count, total, most, start + _first_equal(steps, most) if may_lead else row.steps_at)
        first, last = extent_above(steps, 0)
        note_extent(row, MISROUNDED, start + first, start + last)
    return count


@borrowing
def _count_outcomes(row: Any, start: int, outcomes: Array, left: int) -> None:
    differing = np.uint8(0)
    for i in range(outcomes.size):
        differing = np.uint8(differing | (outcomes[i] ^ outcomes[0]))
    if left == outcomes.size and not differing:
        row.outcomes[outcomes[0]] += left
        if outcomes[0] != CORRECT:
            note_extent(row, outcomes[0], start, start + left - 1)
        return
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


@borrowing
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


@inlined
def row_number(borders: Array, position: int) -> int:
    low, high = 0, borders.size - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if borders[middle] <= position else (low, middle)
    return low


@inlined
def row_of(rows: Array, borders: Array, position: int) -> Any:
    return rows[row_number(borders, position)]


@compiled
def runs_of(stretches: Array, borders: Array) -> Array:
    """Cuts stretches of positions where a row's bin ends. Row k has the positions from `borders[k]` up to the next.

    Each run is its row, its first position, and where it begins and ends among the inputs of all the stretches.
    """
    runs, count, begin = np.empty((len(stretches) + borders.size, 4), np.int64), 0, 0
    row = row_number(borders, stretches[0, 0])
    for k in range(len(stretches)):
        start, stop = stretches[k, 0], stretches[k, 1]
        while start < stop:
            while borders[row + 1] <= start:
                row += 1
            size = min(stop, borders[row + 1]) - start
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = row, start, begin, begin + size
            count, start, begin = count + 1, start + size, begin + size
    return runs[:count]


@inlined
def leave(left: Array, count: int, start: int, stop: int) -> int:
    """Adds a stretch to the first `count` of `left`, which it follows. Returns their new number."""
    if start == stop:
        return count
    if count and left[count - 1, 1] == start:
        left[count - 1, 1] = stop
        return count
    left[count, 0], left[count, 1] = start, stop
    return count + 1


@compiled
def count_scores(rows: Array, runs: Array, worst: Array, worst_at: Array, scores: Any, allowed: int) -> float:
    """Returns the largest error's magnitude."""
    use_widest_vectors()
    peak = 0.0
    for k in range(len(runs)):
        row, start, begin, end = rows[runs[k, 0]], runs[k, 1], runs[k, 2], runs[k, 3]
        errors = count_errors(row, worst, worst_at, start, scores.errors[begin:end], scores.values[begin:end])
        misrounded = 0
        if errors >= 0:
            peak, misrounded = max(peak, errors), count_steps(row, start, scores.steps[begin:end])
            row.abs_max = max(row.abs_max, largest_magnitude(scores.absolute[begin:end]))
            row.rel_max = max(row.rel_max, largest_magnitude(scores.relative[begin:end]))
        _count_outcomes(row, start, scores.outcomes[begin:end], end - begin - misrounded)
        _count_rules(row, scores.fits[begin:end], allowed)
    return peak
