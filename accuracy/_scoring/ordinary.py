"""The fast path for a whole group of ordinary results, which are rounded to nearest. `classify` is its twin.

`each` decides input by input. This asks the same questions once for the group, which takes a third of the work.
"""

from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import decode_one, negated_by, power_of_two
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


class Desk(NamedTuple):
    """Arrays for the work on a group, which all groups of a call share."""

    results: Array
    """The decoded outputs."""
    errors: Array
    exacts: Array
    """It serves each way as it needs: for the results in ULP, or their distances from the outputs."""
    steps: Array
    is_suspect: Array
    """It has one entry more."""
    singles: Array
    """The errors in float32."""
    misses: Array
    """Its one entry is 0 after a quiet group, and counts the others that were tried since."""
    keeps_steps: bool
    """If so, `steps` tells which inputs were counted as misrounded, after each group that had any."""


@compiled
def new_desk(size: int, keeps_steps: bool) -> Desk:
    steps, is_suspect, singles = np.empty(size, np.int64), np.empty(size + 1, np.bool_), np.empty(size, np.float32)
    misses = np.ones(1, np.int64)
    return Desk(np.empty(size), np.empty(size), np.empty(size), steps, is_suspect, singles, misses, keeps_steps)


@inlined
def overflow_of(encoding: Encoding) -> Any:
    """The end of the highest binade."""
    return 2 * decode_one(encoding.max_bits >> encoding.fraction_bits << encoding.fraction_bits, encoding)


@inlined
def overflows_rightly(y: float, value: float, bound: float, overflow: float) -> Any:
    """Whether the output is the infinity to which the result rounds by default."""
    return (abs(y) == np.inf) & (y * value > 0) & (not abs(value) - bound < overflow)


@borrowing
def count_if_special(row: Any, group: Group, results: Array, encoding: Encoding) -> bool:
    """Counts the group if each of its `results`, the decoded outputs, is a correct NaN or infinity."""
    if abs(results[0]) < np.inf or abs(results[-1]) < np.inf:
        return False
    use_widest_vectors()
    overflow, special = overflow_of(encoding), 0
    for i in range(results.size):
        y, value = results[i], group.values[i]
        special += overflows_rightly(y, value, group.bounds[i], overflow) | (y != y) & (value != value)
    row.outcomes[CORRECT] += special if special == results.size else 0
    return special == results.size


@inlined
def scaling_of(encoding: Encoding) -> tuple[float, Any]:
    """The start of the lowest binade, and the bits of any binade's start plus those of its scale."""
    # The bits of two powers of two add up to those of their product, plus those of 1.
    return power_of_two(encoding.emin), double_bits(power_of_two(encoding.fraction_bits)) + double_bits(1.0)


@inlined
def scale_of(value: float, least_binade: float, product: Any) -> Any:
    """One over the value's ULP. The other two are from `scaling_of`."""
    binade = double_from_bits(double_bits(value) & _EXPONENT_FIELD)  # This is never NaN.
    return double_from_bits(product - double_bits(greater(binade, least_binade)))


@borrowing
def count_if_ordinary(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    group: Group,
    encoding: Encoding,
    ceiling: Ceiling,
    desk: Desk,
) -> bool:
    """Counts the group, and fills the desk's errors, if all its results are finite and no outcome or bucket is open."""
    largest = decode_one(encoding.max_bits, encoding)
    if not (abs(group.values[0]) <= largest and abs(group.values[-1]) <= largest):
        return False
    use_widest_vectors()
    lowest = power_of_two(encoding.fraction_bits)
    least_binade, product = scaling_of(encoding)
    # Each loop is short, since a long one runs out of vector registers.
    size = group.outputs.size
    results, errors, exacts, steps = desk.results, desk.errors[:size], desk.exacts, desk.steps[:size]
    top, signs, vagueness, clearance = 0, 0, 0, np.inf
    for i in range(size):
        y, value = results[i], group.values[i]
        scale = scale_of(value, least_binade, product)
        exact, bound = value * scale, group.bounds[i] * scale
        exacts[i], errors[i] = exact, fma(y, scale, -exact)
        # The bits of magnitudes sort as they do, with NaN last.
        top = max(top, max(double_bits(abs(value)), double_bits(abs(y))))
        signs, vagueness = signs | double_bits(y) ^ double_bits(value), max(vagueness, double_bits(abs(bound)))
        # Every tie, every end of a binade and nearly every edge of the histogram lies at a whole number of quarters.
        from_quarter = abs(fma(np.rint(4 * exact), -0.25, exact))
        clearance = lesser(clearance, from_quarter - (bound if bound > 0 else -1.0))
    if top > double_bits(largest) or vagueness > double_bits(LOOSE) or signs < 0:  # A NaN spoils the clearance.
        return False
    low, high, total, signed, outward, above_quarter, above_half = np.inf, -np.inf, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(size):
        error = errors[i]
        low, high = lesser(low, error), greater(high, error)
        total, signed = plus(total, abs(error)), plus(signed, error)
        outward = plus(outward, negated_by(error, double_bits(exacts[i])))
        above_quarter = plus(above_quarter, 1.0 if abs(error) > HISTOGRAM_EDGES[0] else 0.0)
        above_half = plus(above_half, 1.0 if abs(error) > HALF_ULP else 0.0)
    peak, misrounded, astray = max(-low, high), 0.0, 0.0
    for i in range(size if peak >= HALF_ULP else 0):
        output = abs(results[i]) * scale_of(group.values[i], least_binade, product)
        distance = abs(output - np.rint(abs(exacts[i])))
        steps[i] = whole_number(distance)
        # The distance counts steps only if the output lies in the result's binade.
        outside = abs(output - 1.5 * lowest) - lowest / 2
        misrounded, astray = greater(misrounded, distance), greater(astray, lesser(distance, outside))
    if astray:
        return False
    bound = double_from_bits(vagueness)
    if peak > ceiling.error or clearance <= (TOLERANCE if peak + bound >= 1 else 0.0):
        return False
    if bound > TIGHT and peak + bound >= abs(worst[0]):
        return False
    is_flushable = False
    for i in range(size if misrounded else 0):
        is_flushable |= group.is_flushable[i]
    if is_flushable or (misrounded and ceiling.only_correct):
        return False
    figures = (low, high, total, signed, outward)
    note_errors(row, worst, worst_at, start, errors, figures, (size, int(above_quarter), int(above_half)))
    row.outcomes[CORRECT] += size - (count_steps(row, start, steps) if misrounded else 0)
    return True
