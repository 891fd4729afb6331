"""Calling the kernel on the inputs of a block, and handing its outputs to the scorer."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from accuracy._inputs.sets import Inputs, Stretch
from accuracy._references.reference import Reference
from accuracy._runners.recorded import RecordedRunner
from accuracy._runners.runner import Outputs
from accuracy._scoring.setup import Formats, Setup
from accuracy._scoring.tables import Tables, as_operands, dtypes_for
from accuracy._support.arrays import Array
from accuracy._support.float_mode import float_mode
from accuracy._support.garbage import without_collecting
from accuracy._workers.job import Job
from accuracy._workers.watched_kernel import WatchedKernel

if TYPE_CHECKING:
    from accuracy._scoring.scorer import BlockScorer


class BlockLoop:
    """`guilty` gives the cause for each position that crashes or hangs the kernel. It is not called on those."""

    def __init__(self, job: Job, kernel: WatchedKernel, inputs: Inputs, guilty: Mapping[int, str]) -> None:
        self.job, self.kernel, self.guilty = job, kernel, dict(sorted(guilty.items()))
        self.runner, self.inputs = kernel.runner, inputs
        self.guilty_positions = np.array(list(self.guilty), np.int64)
        self.dtypes = dtypes_for(Formats(self.inputs.formats, job.kernel.out_format))
        self.guilty_rows = np.zeros(len(guilty), self.dtypes["guilty"])
        if guilty:
            self.guilty_rows["operands"] = as_operands(self.inputs.at(self.guilty_positions))
            self.guilty_rows["cause"] = list(self.guilty.values())

    def measure(self, setup: Setup, reference: Reference, indices: Sequence[int], stop: int | None) -> list[Tables]:
        """The tables of some blocks, or of the part of one before `stop`."""
        blocks = [(setup.blocks[index][0], setup.blocks[index][1] if stop is None else stop) for index in indices]
        # Each step is done for all blocks in turn, since a kernel's calls push its code out of the processor's caches.
        with float_mode():
            scorers = {block: self._scorer(setup, reference, block) for block in blocks if block[1] > block[0]}
            for block, scorer in scorers.items():
                self._feed(scorer, block)
            found = [scorers[block].finish() if block in scorers else {} for block in blocks]
        return [self._numbered(tables, index, stop is None) for tables, index in zip(found, indices, strict=True)]

    def _numbered(self, tables: Tables, index: int, is_whole: bool) -> Tables:
        tables["blocks"] = np.array([(index, is_whole)], self.dtypes["blocks"])
        tables["guilty"] = self.guilty_rows
        for rows in tables.values():
            rows["block"] = index
        return tables

    def _scorer(self, setup: Setup, reference: Reference, stretch: Stretch) -> "BlockScorer":
        # A worker that is restarted to find guilty inputs scores nothing, and so need not wait for these imports.
        with without_collecting():
            from accuracy._scoring.judge import Judge
            from accuracy._scoring.observer import Block
            from accuracy._scoring.observers import observers_for
            from accuracy._scoring.scorer import BlockScorer

        judge = Judge(setup, reference, self._call)
        block = Block(stretch, setup, self.inputs, self.job.limits, judge, self.kernel.call)
        # A graph that we run ourselves gives only the canonical NaN.
        has_one_nan = self.runner.graph is not None and not (self.runner.is_foreign or setup.via)
        return BlockScorer(block, observers_for(block), has_one_nan, self.runner.is_asynchronous)

    def _call(self, operands: Sequence[Array], stretch: Stretch | None = None) -> Outputs:
        if stretch and isinstance(self.runner, RecordedRunner):
            return Outputs(self.runner.outputs[slice(*stretch)])
        if not self.guilty:
            return self.kernel.call(operands, stretch=stretch, is_spare=bool(stretch) and self.inputs.makes_operands)
        skipped = np.isin(np.arange(*stretch), self.guilty_positions) if stretch else self._are_guilty(operands)
        bits, missing = np.zeros(skipped.size, self.job.kernel.out_format.bits_dtype), skipped.copy()
        if not skipped.all():
            result = self.kernel.call([column[~skipped] for column in operands], stretch=stretch)
            bits[~skipped], missing[~skipped] = result.bits, False if result.missing is None else result.missing
        return Outputs(bits, missing)

    def _are_guilty(self, operands: Sequence[Array]) -> Array:
        return np.asarray((as_operands(operands)[:, None] == self.guilty_rows["operands"]).all(axis=2).any(axis=1))

    def _feed(self, scorer: "BlockScorer", block: Stretch) -> None:
        """The kernel is always called in this thread, since torch keeps the current device for each thread."""

        def add_aside(start: int, result: Outputs) -> None:
            with float_mode():
                scorer.add(start, result)

        # Another thread scores one call while the device works on the next, unless scoring itself may call it.
        overlaps = self.runner.is_asynchronous and not scorer.calls_kernel
        scoring: Future[None] | None = None
        with ThreadPoolExecutor(1) as aside:
            for start in range(*block, self.runner.call_size):
                stop = min(start + self.runner.call_size, block[1])
                result = self._call(scorer.operands(start, stop), (start, stop))
                if scoring:
                    scoring.result()
                if overlaps and stop < block[1]:
                    scoring = aside.submit(add_aside, start, result)
                else:
                    scorer.add(start, result)
                del result  # The next call then reuses its memory, which is in the cache.
