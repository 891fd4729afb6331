"""The fast path for a whole group of ordinary results, which are rounded to nearest. `classify` is its twin.

`plain` decides about each input. This asks the same questions once for the group, which takes a third of the work.
"""

from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import decode_one, power_of_two
from accuracy._scoring.classify import LOOSE, TIGHT
from accuracy._scoring.counting import count_steps, note_errors, whole_number
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.tables import CORRECT, HALF_ULP, HISTOGRAM_EDGES, TOLERANCE
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    compiled,
    double_bits,
    double_from_bits,
    fma,
    greater,
    inlined,
    lesser,
    plus,
    use_widest_vectors,
)

_EXPONENT_FIELD = 0x7FF << 52


class Group(NamedTuple):
    """One entry for each input."""

    outputs: Array
    values: Array
    bounds: Array
    is_flushable: Array
    """Whether an operand is subnormal."""


@borrowing
def count_if_special(row: Any, group: Group, results: Array, encoding: Encoding) -> bool:
    """Counts the group if each of its `results`, the decoded outputs, is a correct NaN or infinity."""
    if abs(results[0]) < np.inf or abs(results[-1]) < np.inf:
        return False
    use_widest_vectors()
    overflow, special = (
        2 * decode_one(encoding.max_bits >> encoding.fraction_bits << encoding.fraction_bits, encoding),
        0,
    )
    for i in range(results.size):
        y, value = results[i], group.values[i]
        overflows = (abs(y) == np.inf) & (y * value > 0) & (not abs(value) - group.bounds[i] < overflow)
        special += overflows | (y != y) & (value != value)
    row.outcomes[CORRECT] += special if special == results.size else 0
    return special == results.size


@inlined
def _binade_floor(value: float) -> Any:
    """The power of two at which its binade starts. It is never NaN."""
    return double_from_bits(double_bits(value) & _EXPONENT_FIELD)


@compiled
def count_if_ordinary(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    group: Group,
    results: Array,
    encoding: Encoding,
    ceiling: Ceiling,
    errors: Array,
    steps: Array,
) -> bool:
    """Counts the group, and fills `errors`, if all its results are finite and no outcome or bucket is open."""
    largest = decode_one(encoding.max_bits, encoding)
    if not (abs(group.values[0]) <= largest and abs(group.values[-1]) <= largest):
        return False
    use_widest_vectors()
    lowest = power_of_two(encoding.fraction_bits)
    # The bits of two powers of two add up to those of their product, plus those of 1.
    least_binade, product = power_of_two(encoding.emin), double_bits(lowest) + double_bits(1.0)
    # Each loop is short, since a long one runs out of vector registers.
    exacts, outputs = np.empty(errors.size), np.empty(errors.size)
    strays, signs, vagueness, clearance = 0, 0, 0.0, np.inf
    for i in range(errors.size):
        y, value = results[i], group.values[i]
        scale = double_from_bits(product - double_bits(greater(_binade_floor(value), least_binade)))
        exact, bound = value * scale, group.bounds[i] * scale
        exacts[i], outputs[i] = exact, y * scale
        strays += ~((abs(value) <= largest) & (abs(y) <= largest) & (bound <= LOOSE))
        signs |= double_bits(y) ^ double_bits(value)
        # Every tie, every end of a binade and nearly every edge of the histogram lies at a whole number of quarters.
        from_quarter = abs(fma(np.rint(4 * exact), -0.25, exact))
        clearance, vagueness = (
            lesser(clearance, from_quarter - (bound if bound > 0 else -1.0)),
            greater(vagueness, bound),
        )
    if strays or signs < 0:  # The float figures mean nothing if there was a NaN.
        return False
    low, high, total, signed, outward, above_quarter, above_half = np.inf, -np.inf, 0.0, 0.0, 0.0, 0, 0
    for i in range(errors.size):
        errors[i] = error = outputs[i] - exacts[i]
        low, high = lesser(low, error), greater(high, error)
        total, signed = plus(total, abs(error)), plus(signed, error)
        outward = plus(outward, -error if double_bits(exacts[i]) < 0 else error)
        above_quarter += abs(error) > HISTOGRAM_EDGES[0]
        above_half += abs(error) > HALF_ULP
    peak, misrounded = max(-low, high), 0
    for i in range(errors.size if peak >= HALF_ULP else 0):
        output = outputs[i]
        distance = abs(output - np.rint(exacts[i]))
        steps[i] = whole_number(distance)
        # The distance counts steps only if the output lies in the result's binade.
        is_inside = (lowest <= abs(output)) & (abs(output) <= 2 * lowest)
        misrounded, strays = misrounded + (distance != 0), strays + ((distance != 0) & ~is_inside)
    if strays:
        return False
    if peak > ceiling.error or clearance <= (TOLERANCE if peak + vagueness >= 1 else 0.0):
        return False
    if vagueness > TIGHT and peak + vagueness >= abs(worst[0]):
        return False
    is_flushable = False
    for i in range(errors.size if misrounded else 0):
        is_flushable |= group.is_flushable[i]
    if is_flushable or (misrounded and ceiling.only_correct):
        return False
    figures = (low, high, total, signed, outward)
    note_errors(row, worst, worst_at, start, errors, figures, (errors.size, above_quarter, above_half))
    row.outcomes[CORRECT] += errors.size - (count_steps(row, start, steps) if misrounded else 0)
    return True
