"""Reducing the outputs of one block to its tables."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from zlib_ng import zlib_ng

from accuracy._formats import FP32
from accuracy._formats.compiled import canonical, decode
from accuracy._measure import properties, tables
from accuracy._measure.classify import score
from accuracy._measure.inputs import Inputs, Span, Stretch
from accuracy._measure.job import Job, Setup
from accuracy._measure.marks import Marks, Scored
from accuracy._measure.samples import vendor_draw
from accuracy._measure.tables import DTYPES, FAULTS, OUTCOMES, RULES, TOLERANCE, Tables, as_operands
from accuracy._measure.tally import count_scores
from accuracy._references import taylor
from accuracy._references.arbiter import settle_all
from accuracy._references.reference import Reference
from accuracy._runners.runner import Outputs
from accuracy._support.arrays import Array

_CHUNK = 1 << 15
_KEPT_OF_LARGE_SWEEPS = 1 << 14
_MOST_LAYOUT_EXAMPLES = 1 << 16


class BlockScorer:
    """`at_zero` gives the kernel's outputs for operands with zeros in place of subnormals."""

    def __init__(
        self,
        job: Job,
        setup: Setup,
        reference: Reference,
        inputs: Inputs,
        block: Stretch,
        at_zero: Callable[[list[Array]], Outputs],
    ) -> None:
        self.job, self.setup, self.reference, self.inputs, self.at_zero = job, setup, reference, inputs, at_zero
        self.format, self.out_format = setup.formats
        self.allowed = sum(1 << RULES.index(rule) for rule in job.allow)
        self.rows = _empty_rows(self._bins_of(block))
        self.worst, self.worst_at = np.zeros(tables.WORST_COUNT), np.full(tables.WORST_COUNT, -1)
        self.output_at: dict[int, int] = {}
        self.marks, self.heat = Marks(), np.zeros(1 << 16 if setup.arity == 2 else 0, np.int64)
        self.kept: list[Array] = []
        self.edges = np.zeros(0, DTYPES["edges"])
        self.sampled_at = np.zeros(0, np.int64) if setup.keeps_outputs else self._positions_to_keep(block)
        self.sampled_outputs, self.sampled_missing = (np.zeros(self.sampled_at.size, kind) for kind in ("u4", "?"))
        plain = not (setup.keeps_outputs or setup.properties or setup.layouts)
        fast = plain and isinstance(inputs, Span) and setup.formats == (FP32, FP32)
        self.pieces = taylor.pieces(reference, *block) if fast else np.zeros(0, taylor.PIECE)

    def _bins_of(self, block: Stretch) -> Array:
        ends = self.inputs.at(np.array([block[0], block[1] - 1]))[0].astype(np.int64) >> self.setup.bin_shift
        if isinstance(self.inputs, Span):
            return np.arange(ends[0], ends[1] + 1)
        return np.unique(self.inputs.leading(*block) >> self.setup.bin_shift)

    def _positions_to_keep(self, block: Stretch) -> Array:
        stride = self.inputs.size // _KEPT_OF_LARGE_SWEEPS | 1
        positions = np.arange(block[0] + -block[0] % stride, block[1], stride)
        if isinstance(self.inputs, Span):
            draw = vendor_draw(self.format).astype(np.int64)
            positions = np.union1d(positions, draw[(block[0] <= draw) & (draw < block[1])])
        return positions

    def add(self, start: int, operands: Sequence[Array], result: Outputs, rearranged: Mapping[str, Outputs]) -> None:
        """Counts the outputs from position `start` on. `rearranged` holds the same call in other layouts."""
        outputs, missing = self._canonical(result), result.missing
        cuts, first_row = self._cuts(operands[0])
        as_stored = outputs.astype(self.out_format.bits_dtype, copy=False)
        checksums = self.rows["crc"][first_row:]
        for k in range(cuts.size - 1):
            checksums[k] = zlib_ng.crc32(as_stored[cuts[k] : cuts[k + 1]].data, int(checksums[k]))
        others = {name: self._canonical(other) for name, other in rearranged.items()}
        for begin, end in self._score_tiles(start, outputs, first_row) if missing is None else [(0, outputs.size)]:
            for at in range(begin, end, _CHUNK):
                part = slice(at, min(at + _CHUNK, end))
                columns = [column[part] for column in operands]
                scored = self._count(start + at, columns, outputs[part], None if missing is None else missing[part])
                for name, other in others.items():
                    differs = other[part] != outputs[part]
                    self.marks.add(f"layout:{name}", scored, differs, other[part], _MOST_LAYOUT_EXAMPLES)
        stop = start + outputs.size
        self.output_at |= {at: int(outputs[at - start]) for at in self.worst_at.tolist() if start <= at < stop}
        here = slice(*self.sampled_at.searchsorted([start, stop]))
        self.sampled_outputs[here] = outputs[self.sampled_at[here] - start]
        if missing is not None:
            self.sampled_missing[here] = missing[self.sampled_at[here] - start]

    def _canonical(self, result: Outputs) -> Array:
        outputs = canonical(np.require(result.bits, requirements=["C", "W"]), self.out_format.layout)
        if result.missing is not None:
            outputs[result.missing] = 0
        return outputs

    def _cuts(self, x: Array) -> tuple[Array, int]:
        """Where sorted inputs pass from one row to the next, and the row of the first."""
        shift, bins = self.setup.bin_shift, self.rows["bin"]
        first, last = bins.searchsorted([x[0] >> shift, x[-1] >> shift])
        if first == last:
            return np.array([0, x.size]), int(first)
        inner = x.searchsorted((bins[first + 1 : last + 1] << shift).astype(x.dtype))
        return np.concatenate([[0], inner, [x.size]]), int(first)

    def _score_tiles(self, start: int, outputs: Array, first_row: int) -> Sequence[Sequence[int]]:
        if not self.pieces.size:
            return [(0, outputs.size)]
        from accuracy._measure.tiles import score_tiles

        ceiling = math.inf
        if self.job.limits:
            low, high = sorted(FP32.decode([start, start + outputs.size - 1]))
            applying = [limit for limit in self.job.limits if not (high < limit.low or limit.high < low)]
            ceiling = min([0.5 if limit.max_ulp is None else limit.max_ulp for limit in applying], default=ceiling)
        rows, shift = self.rows[first_row:], self.setup.bin_shift
        left = score_tiles(rows, shift, self.worst, self.worst_at, start, outputs, self.pieces, float(ceiling))
        return list(left.tolist())

    def _judge(self, operands: Sequence[Array], outputs: Array, missing: Array | None) -> tuple[Scored, Array]:
        peak, formats = abs(float(self.worst[0])), self.setup.formats
        scores, arbitrated = score(self.reference, formats, operands, outputs, missing, peak, self.setup.properties)
        if scores.outcomes.any():
            self._fit_flushed_inputs(Scored(operands, outputs, scores))
            if self.allowed:
                scores.withdraw(scores.fits & self.allowed != 0, tables.EXCUSED)
        return Scored(operands, outputs, scores), arbitrated

    def _fit_flushed_inputs(self, scored: Scored) -> None:
        outcomes, format = scored.scores.outcomes, self.format
        subnormal = [format.is_subnormal(column) for column in scored.operands]
        excusable = (outcomes != tables.CORRECT) & (outcomes != tables.NO_RESULT) & (outcomes != tables.UNDECIDED)
        suspects = np.flatnonzero(np.logical_or.reduce(subnormal) & excusable)
        if not suspects.size:
            return
        pairs = zip(scored.operands, subnormal, strict=True)
        zeroed = [
            np.where(tiny[suspects], column[suspects] & format.sign_bit, column[suspects]) for column, tiny in pairs
        ]
        back = slice(None)
        if len(zeroed) == 1:
            zeroed[0], back = np.unique(zeroed[0], return_inverse=True)  # type: ignore[assignment]
        outputs, columns = scored.outputs[suspects], [format.decode(column) for column in zeroed]
        values = settle_all(self.reference, *columns) if len(zeroed) == 1 else self.reference.estimate(*columns)
        fits = outputs == self.out_format.encode(values[0])[back]
        if self.allowed & tables.FLUSH_INPUTS:  # only then, as the kernel may not be meant for zero
            result = self.at_zero(zeroed)
            answered = True if result.missing is None else ~result.missing[back]
            fits |= answered & (outputs == self._canonical(result)[back])
        scored.scores.fits[suspects[fits]] |= tables.FLUSH_INPUTS

    def _count(self, start: int, operands: Sequence[Array], outputs: Array, missing: Array | None) -> Scored:
        scored, arbitrated = self._judge(operands, outputs, missing)
        outcomes = scored.scores.outcomes
        cuts, first_row = self._cuts(operands[0])
        rows = self.rows[first_row:]
        peak = count_scores(rows, cuts, self.worst, self.worst_at, start, scored.scores, self.allowed)
        if arbitrated.size:
            np.add.at(rows["arbitrated"], cuts.searchsorted(arbitrated, "right") - 1, 1)
        if (gravest := outcomes.max()) > tables.MISROUNDED:
            for fault in FAULTS:
                self.marks.add(fault, scored, outcomes == OUTCOMES.index(fault))
        if gravest and self.heat.size:
            wrong = np.flatnonzero((outcomes != tables.CORRECT) & (outcomes != tables.EXCUSED))
            x, y = (column[wrong].astype(np.int64) >> self.format.width - 8 for column in operands)
            np.add.at(self.heat, x << 8 | y, 1)
        if self.setup.keeps_outputs:
            self.kept.append(scored.rows("kept", slice(None)))
        if self.setup.properties:
            self._check_properties(scored)
        self._check_limits(scored, peak if gravest == tables.CORRECT else math.inf)
        return scored

    def _check_limits(self, scored: Scored, peak: float) -> None:
        scores = scored.scores
        for index, limit in enumerate(self.job.limits):
            if peak > (0.5 if limit.max_ulp is None else limit.max_ulp):
                x = decode(scored.operands[0], self.format.layout)
                most = math.nan if limit.max_ulp is None else limit.max_ulp + TOLERANCE * max(limit.max_ulp, 1)
                over = scores.steps > 0 if limit.max_ulp is None else np.abs(scores.errors) > most
                over &= ~(x < limit.low) & ~(x > limit.high)
                if limit.max_abs:
                    over &= np.abs(scores.absolute) > limit.max_abs
                self.marks.add_worst(f"limit:{index}", scored, over)

    def _check_properties(self, scored: Scored) -> None:
        scores, out_format = scored.scores, self.out_format
        if scores.outcomes.any():
            y = decode(scored.outputs, out_format.layout)
            missed = properties.exact_missed(out_format, y, scores.values, scores.bounds, scores.outcomes)
            outside = properties.out_of_range(out_format, self.reference.image, y, scores.outcomes)
            self.marks.add("exact_missed", scored, missed)
            self.marks.add("out_of_range", scored, outside)
        if self.setup.arity == 1:
            # Correct rounding is monotonic, so only the neighbours of other outputs are suspect.
            wrong = scores.outcomes != tables.CORRECT
            later = np.flatnonzero(wrong[1:] | wrong[:-1]) + 1
            ends = scored.rows("edges", np.array([0, -1]))
            before, after = scored.rows("edges", later - 1), scored.rows("edges", later)
            if self.edges.size:
                before, after = np.concatenate([self.edges[1:], before]), np.concatenate([ends[:1], after])
                later = np.concatenate([[0], later])
            breaks, previous = np.zeros(wrong.size, np.bool), np.zeros(wrong.size, np.uint32)
            breaks[later] = properties.not_monotonic(self.setup.formats, self.setup.trend, before, after)
            previous[later] = before["y"]
            self.marks.add("not_monotonic", scored, breaks, previous)
            self.edges = np.concatenate([(self.edges if self.edges.size else ends)[:1], ends[1:]])

    def finish(self) -> Tables:
        if self.sampled_at.size:
            scored, _ = self._judge(self.inputs.at(self.sampled_at), self.sampled_outputs, self.sampled_missing)
            self.kept.append(scored.rows("kept", slice(None)))
        bins = np.zeros(self.rows.size, tables.BIN)
        for name in tables.BIN.names or ():
            bins[name] = self._operands_at(self.rows[name]) if name in tables.WITNESSES else self.rows[name]
        found = self.worst_at[self.worst_at >= 0]
        worst = np.zeros(found.size, DTYPES["worst"])
        worst["operands"], worst["error"] = self._operands_at(found), self.worst[: found.size]
        worst["y"] = [self.output_at[position] for position in found.tolist()]
        heat = np.zeros(np.count_nonzero(self.heat), DTYPES["heat"])
        heat["cell"], heat["wrong"] = np.flatnonzero(self.heat), self.heat[self.heat > 0]
        kept = np.concatenate([np.zeros(0, DTYPES["kept"]), *self.kept])
        return {
            "bins": bins,
            "worst": worst,
            "kept": kept,
            "marks": self.marks.table(),
            "edges": self.edges,
            "heat": heat,
        }

    def _operands_at(self, positions: Array) -> Array:
        operands = np.zeros((*positions.shape, 3), np.uint32)
        if (known := positions >= 0).any():
            operands[known] = as_operands(self.inputs.at(positions[known]))
        return operands


def _empty_rows(bins: Array) -> Array:
    rows = np.zeros(bins.size, tables.TALLY)
    rows["bin"], rows["low"], rows["high"] = bins, np.inf, -np.inf
    for name in tables.WITNESSES:
        rows[name] = -1
    return rows
