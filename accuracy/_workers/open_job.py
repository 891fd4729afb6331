"""A job made ready in one process: its kernel loaded, its reference found, its inputs chosen."""

from collections.abc import Mapping, Sequence
from typing import Any

from accuracy._inputs.search import Guide, Search
from accuracy._inputs.sets import Inputs
from accuracy._runners.recorded import RecordedRunner
from accuracy._runners.registry import open_runner
from accuracy._runners.runner import Outputs, Runner
from accuracy._scoring.cases import describe_case
from accuracy._scoring.setup import Setup
from accuracy._scoring.tables import Tables
from accuracy._support.arrays import Array
from accuracy._support.float_mode import current_mode, float_mode
from accuracy._support.loading import user_sources
from accuracy._tracing.trace import Trace, UntraceableError
from accuracy._workers.block_loop import BlockLoop
from accuracy._workers.job import Job
from accuracy._workers.loaded import LoadedFiles, Stamps, stamps_of
from accuracy._workers.planning import inputs_of, setup_of
from accuracy._workers.reference_choice import choose_reference
from accuracy._workers.watch import Watch
from accuracy._workers.watched_kernel import WatchedKernel


class OpenJob:
    """Its methods are the calls that an executor can make. Only a worker can be ended, so only it has a timeout."""

    def __init__(self, job: Job, watch: Watch, in_worker: bool = False, warms_up: bool = False) -> None:
        self.job = job
        if job.given and job.given.outputs is not None:
            self.runner: Runner = RecordedRunner(job.kernel, job.given.operands, job.given.outputs)
        else:
            self.runner = open_runner(job.kernel)
        mode = current_mode()  # Loading a library may have changed it, as it will for the kernel's users.
        self.loaded = LoadedFiles()
        with float_mode():
            choice = choose_reference(job, self.runner)
            self.reference, self.inputs = choice.reference, inputs_of(job, choice.reference)
            self.setup = setup_of(job, self.runner, choice, self.inputs, in_worker)
        if self.setup.no_fast_paths:  # The inputs are chosen by now, so a sample is the same either way.
            self.reference = self.reference.without_fast_paths()
        self.kernel = WatchedKernel(self.runner, self.inputs, mode, watch, job.timeout if in_worker else None, warms_up)

    def describe(self) -> Setup:
        return self.setup

    def digest(self) -> str:
        return self.setup.digest

    def agrees_with(self, digest: str, environment: Mapping[str, str]) -> bool:
        """Whether its blocks may be merged with those of another machine, which has this digest and environment."""
        return self.setup.digest == digest and (self.runner.is_self_contained or self.setup.environment == environment)

    def files(self) -> list[str]:
        """The user's own files that the job needs."""
        local = [path.resolve() for path in self.runner.files if path.is_file()]
        return [*user_sources(), *(str(path) for path in local if path.is_relative_to(self.job.kernel.folder))]

    def stamps(self, paths: Sequence[str]) -> Stamps:
        return stamps_of(paths)

    def measure(
        self,
        indices: Sequence[int],
        guide: Guide | None = None,
        guilty: Mapping[int, str] = {},
        stop: int | None = None,
    ) -> list[Tables]:
        """The tables of each block. A single block may leave out the guilty positions, and all from `stop` on."""
        measured = []
        for together in [[index] for index in indices] if isinstance(self.inputs, Search) else [list(indices)]:
            inputs = self._inputs_around(self.setup.blocks[together[0]][0], guide)
            loop = BlockLoop(self.job, self.kernel, inputs, guilty)
            measured += loop.measure(self.setup, self.reference, together, stop)
        # The files are noted for resuming, which a sweep of one block never needs.
        if len(self.setup.blocks) > 1 and (not self.runner.is_self_contained or self.reference.is_custom):
            measured[0]["loaded"] = self.loaded.news()
        return measured

    def scan(self, start: int, stop: int, step: int | None, guide: Guide | None = None) -> None:
        """Calls the kernel on `step` inputs at a time, only to see whether it returns."""
        step, inputs = step or self.runner.call_size, self._inputs_around(start, guide)
        for at in range(start, stop, step):
            stretch = (at, min(at + step, stop))
            self.kernel.call(inputs.operands(*stretch), stretch=stretch)

    def _inputs_around(self, position: int, guide: Guide | None) -> Inputs:
        """A search has its inputs only block by block, as its guides make them."""
        if not isinstance(self.inputs, Search):
            return self.inputs
        return self.inputs.of_block(next(each for each in reversed(self.setup.blocks) if each[0] <= position), guide)

    def try_ordinary_input(self) -> None:
        self.kernel.call(self.kernel.ordinary_operands(1))

    def outputs_at(self, operands: Sequence[Array]) -> list[Outputs]:
        """The kernel's outputs for any inputs, call by call."""
        size = self.runner.call_size
        starts = range(0, operands[0].size, size)
        return [self.kernel.call([column[at : at + size] for column in operands]) for at in starts]

    def describe_cases(
        self, cases: Sequence[tuple[Sequence[int], int | None]], explain: bool, untraced: bool = False
    ) -> list[dict[str, Any]]:
        """Settles pairs of operands and output with mpmath."""
        graph, observe = self.runner.graph, _not_traced if untraced else self.kernel.observe
        with float_mode():
            return [describe_case(self.reference, self.setup.formats, *case, explain, graph, observe) for case in cases]


def _not_traced(_operands: Sequence[int], _output: int) -> Trace:
    raise UntraceableError("it crashes or hangs while it is traced")
