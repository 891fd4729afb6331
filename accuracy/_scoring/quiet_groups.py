"""The fast path for a quiet group, whose errors are counted in float32. `ordinary` is its twin."""

from typing import Any

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled import decode_one, negated_by, power_of_two
from accuracy._scoring.classify import TIGHT
from accuracy._scoring.counting import note_sums
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Desk, Group, scale_of, scaling_of
from accuracy._scoring.quiet import FOLDS, SINGLE_ROUNDING, count_quietly, is_no_record, range_of, sums_of
from accuracy._scoring.tables import HALF_ULP, RESOLUTION
from accuracy._support.arrays import Array
from accuracy._support.jit import (
    borrowing,
    double_bits,
    double_from_bits,
    fma,
    greater,
    lesser,
    plus,
    use_widest_vectors,
)


@borrowing
def count_if_quiet(
    row: Any, worst: Array, start: int, group: Group, encoding: Encoding, ceiling: Ceiling, desk: Desk
) -> bool:
    """An output that is less than 1 ULP off is at most one step off, even across the end of a binade."""
    size, values, results = group.outputs.size, group.values, desk.results
    # From this size on, no such output is zero.
    least, largest = power_of_two(encoding.emin - encoding.fraction_bits), decode_one(encoding.max_bits, encoding)
    if size % FOLDS or not (least <= abs(values[0]) <= largest and least <= abs(values[-1]) <= largest):
        return False
    use_widest_vectors()
    least_binade, product = scaling_of(encoding)
    errors, rel_max = desk.singles[:size], row.rel_max * (1 - RESOLUTION)
    absolute, vagueness, bottom, top, beyond, outward = 0, 0, np.inf, 0.0, -np.inf, 0.0
    for i in range(size):
        value = values[i]
        scale, difference = scale_of(value, least_binade, product), results[i] - value
        errors[i] = error = difference * scale
        # The bits of magnitudes sort as they do, with NaN last.
        absolute = max(absolute, double_bits(abs(difference)))
        vagueness = max(vagueness, double_bits(abs(group.bounds[i] * scale)))
        bottom, top = lesser(bottom, abs(value)), greater(top, abs(value))
        beyond = greater(beyond, fma(-rel_max, abs(value), abs(difference)))
        outward = plus(outward, negated_by(error, double_bits(value)))
    if absolute > double_bits(row.abs_max) or vagueness > double_bits(TIGHT):  # A NaN spoils all the other figures.
        return False
    if bottom < least or top > largest or beyond > 0:
        return False
    low, high = range_of(errors)
    margin = 2 * SINGLE_ROUNDING * max(max(-low, high), SINGLE_ROUNDING) + 2 * double_from_bits(vagueness)
    if not is_no_record(row, worst, low, high, margin) or max(-low, high) + margin > ceiling.error:
        return False
    is_flushable = False
    for i in range(size):
        is_flushable |= group.is_flushable[i]
    if not count_quietly(row, start, errors, max(-low, high), margin, not (is_flushable or ceiling.only_correct)):
        return False
    for i in range(size if desk.keeps_steps and max(-low, high) > HALF_ULP else 0):
        desk.steps[i] = abs(errors[i]) > HALF_ULP
    total, signed = sums_of(errors)
    note_sums(row, total, signed, outward)
    return True
