"""Scoring outputs one by one against bounded estimates, and asking the arbiter where a bound leaves doubt."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import Encoding, Format, grid
from accuracy._formats.compiled import binade_of, decode, decode_one, power_of_two
from accuracy._formats.compiled_rounding import Rounder, encode_rounded, unusual_rounder
from accuracy._formats.exact import TINY
from accuracy._graph.exact.estimating import is_unsigned_zero
from accuracy._references.reference import Reference
from accuracy._scoring.setup import Setup
from accuracy._scoring.tables import (
    CORRECT,
    FLUSH_OUTPUTS,
    HALF_ULP,
    HISTOGRAM_EDGES,
    MISROUNDED,
    NEGLIGIBLE,
    NO_RESULT,
    RESOLUTION,
    SATURATE,
    TOLERANCE,
    UNDECIDED,
    WRONG_INF,
    WRONG_NAN,
    WRONG_ZERO_SIGN,
    ZERO_SIGN,
)
from accuracy._support.arrays import Array, for_loops
from accuracy._support.jit import compiled, double_bits, double_from_bits, inlined, use_widest_vectors

TIGHT = 2.0**-21
"""A bound of so many ULP, or so large a share of an error above 1, keeps the error good to TOLERANCE."""
LOOSE = 2.0**-7
"""An estimate with a bound of more ULP than this is always settled, which keeps the mean error good to it."""
MOST_BESIDE_AN_EDGE = 64
"""More such errors in one batch are a whole stretch, which would take the arbiter minutes."""


class Scores(NamedTuple):
    """One entry per input. The three errors are NaN, and steps 0, where the input has no error in ULP."""

    values: Array
    bounds: Array
    outcomes: Array
    fits: Array
    """The rules that would excuse the input, as flags."""
    steps: Array
    errors: Array
    absolute: Array
    relative: Array

    def withdraw(self, where: Array, outcome: int) -> None:
        self.outcomes[where], self.steps[where] = outcome, 0
        self.errors[where] = self.absolute[where] = self.relative[where] = np.nan


@inlined
def _magnitude(bits: Any, encoding: Encoding) -> Any:
    """The number of values from zero up to a canonical pattern. NaN comes last, wherever the format keeps it."""
    return encoding.top_bits + 1 if bits == encoding.nan_bits else bits & (encoding.sign_bit - 1)


@inlined
def is_resolved(difference: float, value: float) -> bool:
    """Whether a difference from an estimate is more than the estimate's way of saying "just beside"."""
    return not abs(difference) <= abs(value) * RESOLUTION + NEGLIGIBLE


@inlined
def is_beside_an_edge(error: float, bound: float) -> Any:
    """Whether the bound leaves the bucket open, for an error of this magnitude. Its twin is `near_an_edge`."""
    is_beside = False
    for k in range(len(HISTOGRAM_EDGES)):
        is_beside |= abs(error - HISTOGRAM_EDGES[k]) <= bound
    return is_beside & (bound > 0)


@compiled
def _classify(
    outputs: Array, values: Array, bounds: Array, encoding: Encoding, rounder: Rounder | None, signed_zeros: bool
) -> Scores:
    """`outputs` are uint32, with one NaN."""
    use_widest_vectors()
    sign_bit, fraction_bits = encoding.sign_bit, encoding.fraction_bits
    max_bits, top_bits, size = encoding.max_bits, encoding.top_bits, outputs.size
    outcomes, fits, steps = np.empty(size, np.uint8), np.empty(size, np.uint8), np.empty(size, np.int64)
    errors, absolute, relative = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        y, value = np.int64(outputs[i]), values[i]
        y_size = _magnitude(y, encoding)
        if rounder is not None:  # An underflow of unknown sign may round to the smallest subnormal of either sign.
            is_either = (value == 0) & (bounds[i] == TINY) & (y_size == 1)
            value = (-TINY if y & sign_bit else TINY) if is_either else value
        right, is_held = encode_rounded(value, encoding, rounder)
        right_size = _magnitude(right, encoding)
        finite = (y_size <= max_bits) & (right_size <= max_bits)
        has_relative = right_size != 0
        if rounder is not None:
            # The distance from an overflow says nothing about the kernel, so the largest finite value stands for it.
            value = math.copysign(rounder.largest, value) if is_held else value
            finite &= not (is_held & (y == right))
            has_relative = abs(value) > power_of_two(encoding.emin - fraction_bits - 1)
        zeros = (y_size | right_size) == 0
        outcome = WRONG_ZERO_SIGN if zeros else MISROUNDED if finite else WRONG_INF
        outcome = WRONG_NAN if (y_size > top_bits) | (right_size > top_bits) else outcome
        outcome = CORRECT if (y == right) | (zeros & (value == 0) & ((bounds[i] > 0) | (not signed_zeros))) else outcome
        outcomes[i] = outcome
        distance = abs(y_size - right_size) if (y ^ right) & sign_bit == 0 else y_size + right_size
        steps[i] = distance if finite else 0
        difference = decode_one(y, encoding) - value if finite else np.nan
        errors[i] = difference * power_of_two(fraction_bits - binade_of(value, encoding))
        resolved = difference if is_resolved(difference, value) else 0.0
        absolute[i] = resolved
        relative[i] = resolved / value if has_relative else np.nan
        flushed = (y_size == 0) & (right_size > 0) & (right_size < 1 << fraction_bits)
        overflows = (right_size > max_bits) & (value == value)
        clamped = overflows & (y == max_bits | (sign_bit if value < 0 else 0))
        saturated = clamped | ((value != value) & (y_size == 0))
        fits[i] = flushed * FLUSH_OUTPUTS | saturated * SATURATE | (outcome == WRONG_ZERO_SIGN) * ZERO_SIGN
    return Scores(values, bounds, outcomes, fits, steps, errors, absolute, relative)


@compiled
def _doubtful(scores: Scores, encoding: Encoding, rounder: Rounder | None, peak: float, exact_cases: bool) -> Array:
    """The inputs whose outcome is open, or whose error is vague where it matters: near an edge or near the top."""
    use_widest_vectors()
    fraction_bits = encoding.fraction_bits
    values, bounds, errors, outcomes = scores.values, scores.bounds, scores.errors, scores.outcomes
    inexact = 0
    for i in range(bounds.size):
        inexact += bounds[i] > 0
    if not inexact:
        return np.empty(0, np.int64)
    lowest, overflow = power_of_two(fraction_bits), power_of_two(fraction_bits + 1)
    vagueness, is_beside = np.empty(values.size), np.empty(values.size, np.bool_)
    top, seen, beside = double_bits(peak), False, 0
    for i in range(values.size):
        scale = power_of_two(fraction_bits - binade_of(values[i], encoding))
        scaled, bound, error = abs(values[i]) * scale, bounds[i] * scale, abs(errors[i])
        off_value = abs(scaled - np.rint(scaled))
        near_power = (abs(scaled - lowest) <= bound) | (abs(scaled - overflow) <= bound)
        is_open = (HALF_ULP - off_value <= bound) | (bound >= scaled) | (bound > LOOSE)
        is_open |= (outcomes[i] == MISROUNDED) & near_power
        is_open |= (outcomes[i] != CORRECT) & exact_cases & (off_value <= bound)
        if rounder is not None:
            is_open |= rounder.is_directed & (off_value <= bound)
        vague = bound > TIGHT * (error if error > 1 else 1.0)
        is_open |= abs(error - (1 + TOLERANCE)) <= bound
        is_unsigned = (values[i] == 0) & (bounds[i] == TINY)
        in_range = (bound > 0) & (scaled - bound < overflow) & (not is_unsigned)
        is_beside[i] = in_range & is_beside_an_edge(error, bound)
        vagueness[i] = np.inf if is_open & in_range else bound if vague & in_range else 0.0
        seen |= (is_open | vague) & in_range
        beside += is_beside[i]
        top = max(top, double_bits(error - bound if error > bound else 0.0))
    if not (seen or beside):
        return np.empty(0, np.int64)
    chosen = np.empty(values.size, np.bool_)
    for i in range(values.size):
        near_top = (vagueness[i] > 0) & (abs(errors[i]) + vagueness[i] >= double_from_bits(top))
        chosen[i] = near_top | (vagueness[i] == np.inf) | is_beside[i] & (beside <= MOST_BESIDE_AN_EDGE)
    return np.flatnonzero(chosen)


def near_an_edge(scores: Scores, out_format: Format) -> Array:
    """The inputs whose bound leaves their bucket of the histogram open."""
    with np.errstate(invalid="ignore"):
        distances = np.abs(np.abs(scores.errors)[:, None] - HISTOGRAM_EDGES).min(axis=1)
        return np.flatnonzero((scores.bounds > 0) & (distances <= scores.bounds / out_format.ulp(scores.values)))


def values_of(bits: Array, format: Format) -> Array:
    """`format.decode`, by a compiled loop where there is one."""
    if not format.is_regular:
        return grid.decode(bits, grid.grid_of(format))
    if format.is_wide:  # Arithmetic on a signalling NaN would raise NumPy's warnings.
        return np.where(np.isnan(values := bits.view(np.float64)), np.nan, values)
    return decode(bits, format.encoding)


def decoded(formats: Sequence[Format], columns: Sequence[Array]) -> list[Array]:
    """The float64 values of each operand."""
    return [values_of(column, format) for format, column in zip(formats, columns, strict=True)]


def estimate(reference: Reference, columns: Sequence[Array]) -> list[Array]:
    """Values and bounds in the one form that the loops are compiled for."""
    return list(map(for_loops, reference.estimate(*columns)))


def _settle_beside_1_ulp(
    reference: Reference, columns: Sequence[Array], outputs: Array, scores: Scores, out_format: Format
) -> None:
    """A settled value decides the rounding, but may leave it open whether an error counts as over 1 ULP."""
    near = np.flatnonzero(np.abs(np.abs(scores.errors) - (1 + TOLERANCE)) <= TIGHT)
    for row in near.tolist() if near.size <= MOST_BESIDE_AN_EDGE else ():
        exact = reference.settle([float(column[row]) for column in columns], out_format)
        error = exact.error_of(float(out_format.decode(outputs[row])), out_format)
        if abs(error - scores.errors[row]) <= TIGHT:  # Otherwise it is measured from the end of the format.
            scores.errors[row] = error


def score(
    reference: Reference,
    setup: Setup,
    operands: Sequence[Array],
    outputs: Array,
    missing: Array | None,
    peak: float,
) -> tuple[Scores, Array]:
    """The scores, before any rule excuses them, and the inputs that went to the arbiter.

    `peak` is the largest error so far. The properties also need to know whether a missed result is exact.
    """
    formats, exact_cases = setup.formats, setup.properties
    out_format = formats.out
    encoding, rounder = out_format.encoding, unusual_rounder(out_format)
    columns = decoded(formats.operands, operands)
    values, bounds = estimate(reference, columns)
    scores = _classify(outputs, values, bounds, encoding, rounder, reference.has_signed_zeros)
    if missing is not None:
        scores.withdraw(missing, NO_RESULT)
    doubtful = _doubtful(scores, encoding, rounder, peak, exact_cases)
    needed = _doubtful(scores, encoding, rounder, peak, False) if exact_cases and doubtful.size else doubtful
    if setup.no_fast_paths:  # Without regions, the errors of whole binades can seem to lie on an edge.
        near = near_an_edge(scores, out_format)
        doubtful, needed = np.union1d(doubtful, near), np.union1d(needed, near)
    if doubtful.size:
        only_if_exact = ~np.isin(doubtful, needed) if exact_cases else None
        values, bounds = reference.settle_all([column[doubtful] for column in columns], out_format, only_if_exact)
        settled = _classify(outputs[doubtful], values, bounds, encoding, rounder, reference.has_signed_zeros)
        if bounds.any():
            is_open = (bounds > 0) & (out_format.encode(values - bounds) != out_format.encode(values + bounds))
            settled.withdraw(is_open & ~is_unsigned_zero(values, bounds), UNDECIDED)
            settled.withdraw(np.isinf(bounds), UNDECIDED)
        _settle_beside_1_ulp(
            reference, [column[doubtful] for column in columns], outputs[doubtful], settled, out_format
        )
        for whole, part in zip(scores, settled, strict=True):
            whole[doubtful] = part
        scores.fits[scores.outcomes == UNDECIDED] = 0
    if missing is not None:
        scores.withdraw(missing, NO_RESULT)
        scores.fits[missing] = 0
    return scores, doubtful
