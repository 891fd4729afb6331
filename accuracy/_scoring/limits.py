"""Holding the inputs that a fast path counts to the limits of a budget. The twin is in `observers/budgets.py`."""

from typing import Any

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import binade_of, decode, power_of_two
from accuracy._scoring.classify import TIGHT
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, greater, inlined, use_widest_vectors


@inlined
def _overlap(limit: Any, start: int, size: int) -> tuple[int, int]:
    """Where a limit applies among so many inputs from position `start` on."""
    return max(limit.start - start, 0), max(min(limit.stop - start, size), 0)


@inlined
def _absolute_allowed(limit: Any, size: float) -> Any:
    return greater(limit.max_abs, limit.atol + limit.rtol * size)


@inlined
def may_break(limits: Array, start: int, size: int, peak: float, ulp: float, least: float, misrounded: int) -> bool:
    """For a tile within one binade. `peak` is its largest error, and `least` its smallest result, both in ULP."""
    found = False
    for limit in limits:
        is_over = peak > limit.max_ulp and peak * ulp > _absolute_allowed(limit, least * ulp)
        found |= limit.start < start + size and start < limit.stop and (misrounded > 0 if limit.is_strict else is_over)
    return found


@borrowing
def leave_doubtful(limits: Array, start: int, errors: Array, steps: Array, estimates: Any, encoding: Encoding) -> int:
    """Withdraws the inputs whose error is too vague to tell its side of a limit, and returns their number."""
    use_widest_vectors()
    left = 0
    for limit in limits:
        begin, end = _overlap(limit, start, 0 if limit.is_strict else errors.size)
        max_ulp, max_abs, atol, rtol = limit.max_ulp, limit.max_abs, limit.atol, limit.rtol
        for i in range(np.uint64(begin), np.uint64(end)):
            value, error = estimates.values[i], abs(errors[i])
            scale = power_of_two(encoding.fraction_bits - binade_of(value, encoding))
            bound, allowed = estimates.bounds[i] * scale, greater(max_abs, atol + rtol * abs(value)) * scale
            is_near = abs(error - greater(max_ulp, allowed)) <= bound * (1 + rtol)
            is_left = is_near & (bound > TIGHT * (error if error > 1 else 1.0))
            errors[i], steps[i] = np.nan if is_left else errors[i], steps[i] | -np.int64(is_left)
            left += is_left
    return left


@inlined
def _grade_by_ulp(limit: Any, errors: Array, steps: Array, grades: Array) -> None:
    is_strict, max_ulp = limit.is_strict, limit.max_ulp
    for i in range(errors.size):
        grades[i] = abs(errors[i]) if (steps[i] > 0 if is_strict else abs(errors[i]) > max_ulp) else -1.0


@inlined
def _grade(limit: Any, errors: Array, steps: Array, values: Array, encoding: Encoding, grades: Array) -> None:
    max_ulp, max_abs, atol, rtol = limit.max_ulp, limit.max_abs, limit.atol, limit.rtol
    least = power_of_two(encoding.emin - encoding.fraction_bits - 1) if rtol else -1.0
    for i in range(errors.size):
        size, error = abs(values[i]), abs(errors[i])
        absolute, allowed = error * power_of_two(binade_of(size, encoding) - encoding.fraction_bits), atol + rtol * size
        is_over = (error > max_ulp) & (absolute > greater(max_abs, allowed)) & ((size > least) | (steps[i] != 0))
        grades[i] = (absolute / allowed if atol + rtol else error) if is_over else -1.0


@compiled
def count_broken(limits: Array, start: int, errors: Array, steps: Array, values: Array, encoding: Encoding) -> None:
    """An input that is not counted has NaN for its error, and no steps."""
    use_widest_vectors()
    room = np.empty(errors.size)
    for limit in limits:
        begin, end = _overlap(limit, start, errors.size)
        part, grades, count, worst = slice(begin, end), room[begin:end], 0, -1.0
        if limit.max_abs or limit.atol or limit.rtol:
            _grade(limit, errors[part], steps[part], values[part], encoding, grades)
        else:
            _grade_by_ulp(limit, errors[part], steps[part], grades)
        for i in range(grades.size):
            count, worst = count + (grades[i] >= 0), greater(worst, grades[i])
        limit.broken += count
        if worst > limit.worst or (worst == limit.worst and start < limit.worst_at):
            first = grades.size
            for i in range(grades.size):
                first = min(first, i if grades[i] == worst else grades.size)
            limit.worst, limit.worst_at = worst, start + begin + first


@compiled
def count_broken_in_tile(
    limits: Array, start: int, errors: Array, steps: Array, outputs: Array, ulp: float, encoding: Encoding
) -> None:
    """A tile keeps no results, but they follow from its outputs and its one ULP."""
    use_widest_vectors()
    values = decode(outputs, encoding)
    for i in range(values.size):
        values[i] -= errors[i] * ulp
    count_broken(limits, start, errors, steps, values, encoding)
