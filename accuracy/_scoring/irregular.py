"""Scoring outputs of an irregular format. It follows `classify`, but compares values where that compares patterns."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from accuracy._formats import Format
from accuracy._formats.exact import TINY
from accuracy._formats.grid import Grid, decode_on, grid_of, place_of, rank_on, round_on
from accuracy._formats.integers import BOOLEAN
from accuracy._graph.exact.result import BOUNDARY_BITS
from accuracy._graph.exact.split import is_short
from accuracy._references.formulas import Formula
from accuracy._references.reference import Reference
from accuracy._references.sides import settled_beside
from accuracy._scoring.classify import (
    MOST_BESIDE_AN_EDGE,
    TIGHT,
    Scores,
    decoded,
    estimate,
    is_beside_an_edge,
    is_resolved,
    near_an_edge,
)
from accuracy._scoring.setup import Setup
from accuracy._scoring.tables import (
    CORRECT,
    FLUSH_OUTPUTS,
    HALF_ULP,
    MISROUNDED,
    NO_RESULT,
    SATURATE,
    UNDECIDED,
    WRONG_INF,
    WRONG_NAN,
    WRONG_ZERO_SIGN,
    ZERO_SIGN,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, double_bits, inlined

_ROUNDING_SLACK = 2.0**-51
"""A bound is widened by this share of its value, or float64 would lose a small one in value + bound."""
_PROMISED = 2.0**-44
"""Even with a bound of 0, an estimate may be off by up to half this share of its value."""


class _Rules(NamedTuple):
    """What decides an outcome, beside the grid."""

    smallest_normal: float
    accepts_any_for_nan: bool
    is_boolean: bool
    forgives_underflow: bool
    """Whether a result that underflows with an unknown sign may count as having either."""
    has_signed_zeros: bool


def _rules_of(format: Format, reference: Reference) -> _Rules:
    is_boolean, values = format == BOOLEAN, format.values
    return _Rules(
        smallest_normal=format.smallest_normal,
        accepts_any_for_nan=not (values.has_nan or is_boolean),
        is_boolean=is_boolean,
        forgives_underflow=values.is_signed or not (values.has_nan or is_boolean),
        has_signed_zeros=reference.has_signed_zeros,
    )


@inlined
def _is_same(a: float, b: float) -> bool:
    return bool((double_bits(a) == double_bits(b)) | ((a != a) & (b != b)))


@compiled
def _classify(outputs: Array, values: Array, bounds: Array, grid: Grid, rules: _Rules) -> Scores:
    size = outputs.size
    outcomes, fits, steps = np.zeros(size, np.uint8), np.zeros(size, np.uint8), np.zeros(size, np.int64)
    errors, absolute, relative = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        y, value = decode_on(outputs[i], grid), values[i]
        if value == 0 and (bounds[i] == TINY or (y == 0 and (bounds[i] > 0 or not rules.has_signed_zeros))):
            value = math.copysign(TINY if 0 < abs(y) <= grid.spacings[0] else 0.0, y)
        right, is_held = round_on(value, grid)
        has_error = (abs(y) < np.inf) & (abs(right) < np.inf)
        if _is_same(y, right) or (value != value and rules.accepts_any_for_nan):
            has_error &= rules.is_boolean or not is_held
        else:
            if y != y or right != right:
                outcomes[i] = WRONG_NAN
            elif not has_error:
                outcomes[i] = WRONG_INF
            elif y == right:
                outcomes[i], fits[i] = WRONG_ZERO_SIGN, ZERO_SIGN
            else:
                outcomes[i], steps[i] = MISROUNDED, abs(rank_on(y, grid) - rank_on(right, grid))
                fits[i] = FLUSH_OUTPUTS * (y == 0 and abs(right) < rules.smallest_normal)
            if not abs(right) < np.inf and y == min(max(value if value == value else 0.0, grid.lowest), grid.largest):
                fits[i] = SATURATE
        # The distance from a result outside the range says nothing about the kernel, so the nearer end stands for it.
        origin = right if is_held or rules.is_boolean else value
        difference, scale = y - origin if has_error else np.nan, grid.scales[place_of(origin, grid)]
        errors[i] = difference * scale
        absolute[i] = difference if is_resolved(difference, origin) else 0.0
        relative[i] = absolute[i] / origin if abs(origin) * scale > HALF_ULP else np.nan
    return Scores(values, bounds, outcomes, fits, steps, errors, absolute, relative)


@inlined
def _is_open(value: float, bound: float, grid: Grid, rules: _Rules) -> bool:
    """Whether the numbers within the bound do not all round alike."""
    if not (bound > 0 and abs(value) < np.inf) or (value == 0 and bound == TINY and rules.forgives_underflow):
        return False
    reach = bound + abs(value) * _ROUNDING_SLACK
    is_alike = _is_same(round_on(value - reach, grid)[0], round_on(value + reach, grid)[0])
    return not is_alike or bound == np.inf or (rules.is_boolean and reach >= abs(value))


@compiled
def _doubtful(scores: Scores, grid: Grid, rules: _Rules, counts_vague: bool) -> Array:
    """The inputs whose outcome is open, and if asked those whose error is vague.

    An estimate has far more digits than these formats, so few are vague, and all of those are taken.
    """
    chosen = np.zeros(scores.values.size, np.bool_)
    for i in range(chosen.size):
        value, bound = scores.values[i], scores.bounds[i]
        if not bound > 0:
            continue
        chosen[i] = _is_open(value, bound, grid, rules)
        if counts_vague and value != 0 and grid.lowest - grid.largest <= value <= 2 * grid.largest:
            scale = grid.scales[place_of(value, grid)]
            # A result that may be a value of the format may also be a power of two, where the ULP changes.
            may_be_exact = abs(value * scale - np.rint(value * scale)) <= bound * scale
            chosen[i] |= bound * scale > TIGHT or (may_be_exact and scores.outcomes[i] != CORRECT)
    return np.flatnonzero(chosen)


@compiled
def _beside_an_edge(scores: Scores, grid: Grid) -> Array:
    """Its twin is `near_an_edge`."""
    chosen = np.zeros(scores.values.size, np.bool_)
    for i in range(chosen.size):
        if scores.bounds[i] > 0:
            bound = scores.bounds[i] * grid.scales[place_of(scores.values[i], grid)]
            chosen[i] = is_beside_an_edge(abs(scores.errors[i]), bound)
    return np.flatnonzero(chosen)


def _beside_long_boundaries(values: Array, format: Format) -> Array:
    """The inputs whose result may be a value or a tie of int32 that is too long for a bound of 0 to tell its side."""
    if format.precision < BOUNDARY_BITS:
        return np.zeros(0, np.intp)
    sizes = np.abs(values)
    large = np.flatnonzero((sizes > 2.0 ** (BOUNDARY_BITS - 1)) & (sizes <= format.largest + 2))
    boundaries = np.rint(2 * sizes[large]) / 2
    is_near: Array = np.abs(sizes[large] - boundaries) <= sizes[large] * _PROMISED
    return np.asarray(large[is_near & ~is_short(boundaries)])


def _settled(reference: Reference, columns: Sequence[Array], format: Format) -> tuple[Array, Array]:
    values, bounds = reference.settle_all(columns, format)
    if isinstance(reference, Formula) and (rows := _beside_long_boundaries(values, format)).size:
        boundaries = np.rint(2 * values[rows]) / 2
        values[rows], bounds[rows] = settled_beside(reference, [column[rows] for column in columns], boundaries)
    return values, bounds


def score(
    reference: Reference, setup: Setup, operands: Sequence[Array], outputs: Array, missing: Array | None
) -> tuple[Scores, Array]:
    """The scores, before any rule excuses them, and the inputs that went to the arbiter."""
    out_format = setup.formats.out
    grid, rules = grid_of(out_format), _rules_of(out_format, reference)
    columns = decoded(setup.formats.operands, operands)
    values, bounds = estimate(reference, columns)
    scores = _classify(outputs, values, bounds, grid, rules)
    doubtful = _doubtful(scores, grid, rules, True)
    if (long := _beside_long_boundaries(values, out_format)).size:
        doubtful = np.union1d(doubtful, long)
    if setup.no_fast_paths:
        doubtful = np.union1d(doubtful, near_an_edge(scores, out_format))
    elif 0 < (beside := _beside_an_edge(scores, grid)).size <= MOST_BESIDE_AN_EDGE:
        doubtful = np.union1d(doubtful, beside)
    if doubtful.size:
        values, bounds = _settled(reference, [column[doubtful] for column in columns], out_format)
        settled = _classify(outputs[doubtful], values, bounds, grid, rules)
        settled.withdraw(undecided := _doubtful(settled, grid, rules, False), UNDECIDED)
        settled.fits[undecided] = 0
        for whole, part in zip(scores, settled, strict=True):
            whole[doubtful] = part
    if missing is not None:
        scores.withdraw(missing, NO_RESULT)
        scores.fits[missing] = 0
    return scores, doubtful
