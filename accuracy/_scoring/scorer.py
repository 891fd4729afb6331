"""Reducing the outputs of one block to its tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from accuracy._formats.compiled import narrow_into
from accuracy._runners.runner import Outputs
from accuracy._scoring.batches import batches_of, operands_between, places_of, size_of
from accuracy._scoring.fast_paths import FastPaths
from accuracy._scoring.judge import Scored
from accuracy._scoring.lines import all_equal
from accuracy._scoring.observer import Batch, Block, Call, Observer
from accuracy._scoring.repeats import ends_of
from accuracy._scoring.tables import WRONG_INF, WRONG_NAN, Tables, empty_tables, merge
from accuracy._scoring.tallies import Checksummed, Tallies
from accuracy._support.arrays import Array


def _is_constant(bits: Array) -> bool:
    return bits.item(0) == bits.item(-1) and bits.flags.carray and all_equal(bits, bits[0])


def _narrowed(outputs: Array, dtype: np.dtype[Any]) -> Array:
    if outputs.dtype == dtype:
        return outputs
    narrow_into(outputs, narrow := np.empty(outputs.size, dtype))
    return narrow


class BlockScorer:
    """It counts the bins and the worst inputs itself, and leaves all else to the observers.

    `has_one_nan` says that the kernel's outputs are known to be canonical, which saves a pass over them.
    `is_aside` says that the kernel's next call may run while one is scored.
    """

    def __init__(self, block: Block, observers: Sequence[Observer], has_one_nan: bool, is_aside: bool) -> None:
        self.formats, self.judge, self.observers = block.setup.formats, block.judge, observers
        self.inputs = block.inputs
        self.has_one_nan = has_one_nan and not block.setup.no_fast_paths
        self.calls_kernel = self.judge.calls_kernel or any(observer.calls_kernel for observer in observers)
        self.may_borrow = not (is_aside or self.calls_kernel or block.setup.no_fast_paths)
        self.tallies = Tallies(block.inputs, block.stretch, block.setup.bin_shift, self.formats)
        is_slow = block.setup.no_fast_paths or any(observer.needs_every_input for observer in observers)
        is_slow |= self.formats.is_wide
        self.fast_paths = None if is_slow else FastPaths(block, self.tallies, observers)
        self.constant_key: tuple[int, int] | None = None
        """The output and the length of the latest call whose outputs were all the same."""
        self.constant_outputs: Array
        self.constant_elements: Checksummed

    def operands(self, start: int, stop: int) -> list[Array]:
        return operands_between(self.inputs, start, stop)

    def add(self, start: int, result: Outputs) -> None:
        """Counts the outputs from position `start` on."""
        # Most functions give one NaN, zero or infinity for half of all fp32 inputs. Each such call is like the last.
        fast_paths = self.fast_paths if result.missing is None else None
        is_constant = fast_paths is not None and _is_constant(result.bits)
        left, is_early = np.array([[start, start + result.bits.size]]), False
        # Where no NaN is counted, outputs that have all been counted need no search for one.
        if fast_paths and fast_paths.counts_no_nan and self.may_borrow and not is_constant:
            is_early = self.judge.is_legible(result.bits)
            left = fast_paths.by_own_estimates(start, result.bits, False) if is_early else left
        outputs = self._checksummed(start, result, is_constant, not len(left))
        call = Call(self.inputs, start, outputs, result.missing, is_constant)
        for observer in self.observers:
            observer.see_call(call)
        if fast_paths:
            left = left if is_early else fast_paths.by_own_estimates(start, outputs, is_constant)
            left = fast_paths.by_reference(call, left)
        if len(left) and not (len(left) == 1 and size_of(left) == outputs.size and self._score_as_repeats(call)):
            for stretches in batches_of(left):
                self._count(stretches, self._scored(call, stretches), call)
        for observer in self.observers:
            observer.end_call(call)
        self.tallies.keep_worst_outputs(start, outputs)

    def _checksummed(self, start: int, result: Outputs, is_constant: bool, has_no_nan: bool) -> Array:
        """Returns the canonical outputs."""
        bits, storage = result.bits, self.formats.out.storage
        key = (bits.item(0), bits.size) if is_constant else None
        if key and key == self.constant_key:
            self.tallies.repeat_in_checksums(start, self.constant_elements)
            return self.constant_outputs
        # The kernel's own array serves only while the kernel is not called again, since it may reuse that array.
        is_canonical = self.has_one_nan or has_no_nan or (self.may_borrow and self.judge.is_canonical(bits))
        is_canonical &= result.missing is None and not is_constant
        outputs = bits.astype(np.uint32, copy=False) if is_canonical else self.judge.canonical(result)
        is_as_stored = is_canonical and bits.dtype == storage.bits_dtype and bits.flags.c_contiguous
        elements = storage.to_elements(bits if is_as_stored else _narrowed(outputs, storage.bits_dtype))
        self.tallies.add_to_checksums(start, elements)
        if key:
            self.constant_key, self.constant_outputs, self.constant_elements = key, outputs, Checksummed(elements)
        return outputs

    def _score_as_repeats(self, call: Call) -> bool:
        """Counts the call if all its inputs have the same fault."""
        if call.missing is not None or not (self.fast_paths and self.fast_paths.may_repeat(call)):
            return False
        ends = ends_of(call)
        scored, repeats = self._scored(call, ends), call.outputs.size - size_of(ends)
        outcome, fits = int(scored.scores.outcomes[0]), int(scored.scores.fits[0])
        if outcome not in (WRONG_NAN, WRONG_INF) or not all(each.takes_repeats(scored) for each in self.observers):
            return False
        self._count(ends, scored, call)
        self.tallies.count_repeats(call.start, outcome, fits, repeats)
        for observer in self.observers:
            observer.see_repeats(scored, repeats)
        return True

    def _scored(self, call: Call, stretches: Array) -> Scored:
        places = places_of(stretches, call.start)
        self.judge.peak = self.tallies.peak
        missing = None if call.missing is None else call.missing[places]
        return self.judge.score(call.operands_at(places), call.outputs[places], missing)

    def _count(self, stretches: Array, scored: Scored, call: Call) -> None:
        peak = self.tallies.count(stretches, scored.scores, scored.arbitrated, self.judge.allowed)
        batch = Batch(scored, places_of(stretches, call.start), peak, int(scored.scores.outcomes.max()))
        for observer in self.observers:
            observer.see_batch(batch)

    def finish(self) -> Tables:
        self.judge.peak = self.tallies.peak
        parts = [self.tallies.tables(), *(each.tables() for each in self.observers)]
        # An observer may add a table that no run stores.
        every_table = {name: rows[:0] for part in parts for name, rows in part.items()} | empty_tables(self.formats)
        return merge([every_table, *parts])
