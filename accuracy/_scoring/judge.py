"""Deciding the outcome of single inputs: by the reference, its second answers, and the rules that were declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accuracy._formats.compiled import canonical, has_other_nan
from accuracy._formats.patterns import flushed
from accuracy._options import RULES
from accuracy._references.reference import Reference
from accuracy._runners.runner import Outputs
from accuracy._scoring import irregular, wide
from accuracy._scoring.classify import Scores, decoded, score, values_of
from accuracy._scoring.setup import Formats, Setup
from accuracy._scoring.tables import (
    CORRECT,
    EXCUSED,
    FLUSH_INPUTS,
    NO_RESULT,
    UNDECIDED,
    WRONG_NAN,
    WRONG_ZERO_SIGN,
    as_operands,
    dtypes_for,
)
from accuracy._support.arrays import Array


@dataclass(frozen=True)
class Scored:
    """Inputs with their outputs and scores."""

    formats: Formats
    operands: Sequence[Array]
    outputs: Array
    scores: Scores
    arbitrated: Array
    """The places of the inputs that a quick estimate could not decide."""

    def rows(self, table: str, chosen: Array | slice = slice(None)) -> Array:
        outputs = self.outputs[chosen]
        rows = np.zeros(outputs.size, dtypes_for(self.formats)[table])
        rows["operands"], rows["y"] = as_operands(column[chosen] for column in self.operands), outputs
        rows["outcome"], rows["exact"] = self.scores.outcomes[chosen], self.scores.values[chosen]
        rows["error"] = self.scores.errors[chosen]
        if table == "edges":
            rows["bound"] = self.scores.bounds[chosen]
        return rows


class Judge:
    """`call_kernel` is used only under the rule flush-inputs, for operands with zeros in place of subnormals."""

    def __init__(self, setup: Setup, reference: Reference, call_kernel: Callable[[list[Array]], Outputs]) -> None:
        self.setup, self.formats, self.reference, self.call_kernel = setup, setup.formats, reference, call_kernel
        self.allowed = sum(1 << RULES.index(rule) for rule in setup.allow)
        self.calls_kernel = bool(self.allowed & FLUSH_INPUTS)
        self.peak = 0.0
        """The largest error so far. Errors near it are settled, so that the maximum is exact."""
        self._right_at_zero: dict[int, int] = {}

    def canonical(self, result: Outputs) -> Array:
        """The outputs as they are scored and stored: with one NaN, and 0 for a missing result."""
        if self.formats.out.is_wide:
            outputs = wide.canonical(result.bits)
        elif self.formats.out.is_regular:
            outputs = canonical(np.require(result.bits, requirements=["C", "W"]), self.formats.out.encoding)
        else:  # No irregular format has more than one NaN.
            outputs = result.bits.astype(np.uint32)
        if result.missing is not None:
            outputs[result.missing] = 0
        return outputs

    def is_canonical(self, bits: Array) -> bool:
        """Whether `canonical` would only copy them."""
        return self.is_legible(bits) and not has_other_nan(bits, self.formats.out.encoding)

    def is_legible(self, bits: Array) -> bool:
        """Whether the compiled loops can read them as they are."""
        return bool(bits.dtype == np.uint32 and bits.flags.carray and self.formats.out.is_regular)

    def score(self, operands: Sequence[Array], outputs: Array, missing: Array | None) -> Scored:
        if self.formats.out.is_wide:
            scores, arbitrated = wide.score(self.reference, self.setup, operands, outputs, missing)
        elif self.formats.out.is_regular:
            scores, arbitrated = score(self.reference, self.setup, operands, outputs, missing, self.peak)
        else:
            scores, arbitrated = irregular.score(self.reference, self.setup, operands, outputs, missing)
        scored = Scored(self.formats, operands, outputs, scores, arbitrated)
        if scores.outcomes.any():
            self._accept_conventions(scored)
            if self.reference.is_lenient:
                self._accept_leniently(scored)
            self._fit_flushed_inputs(scored)
            if self.allowed:
                scores.withdraw(scores.fits & self.allowed != 0, EXCUSED)
        return scored

    @cached_property
    def _conventional_outputs(self) -> list[Array]:
        return [self.formats.out.encode(convention.answers) for convention in self.reference.conventions]

    def _accept_conventions(self, scored: Scored) -> None:
        scores = scored.scores
        for convention, answers in zip(self.reference.conventions, self._conventional_outputs, strict=True):
            if not (
                faults := np.flatnonzero((scores.outcomes == WRONG_NAN) | (scores.outcomes == WRONG_ZERO_SIGN))
            ).size:
                return
            covered = convention.covers(self.formats.operands, [column[faults] for column in scored.operands])
            accepted = faults[covered & (scored.outputs[faults, None] == answers).any(axis=1)]
            scores.outcomes[accepted], scores.fits[accepted] = CORRECT, 0

    def _accept_leniently(self, scored: Scored) -> None:
        scores, out_format = scored.scores, self.formats.out
        wrong = np.flatnonzero((scores.outcomes != CORRECT) & (scores.outcomes != NO_RESULT))
        columns = decoded(self.formats.operands, [column[wrong] for column in scored.operands])
        accepts = self.reference.accepts(columns, values_of(scored.outputs[wrong], out_format), out_format)
        scores.withdraw(wrong[accepts], CORRECT)
        scores.fits[wrong[accepts]] = 0

    def _fit_flushed_inputs(self, scored: Scored) -> None:
        outcomes, pairs = scored.scores.outcomes, list(zip(self.formats.operands, scored.operands, strict=True))
        subnormal = [format.is_subnormal(column) for format, column in pairs]
        if not any(flags.any() for flags in subnormal):
            return
        excusable = (outcomes != CORRECT) & (outcomes != NO_RESULT) & (outcomes != UNDECIDED)
        suspects = np.flatnonzero(np.logical_or.reduce(subnormal) & excusable)
        if not suspects.size:
            return
        zeroed = [flushed(format, column[suspects]) for format, column in pairs]
        back: Array | slice = slice(None)
        if len(zeroed) == 1:  # All suspects are then one of the two zeros.
            zeroed[0], back = np.unique(zeroed[0], return_inverse=True)
        outputs = scored.outputs[suspects]
        fits = outputs == self._right_outputs(zeroed)[back]
        # The kernel may not be meant for zero, so it is called there only if the rule is declared.
        if self.calls_kernel:
            result = self.call_kernel(zeroed)
            answered = True if result.missing is None else ~result.missing[back]
            fits |= answered & (outputs == self.canonical(result)[back])
        scored.scores.fits[suspects[fits]] |= FLUSH_INPUTS

    def may_be_flushed(self, subnormal: int, outputs: Array) -> bool:
        """Whether the rule flush-inputs may fit any of these outputs, for subnormals of one sign."""
        if self.calls_kernel:
            return True
        (format,) = self.formats.operands
        zero = flushed(format, np.array([subnormal], format.bits_dtype))
        if (key := zero.item()) not in self._right_at_zero:
            self._right_at_zero[key] = self._right_outputs([zero]).item()
        return self._right_at_zero[key] in outputs

    def _right_outputs(self, operands: Sequence[Array]) -> Array:
        columns, out_format = decoded(self.formats.operands, operands), self.formats.out
        if out_format.is_wide:
            return out_format.encode(self.reference.rounded(columns, out_format))
        values, bounds = self.reference.estimate(*columns)
        right = out_format.encode(values)
        if (vague := np.flatnonzero(bounds > 0)).size:
            with np.errstate(invalid="ignore"):
                low, high = (out_format.encode(values[vague] + side * bounds[vague]) for side in (-1, 1))
            if (rows := vague[(low != high) | np.isinf(bounds[vague])]).size:
                right[rows] = out_format.encode(self.reference.settle_all([x[rows] for x in columns], out_format)[0])
        return right
