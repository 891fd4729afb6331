"""Holding a run to a standard that limits the error of every single input.

A run that keeps every output is judged input by input. A larger one fails if an input that it has kept does, passes
if the figures of every bin prove it, and is undecided otherwise.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from accuracy._formats import FORMATS
from accuracy._formats.text import show_ulp
from accuracy._gate.standards.rules import ANY_FUNCTION, Cases, Rule, Standard, ulp_of
from accuracy._gate.standards.ruling import Ruling
from accuracy._options import RULES
from accuracy._references.reference import Reference
from accuracy._references.registry import built_in, find_reference, is_users_code
from accuracy._references.wide import for_formats
from accuracy._results.record import Record
from accuracy._scoring import tables
from accuracy._scoring.setup import Setup
from accuracy._support.arrays import Array, stacked
from accuracy._support.text import counted
from accuracy._workers.planning import SMALL

_SLACK = 1 + tables.TOLERANCE
_FLUSH_RULES = [RULES.index("flush-inputs"), RULES.index("flush-outputs")]
_PERIODIC = ("sinpi", "cospi", "tanpi")  # They have exact results at too many inputs to list.


def apply(standard: Standard, record: Record) -> Ruling | None:
    setup = record.setup
    # A standard's limit for a function says nothing about its derivative.
    function = "" if setup.is_gradient else _plain_function(setup.ref, setup.ref_params)
    rules = standard.rules.get(setup.out_format, {})
    if not (rule := rules.get(function, rules.get(ANY_FUNCTION))):
        return None
    judge = _Judge(standard, function, rule, record, _reference_of(setup))
    judged = sum(record.outcomes.values()) - record.outcomes["excused"]
    inputs = f"all {judged:,} inputs measured" + (" and not excused" if record.outcomes["excused"] else "")
    reached = f"{show_ulp(record.max_ulp or 0)} ULP and {counted(int(record.total['steps_max']), 'step')}"
    reached = f"the search found {reached}, a lower bound" if setup.search else f"at most {reached}"
    with np.errstate(all="ignore"):
        rows = judge.suspects()
        if (broken := rows[~judge.passes(rows)]).size:
            worst = broken[np.nan_to_num(np.abs(broken["error"]), nan=np.inf).argmax()]
            count = counted(broken.size, "input") if setup.keeps_outputs else "inputs"
            return Ruling(standard.name, False, f"{count} beyond the limit; {_describe(record, worst)}", inputs)
        doubtful = 0 if setup.keeps_outputs else int(np.count_nonzero(~judge.proven_bins()))
    if record.outcomes["undecided"]:
        doubt = f"the reference is undecided for {counted(record.outcomes['undecided'], 'input')}"
    elif doubtful:
        doubt = (
            f"the run keeps only a summary, which is not enough to judge {counted(doubtful, 'bin')} ({reached}). "
            f"Declare any flushing with allow, or measure at most {SMALL:,} inputs"
        )
    else:
        return Ruling(standard.name, True, f"every input within its limit; {reached}", inputs)
    return Ruling(standard.name, False, f"undecided, as {doubt}", inputs, is_decided=False)


def _reference_of(setup: Setup) -> Reference | None:
    """The run's reference, if its name is all that is needed to build it again."""
    is_formula = not (setup.ref.strip("<>").isidentifier() or is_users_code(setup.ref))
    if setup.is_gradient or not (is_formula or setup.ref in built_in()):
        return None
    return for_formats(find_reference(setup.ref, setup.ref_params)[0], setup.operand_formats)


def _plain_function(ref: str, params: Mapping[str, Any]) -> str:
    if ref != "log" or (params.get("scale", 1), params.get("shift", 0)) != (1, 0):
        return "" if params else ref
    return {-1: "log", 2: "log2", 10: "log10"}.get(params.get("base", -1), "")


def _describe(record: Record, row: Array) -> str:
    operands = record.show_operands(row["operands"])
    is_fault = row["outcome"] != tables.MISROUNDED
    return f"worst input {operands}, " + (
        tables.OUTCOMES[row["outcome"]] if is_fault else f"{show_ulp(float(row['error']))} ULP"
    )


@dataclass(frozen=True)
class _Judge:
    standard: Standard
    function: str
    rule: Rule
    record: Record
    reference: Reference | None
    """It is None for a gradient, and for a user's own reference, whose code is not run again."""

    def suspects(self) -> Array:
        """The inputs that are known with their outputs, and are neither correct nor set aside."""
        parts = [self.record.tables["kept"]]
        if not self.record.setup.keeps_outputs:
            marks = self.record.tables["marks"]
            parts += [marks[list(parts[0].dtype.names or ())], self._worst_of_bins()]
        rows = stacked(parts)
        return rows.compress(~np.isin(rows["outcome"], (tables.CORRECT, tables.EXCUSED, tables.UNDECIDED)))

    def _worst_of_bins(self) -> Array:
        """A bin keeps these inputs with their errors, from which the outputs follow."""
        bins, format = self.record.bins, self.record.out_format
        bins = bins[(bins["outcomes"][:, tables.MISROUNDED] > 0) & (self.reference is not None)]
        rows = np.zeros(2 * bins.size, self.record.tables["kept"].dtype)
        if self.reference is None or not rows.size:
            return rows
        rows["operands"], rows["error"] = np.r_[bins["low_at"], bins["high_at"]], np.r_[bins["low"], bins["high"]]
        rows["exact"], bounds = self.reference.estimate(*self._operands(rows))
        output = rows["exact"] + rows["error"] * format.ulp(rows["exact"])
        rows["y"], rows["outcome"] = format.encode(output), tables.MISROUNDED
        # An estimate that is vague, or may lie in another binade than the exact result, is no witness.
        is_sharp = (bounds <= tables.TOLERANCE * format.ulp(rows["exact"])) & (np.abs(rows["error"]) > 0.5)
        is_sharp &= format.ulp(np.abs(rows["exact"]) - bounds) == format.ulp(np.abs(rows["exact"]) + bounds)
        return np.asarray(rows[is_sharp])

    def _operands(self, rows: Array) -> tuple[Array, ...]:
        return tuple(tables.as_values(rows["operands"], self.record.setup.operand_formats))

    def passes(self, rows: Array) -> Array:
        formats, operands = self.record.setup.operand_formats, self._operands(rows)
        output = self.record.out_format.decode(rows["y"])
        passed = self._meets(Cases(self.record.out_format, operands, rows["exact"], output))
        if self.reference:
            are_subnormal = [
                format.is_subnormal(bits) & (format.name in self.standard.flushes)
                for format, bits in zip(formats, tables.as_columns(rows["operands"], formats), strict=True)
            ]
            again = np.flatnonzero(~passed & np.logical_or.reduce(are_subnormal))
            factors = (1.0, 0.0, -0.0) if self.standard.flushes_to_either_zero else (1.0, 0.0)
            for chosen in list(itertools.product(factors, repeat=len(operands)))[1:] if again.size else ():
                each_operand = zip(operands, are_subnormal, chosen, strict=True)
                flushed = tuple(np.where(tiny, each * factor, each)[again] for each, tiny, factor in each_operand)
                exact = self.reference.estimate(*flushed)[0]
                passed[again] |= self._meets(Cases(self.record.out_format, flushed, exact, output[again]))
        return np.asarray(passed & (rows["outcome"] != tables.NO_RESULT))

    def _meets(self, cases: Cases) -> Array:
        standard, format, exact, output = self.standard, cases.format, cases.exact, cases.output
        assert exact is not None
        assert output is not None
        allowed, right = self.rule(cases), format.round(exact)
        reach = np.fmax(allowed.ulp * ulp_of(format, exact, standard.narrow_ulp), allowed.absolute)
        steps = np.abs(format.rank(format.encode(output)) - format.rank(format.encode(right)))
        is_equal = (output == right) | (np.isnan(output) & np.isnan(right))
        is_near = np.abs(output - exact) <= reach * _SLACK
        is_near |= (steps <= allowed.steps) & np.isfinite(output) & np.isfinite(right)
        is_near |= np.isinf(allowed.absolute)
        if format.name in standard.flushes:
            is_near |= (output == 0) & (np.abs(exact) - reach < format.smallest_normal)
        if standard.overflow_steps is not None:
            beyond = format.largest + standard.overflow_steps * format.ulp(format.largest)
            overflows = (np.abs(exact) + reach >= np.nextafter(beyond, np.inf)) & (output * exact > 0)
            is_near |= overflows & (np.isinf(output) | (standard.assumes_finite & (np.abs(output) == format.largest)))
        if standard.assumes_finite:
            # An infinite float64 may also stand for a finite result beyond its range, but not at a zero or at 1.
            at_pole = np.isinf(exact) & np.logical_or.reduce([np.isin(np.abs(each), (0, 1)) for each in cases.operands])
            return np.asarray(is_equal | is_near | allowed.accepts | at_pole | np.isnan(exact) | ~_all_finite(cases))
        is_near = (is_near & (np.isfinite(exact) | (len(cases.operands) > 1))) | allowed.accepts
        is_same = is_equal & ((np.signbit(output) == np.signbit(right)) | np.isnan(right))
        return np.asarray(np.where(self._is_prescribed(cases), is_same, is_equal | is_near))

    def _is_prescribed(self, cases: Cases) -> Array:
        if self.standard.prescribes is None or cases.exact is None:
            return np.zeros(cases.x.size, np.bool_)
        is_value = (cases.format.round(cases.exact) == cases.exact) | np.isnan(cases.exact)
        return np.asarray(self.standard.prescribes(self.function, cases) & is_value)

    def proven_bins(self) -> Array:
        record, standard, bins = self.record, self.standard, self.record.bins
        counts = bins["outcomes"]
        largest_ulp = np.fmax(np.fmax(-bins["low"], bins["high"]), 0)
        has_power, has_prescribed = self._bins_with_special_inputs()
        largest_ulp = np.where(has_power & standard.narrow_ulp, 2 * largest_ulp, largest_ulp)
        has_faults = counts[:, [tables.WRONG_NAN, tables.WRONG_INF]].any(axis=1)
        proven = ~has_prescribed
        # A limit changes at most once within a bin, so it is at its strictest at one of the ends.
        for bits in record.bin_ends(bins):
            x = record.format.decode(bits)
            allowed = self.rule(Cases(record.out_format, (x,)))
            is_near = (largest_ulp <= allowed.ulp * _SLACK) | (bins["steps_max"] <= allowed.steps)
            is_near |= bins["abs_max"] <= allowed.absolute
            is_free = (np.isinf(allowed.absolute) & np.isfinite(x)) | (standard.assumes_finite & ~np.isfinite(x))
            proven &= (is_near & ~has_faults) | is_free
        failures = counts.sum(axis=1) - counts[:, [tables.CORRECT, tables.EXCUSED]].sum(axis=1)
        if {*record.setup.format.split(","), record.setup.out_format} <= set(
            standard.flushes
        ) and not record.setup.allow:
            proven |= bins["fits"][:, _FLUSH_RULES].max(axis=1) == failures
        return np.asarray((proven | (failures == 0)) & (counts[:, tables.NO_RESULT] == 0))

    def _bins_with_special_inputs(self) -> tuple[Array, Array]:
        """The bins that may have a wrong output where the result is a power of two, and where it is prescribed."""
        record, bins = self.record, self.record.bins
        kinds = [tables.MISROUNDED, tables.WRONG_ZERO_SIGN]
        has_kind = bins["outcomes"][:, kinds] > 0
        is_unknown = record.setup.ref not in built_in() or self.function in _PERIODIC
        if record.setup.arity > 1 or self.reference is None or is_unknown:
            probe = Cases(record.out_format, (np.zeros(1),) * record.setup.arity, np.zeros(1))
            return has_kind[:, 0], has_kind.any(axis=1) & self._is_prescribed(probe)
        # Such results come only from inputs of few bits, or from powers of ten.
        short = np.r_[FORMATS["bf16"].decode(np.arange(1 << 16)), 10.0 ** np.arange(11)]
        bits = np.unique(record.format.encode(short[~np.isnan(short)]))
        at = np.minimum(bins["bin"].searchsorted(bits >> record.setup.bin_shift), bins.size - 1)
        first, last = (bins[end][:, kinds, 0][at] for end in ("first", "last"))
        may_be_wrong = (has_kind[at] & (first <= bits[:, None]) & (bits[:, None] <= last)).any(axis=1)
        if not may_be_wrong.any():
            return np.zeros(bins.size, np.bool_), np.zeros(bins.size, np.bool_)
        x, at = record.format.decode(bits[may_be_wrong]), at[may_be_wrong]
        exact, bounds = self.reference.estimate(x)
        is_power = np.abs(np.frexp(record.out_format.round(exact))[0]) == 0.5
        is_power &= np.abs(record.out_format.round(exact) - exact) <= bounds
        is_prescribed = self._is_prescribed(Cases(record.out_format, (x,), exact))
        return np.isin(np.arange(bins.size), at[is_power]), np.isin(np.arange(bins.size), at[is_prescribed])


def _all_finite(cases: Cases) -> Array:
    return np.asarray(np.logical_and.reduce([np.isfinite(each) for each in cases.operands]))
