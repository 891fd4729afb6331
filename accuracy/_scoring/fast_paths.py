"""Choosing a fast path for a large sweep. Each counts the inputs that are plainly its own, and leaves the rest."""

from collections.abc import Sequence

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.compiled_rounding import rounder_of, unusual_rounder
from accuracy._inputs.sets import Span, Stretch
from accuracy._references import taylor
from accuracy._references.formulas import Formula
from accuracy._references.gradients import Gradient
from accuracy._references.pieces import PIECE
from accuracy._references.regions import Region
from accuracy._scoring.batches import BATCH, batches_of, fill_singles, places_of, size_of
from accuracy._scoring.classify import decoded, estimate, values_of
from accuracy._scoring.exact import score_exact
from accuracy._scoring.lines import FIRST_NORMAL, MAGNITUDE_MASK, score_line
from accuracy._scoring.observer import Block, Call, Ceiling, Observer, ceiling_of, cells_of
from accuracy._scoring.ordinary import Group
from accuracy._scoring.plain import mark_subnormals, score_plain
from accuracy._scoring.repeats import has_one_kind_of_output
from accuracy._scoring.rows import Rows, score_row
from accuracy._scoring.spots import Spot, is_too_rough, score_spot, spot_of
from accuracy._scoring.tallies import Tallies
from accuracy._scoring.tiles import score_tiles
from accuracy._support.arrays import Array

_PATIENCE = 4 * BATCH
"""Until a block has a largest error, every vague one may be it. So the first batches say little of the others."""
_BATCH = 2 * BATCH
"""`plain` keeps fewer columns than the slow way, so more inputs fit in the cache."""


class FastPaths:
    def __init__(self, block: Block, tallies: Tallies, observers: Sequence[Observer]) -> None:
        self.formats, self.reference, self.tallies = block.setup.formats, block.judge.reference, tallies
        self.pieces = np.zeros(0, PIECE)
        self.region: Region | None = None
        self.spot: Spot | None = None
        self.rounder = unusual_rounder(self.formats.out) if self.formats.out.is_regular else None
        self.is_consecutive = isinstance(block.inputs, Span) and self.formats.operands == (FP32,)
        self.judge = block.judge
        # No block of consecutive inputs crosses a binade.
        self.is_subnormal = self.is_consecutive and block.stretch[0] & MAGNITUDE_MASK < FIRST_NORMAL
        # A tile is counted into one bin, so no bin may be narrower than a tile.
        if self.is_consecutive and tallies.shift >= taylor.TILE_BITS and isinstance(self.reference, Formula):
            self._prepare_tiles(block, self.reference)
        self.counts_no_nan = self.region is None and bool(self.spot or self.pieces.size)
        self.counts_no_nan &= not np.isnan(self.pieces["coefficients"]).any()
        """This is said of `by_own_estimates`."""
        self.is_lenient = self.reference.is_lenient
        if self.pieces.size and isinstance(self.reference, Gradient):
            self.is_lenient = not taylor.is_smooth_over(self.reference.function, self.pieces)
        ceiling = ceiling_of(block, observers)
        # A lenient reference may accept an output that a fast path would count as misrounded.
        self.ceiling = ceiling._replace(only_correct=True) if self.is_lenient else ceiling
        self.ceiling = self.ceiling._replace(may_be_flushed=not self.is_consecutive)
        cells = cells_of(observers)
        self.rows: Rows | None = None
        if cells is not None and self.formats.out.is_regular and not self.is_lenient:
            self.rows = Rows.of(block.inputs, block.stretch, self.reference, cells)
        self.row_ceiling = ceiling._replace(only_correct=False)
        self.plain_balance = 0
        """How many more inputs `plain` has counted than left."""

    def _prepare_tiles(self, block: Block, formula: Formula) -> None:
        """Polynomials serve fp32 outputs. Lines take the regions for all but the default rounding to fp32."""
        start, stop = block.stretch
        if self.formats.out != FP32 and self.formats.out.is_regular:
            self.region = formula.regions.holding(*np.sort(FP32.decode([start, stop - 1])).tolist())
        if self.formats.out.is_regular:
            self.spot = spot_of(formula, block.stretch)
        is_rough = self.spot is not None and is_too_rough(self.spot, start)
        if self.region is None and self.formats.out.values == FP32.values and not is_rough:
            self.pieces = taylor.pieces(formula, start, stop)
            block.judge.reference = self.reference = formula.with_pieces(self.pieces)

    def by_own_estimates(self, start: int, outputs: Array, is_constant: bool) -> Array:
        """Lines, tiles and spots. Returns the stretches of positions that are left.

        All that goes beyond the ceiling is in them.
        """
        ceiling = self._ceiling_for(start, outputs)
        left = self._by_tiles(start, outputs, is_constant, ceiling)
        if not (self.spot and len(left) and self.is_plain_worthwhile):
            return left
        target, encoding = self.tallies.target(left), self.formats.out.encoding
        return self._balanced(left, score_spot(*target, start, outputs, self.spot, encoding, self.rounder, ceiling))

    def by_reference(self, call: Call, stretches: Array) -> Array:
        """The same for what those have left, by rows or by the reference's estimates."""
        if self.spot or not (len(stretches) and self.is_plain_worthwhile):
            return stretches
        ceiling = self._ceiling_for(call.start, call.outputs)
        if self.rows:
            parts = [part for stretch in stretches.tolist() for part in self.rows.cut(*stretch)]
            left = [self._by_row(self.rows, call, part, ceiling) for part in parts]
        else:
            left = [self._by_estimates(call, batch, ceiling) for batch in batches_of(stretches, _BATCH)]
        return self._balanced(stretches, np.concatenate(left))

    def _ceiling_for(self, start: int, outputs: Array) -> Ceiling:
        if self.is_subnormal and self.judge.may_be_flushed(start, outputs):
            return self.ceiling._replace(may_be_flushed=True)
        return self.ceiling

    def _by_tiles(self, start: int, outputs: Array, is_constant: bool, ceiling: Ceiling) -> Array:
        tallies, out_format = self.tallies, self.formats.out
        counted = (tallies.rows, tallies.borders, tallies.worst, tallies.worst_at, start, outputs)
        if self.region is not None:
            form = self.region.constant, self.region.slope
            return score_line(*counted, form, out_format.encoding, rounder_of(out_format), ceiling)
        if self.pieces.size:
            return score_tiles(*counted, is_constant, self.pieces, self.spot is None, self.rounder, ceiling)
        return np.array([[start, start + outputs.size]])

    def may_repeat(self, call: Call) -> bool:
        """Whether the call lies in one bin, and the fault of one of its inputs would be that of all."""
        if not self.pieces.size or self.is_lenient or self.reference.conventions:
            return False
        is_in_one_bin = self.tallies.row_at(call.start) == self.tallies.row_at(call.start + call.outputs.size - 1)
        return is_in_one_bin and has_one_kind_of_output(call, self.pieces)

    @property
    def is_plain_worthwhile(self) -> bool:
        """What `plain` leaves is estimated twice, so it gives up on a block of which it leaves most."""
        return not self.reference.is_custom and self.plain_balance > -_PATIENCE

    def _balanced(self, stretches: Array, left: Array) -> Array:
        self.plain_balance += size_of(stretches) - 2 * size_of(left)
        return left

    def _by_row(self, rows: Rows, call: Call, part: Stretch, ceiling: Ceiling) -> Array:
        (start, stop), tallies = part, self.tallies
        if (terms := rows.terms(start)) is None:
            return self._by_estimates(call, np.array([part]), ceiling)
        outputs, encoding = call.outputs[start - call.start : stop - call.start], self.formats.out.encoding
        counted = (tallies.rows, tallies.borders, tallies.worst, tallies.worst_at, start, outputs)
        return score_row(*counted, terms, encoding, self.rounder, self.row_ceiling)

    def _by_estimates(self, call: Call, stretches: Array, ceiling: Ceiling) -> Array:
        places, out_format = places_of(stretches, call.start), self.formats.out
        outputs = call.outputs[places]
        if self.is_consecutive and isinstance(places, slice):
            columns = [np.empty(outputs.size)]
            fill_singles(call.start + places.start, columns[0])
        else:
            columns = decoded(self.formats.operands, call.operands_at(places))
        values, bounds = estimate(self.reference, columns)
        if not out_format.is_regular:
            if out_format.saturates:  # An infinite output is then wrong even where it is the exact result.
                bounds = np.where(np.isinf(values), np.inf, bounds)
            return score_exact(*self.tallies.target(stretches), values_of(outputs, out_format), values, bounds)
        group = Group(outputs, values, bounds, np.zeros(outputs.size, np.bool_))
        if ceiling.may_be_flushed and not ceiling.only_correct:  # Flushing matters only for a wrong output.
            for column, format in zip(columns, self.formats.operands, strict=True):
                mark_subnormals(column, format.smallest_normal, group.is_flushable)
        return score_plain(*self.tallies.target(stretches), group, out_format.encoding, self.rounder, ceiling)
