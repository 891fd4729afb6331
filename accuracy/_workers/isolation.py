"""Measuring a block of a kernel that may hang, crash or raise: narrowing each failure down to one input."""

import contextlib
import itertools
import logging
from collections.abc import Iterator, Sequence

from accuracy._inputs.search import Guide
from accuracy._inputs.sets import Stretch
from accuracy._runners.kinds import starts_program
from accuracy._scoring.setup import Setup
from accuracy._scoring.tables import Tables
from accuracy._support.errors import KernelError
from accuracy._workers.executors import Executor
from accuracy._workers.messages import Call
from accuracy._workers.open_job import OpenJob

log = logging.getLogger("accuracy")
_PARTS = 256
"""A failing call is split into so many. A failure costs a timeout and a new worker, and a return costs little."""
_PARTS_FOR_PROGRAMS = 16
"""A program is started for each call, so there a return is dear too."""


def measure_blocks(
    executor: Executor, setup: Setup, indices: Sequence[int], max_guilty: int, guide: Guide | None
) -> Iterator[Tables]:
    """The tables of each block. At the first guilty input past `max_guilty` a block stops, and is not whole."""
    try:
        measured = executor.call(OpenJob.measure, indices, guide)
    except KernelError as failure:
        if (failed := executor.last_stretch) is None:
            raise
        failing = next(index for index in indices if failed[0] in range(*setup.blocks[index]))
        yield _measure_failing(executor, setup, failing, max_guilty, guide, failed, failure)
        for index in indices:
            if index != failing:
                yield from measure_blocks(executor, setup, [index], max_guilty, guide)
    else:
        yield from measured


def _measure_failing(
    executor: Executor,
    setup: Setup,
    index: int,
    max_guilty: int,
    guide: Guide | None,
    failed: Stretch,
    failure: KernelError,
) -> Tables:
    advice = _advice(executor)
    _refuse_hopeless(executor, setup, failure, advice)
    log.warning("%s failed: %s%s. Looking for the inputs that cause it.", setup.kernel, failure, advice)
    narrowing = _Narrowing(executor, _PARTS_FOR_PROGRAMS if starts_program(executor.job.kernel) else _PARTS, guide)
    found = itertools.chain(
        narrowing.narrow(failed, failure, advice), narrowing.scan(failed[1], setup.blocks[index][1], None)
    )
    guilty = dict(itertools.islice(found, max_guilty + 1))
    stop = max(guilty) + 1 if len(guilty) > max_guilty else None
    return executor.call(OpenJob.measure, [index], guide, guilty, stop)[0]


def _advice(executor: Executor) -> str:
    """What to add to the message about the call that has just failed."""
    return "; if it is only slow, raise --timeout" if executor.timed_out else ""


def _refuse_hopeless(executor: Executor, setup: Setup, failure: KernelError, advice: str) -> None:
    # One position lies in the first block and one in the last. They are off the middle, where round numbers are.
    blocks = setup.blocks[: setup.sample_blocks] if setup.search else setup.blocks
    positions = {(start + stop) // 2 - (stop - start) // 7 for start, stop in (blocks[0], blocks[-1])}
    for trial in (Call(OpenJob.try_ordinary_input), *(Call(OpenJob.scan, at, at + 1, 1) for at in sorted(positions))):
        with contextlib.suppress(KernelError):
            executor.make(trial)
            return
    raise KernelError(f"{setup.kernel} fails on every input tried: {failure}{advice}") from failure


class _Narrowing:
    def __init__(self, executor: Executor, parts: int, guide: Guide | None) -> None:
        self.executor, self.parts, self.guide = executor, parts, guide

    def scan(self, start: int, stop: int, step: int | None) -> Iterator[tuple[int, str]]:
        while start < stop:
            try:
                self.executor.call(OpenJob.scan, start, stop, step, self.guide)
            except KernelError as failure:
                if (failed := self.executor.last_stretch) is None:
                    raise
                yield from self.narrow(failed, failure, _advice(self.executor))
                start = failed[1]
            else:
                return

    def narrow(self, failed: Stretch, failure: KernelError, advice: str) -> Iterator[tuple[int, str]]:
        start, stop = failed
        if stop - start == 1:
            yield start, str(failure)
            return
        found = self.scan(start, stop, -((start - stop) // self.parts))
        if (first := next(found, None)) is None:
            raise KernelError(
                f"the kernel fails on {stop - start:,} inputs together, but not in smaller groups: {failure}{advice}"
            )
        yield first
        yield from found
