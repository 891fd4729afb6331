"""The failures of a block in groups: how many each has, what they have in common, and one example."""

import math
from bisect import bisect_right
from collections.abc import Hashable
from functools import cache

import numpy as np

from accuracy._formats import Format
from accuracy._options import RULES
from accuracy._scoring import failures, grouping
from accuracy._scoring.classify import decoded
from accuracy._scoring.judge import Scored
from accuracy._scoring.observer import Batch, Block, Observer
from accuracy._scoring.tables import (
    FAULTS,
    MISROUNDED,
    OUTCOMES,
    TOLERANCE,
    WRONG_INF,
    WRONG_NAN,
    Tables,
    as_operands,
    dtypes_for,
)
from accuracy._support.arrays import Array

_SPARSE = 4
"""Failures are gathered first if at most one input in so many is one."""
_ZONE_ENDS = (failures.LEAST_EVERYDAY, failures.LEAST_HUGE, math.inf)


@cache
def _cuts(format: Format, magnitudes: tuple[float, ...]) -> list[int]:
    """Sorted patterns. Between two of them, no value changes its sign or its side of one of these magnitudes."""
    nearest = format.encode([sign * each for each in (0.0, *magnitudes) for sign in (1, -1)]).tolist()
    return sorted({bits + step for bits in nearest for step in (0, 1)})


@cache
def _infinities(format: Format) -> list[int]:
    return list(format.encode([math.inf, -math.inf]).tolist())


class FailureGroups(Observer):
    """It groups every fault. It groups the errors above 1 ULP only where the bins cannot tell all about them."""

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        setup = block.setup
        self.domain = failures.domain_of(setup)
        self.bounds = self.domain[0] if self.domain else ()
        self.documented = sum(1 << RULES.index(rule) for rule in failures.documented_rules(setup))
        is_scattered = setup.arity > 1 or setup.keeps_outputs or bool(setup.search)
        self.groups_errors = is_scattered or setup.is_golden or self._has_mixed_standings()
        self.ceiling = 1.0 if self.groups_errors else math.inf
        self.takes_shortcut = not (is_scattered or setup.no_fast_paths)
        self.rows: Array | None = None
        self.known: dict[Hashable, int] = {}
        """The key of each kind of batch that was wholly one group."""
        self.ends: dict[int, tuple[int, int]] = {}
        """By key: the lowest and the highest pattern in such batches."""

    def _has_mixed_standings(self) -> bool:
        """Whether some errors of this block may be defects while others are not."""
        setup, (start, stop) = self.block.setup, self.block.stretch
        rules = failures.documented_rules(setup)
        if not (self.domain or rules):
            return False
        format, (ends,) = setup.operand_formats[0], self.block.inputs.at(np.array([start, stop - 1]))
        cuts = _cuts(format, self.bounds)
        is_cut = bisect_right(cuts, int(ends[0])) != bisect_right(cuts, int(ends[1]))
        has_subnormals = bool(abs(format.decode(ends[0])) < format.smallest_normal)
        return is_cut or "flush-outputs" in rules or (has_subnormals and "flush-inputs" in rules)

    def see_batch(self, batch: Batch) -> None:
        least_error = 1 + TOLERANCE if self.groups_errors else math.inf
        if batch.gravest <= MISROUNDED and batch.peak <= least_error:
            return
        scored, scores = batch.scored, batch.scored.scores
        if self.takes_shortcut and (kind := self._kind_if_alike(scored)):
            self._add_alike(scored, kind)
            return
        fails = grouping.failing(scores.outcomes, scores.errors, least_error)
        if count := np.count_nonzero(fails):
            chosen = np.flatnonzero(fails) if count * _SPARSE <= fails.size else slice(None)
            self._add(scored, chosen, fails[chosen])

    def takes_repeats(self, scored: Scored) -> bool:
        return self.takes_shortcut and bool(self._kind_if_alike(scored))

    def see_repeats(self, scored: Scored, count: int) -> None:
        self._started()["count"][self.known[self._kind_if_alike(scored)]] += count

    def _kind_if_alike(self, scored: Scored) -> Hashable:
        """All that decides the group, if the whole batch is one group of faults. This reads only narrow columns."""
        (format,), out_format, (bits,), scores = *scored.formats, scored.operands, scored.scores
        outcome, cuts = int(scores.outcomes[0]), _cuts(format, (*_ZONE_ENDS, *self.bounds))
        if OUTCOMES[outcome] not in FAULTS or np.count_nonzero(scores.outcomes != outcome):
            return None
        stretch = bisect_right(cuts, int(bits[0]))
        if stretch != bisect_right(cuts, int(bits[-1])) or np.count_nonzero(bits[1:] < bits[:-1]):
            return None
        specials = [out_format.nan_bits] if outcome == WRONG_NAN else _infinities(out_format) * (outcome == WRONG_INF)
        given = sum(np.count_nonzero(scored.outputs == special) for special in specials)
        documented = np.count_nonzero(scores.fits & self.documented) if self.documented else 0
        return (outcome, stretch, given > 0, documented > 0) if {given, documented} <= {0, bits.size} else None

    def _add_alike(self, scored: Scored, kind: Hashable) -> None:
        """Only the first input of each kind goes through the loops. The others are counted."""
        (bits,), is_new = scored.operands, kind not in self.known
        if is_new:
            self.known[kind] = int(self._add(scored, slice(1), np.ones(1, np.bool_))[0])
        key, first, last = self.known[kind], int(bits[0]), int(bits[-1])
        low, high = self.ends.get(key, (first, last))
        self.ends[key] = min(low, first), max(high, last)
        self._started()["count"][key] += bits.size - is_new

    def _add(self, scored: Scored, chosen: Array | slice, fails: Array) -> Array:
        """Returns the key of each chosen input's group."""
        formats, scores, rows = scored.formats, scored.scores, self._started()
        operands, outputs = [column[chosen] for column in scored.operands], scored.outputs[chosen]
        *values, y = decoded([*formats.operands, formats.out], [*operands, outputs])
        places, sizes = np.zeros(y.size, np.uint8), np.empty((len(values) + (len(values) > 1), y.size))
        for index, column in enumerate(values):
            bounds = self.domain[index] if self.domain else (math.nan, math.nan)
            grouping.place(column, *bounds, places, sizes[index])
        traits = np.zeros(y.size if len(values) > 1 else 0, np.int64)
        if len(values) > 1:
            grouping.relate(values[0], values[1], sizes, traits)
            for index, (format, bits) in enumerate(zip(formats.operands, operands, strict=True)):
                is_quiet = bits & bits.dtype.type(failures.quiet_bit(format)) != 0
                grouping.add_traits(values[index], is_quiet, index, traits)
        outcomes, fits = scores.outcomes[chosen], scores.fits[chosen]
        keys = grouping.keys_of(fails, outcomes, fits, self.documented, y, values[0], places)
        columns = (rows[name] for name in ("count", "traits", "error", "least", "most"))
        examples = grouping.accumulate(keys, traits, scores.errors[chosen], sizes, *columns)
        if (groups := np.flatnonzero(examples >= 0)).size:
            rows["operands"][groups] = as_operands(column[examples[groups]] for column in operands)
            rows["y"][groups] = outputs[examples[groups]]
        return keys

    def _started(self) -> Array:
        """A row for every possible group. Most blocks have no failure, and never need them."""
        if self.rows is None:
            self.rows = np.zeros(math.prod(grouping.KEY.values()), dtypes_for(self.block.setup.formats)["failures"])
            for name, column in zip(grouping.KEY, np.indices(tuple(grouping.KEY.values())), strict=True):
                self.rows[name] = column.ravel()
            self.rows["traits"], self.rows["least"] = -(self.block.setup.arity > 1), np.inf
        return self.rows

    def tables(self) -> Tables:
        if (rows := self.rows) is None:
            return {}
        for key, ends in self.ends.items():
            low, high = np.abs(self.block.setup.operand_formats[0].decode(ends))
            rows["least"][key, 0] = np.fmin(rows["least"][key, 0], low)
            rows["most"][key, 0] = np.fmax(rows["most"][key, 0], high)
        return {"failures": rows[rows["count"] > 0]}
