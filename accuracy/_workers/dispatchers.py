"""Sharing the blocks of one sweep among executors on this machine."""

import logging
import queue
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import cloudpickle

from accuracy._inputs.search import Guide
from accuracy._inputs.sets import span_of
from accuracy._runners.devices import is_on_device
from accuracy._runners.kinds import starts_program
from accuracy._runners.offered import offered_device
from accuracy._scoring.setup import Setup
from accuracy._scoring.tables import Tables
from accuracy._support.errors import InputError, describe
from accuracy._workers.backlog import Backlog
from accuracy._workers.executors import Executor, InProcessExecutor, WorkerExecutor, changed_midway
from accuracy._workers.idle_workers import IdleWorkers
from accuracy._workers.isolation import measure_blocks
from accuracy._workers.job import Job
from accuracy._workers.launching import usable_cores
from accuracy._workers.messages import Call, JobHandle, R
from accuracy._workers.open_job import OpenJob

log = logging.getLogger("accuracy")
_WORTH_WORKERS = 1 << 22
"""A sweep of more inputs takes longer than starting workers does."""
_WORTH_SECOND_WORKER = 1 << 16
"""Up to so many inputs in two blocks, such as the two signs of a 16-bit format, go to one executor."""


class Dispatcher(JobHandle):
    """Any one of its executors answers a call."""

    setup: Setup

    def measure(
        self, indices: Sequence[int], max_guilty: int, guide: Guide | None = None
    ) -> Generator[Tables, None, None]:
        """The tables of each block, in any order. The blocks of a search's round need its guide."""
        raise NotImplementedError


class LocalDispatcher(Dispatcher):
    """With `isolated`, the kernel must not run in this process, however small the sweep."""

    def __init__(self, job: Job, idle_workers: IdleWorkers, workers: int | None, isolated: bool) -> None:
        cores = 1 if starts_program(job.kernel) else usable_cores()
        count = 1 if is_on_device(job.kernel) else workers or cores
        is_large = least_size(job) > _WORTH_WORKERS
        self.threads = ThreadPoolExecutor(count)
        self.executors: list[Executor] = []
        if obstacle := _obstacle_to_pickling(job):
            self.executors = [_executor_for_unpicklable(job, obstacle, isolated)]
        elif not (isolated or is_large):
            local = InProcessExecutor(job)
            self.executors = [local] if local.open_job.setup.inputs <= _WORTH_WORKERS else []
        self.executors = self.executors or [WorkerExecutor(job, idle_workers) for _ in range(count)]
        try:
            for executor in self.executors[1:] if is_large else ():  # They all start at once.
                self.threads.submit(executor.make, Call(OpenJob.describe))
            self.setup = self.call(OpenJob.describe)
        except BaseException:
            self.close()
            raise

    def make(self, call: Call[R]) -> R:
        return self.executors[0].make(call)

    def measure(
        self, indices: Sequence[int], max_guilty: int, guide: Guide | None = None
    ) -> Generator[Tables, None, None]:
        if (
            len(self.executors) == 1
            or len(indices) == 1
            or (self.setup.inputs <= _WORTH_SECOND_WORKER and len(indices) <= 2)
        ):
            for index in indices:
                yield from measure_blocks(self.executors[0], self.setup, [index], max_guilty, guide)
            return
        waiting = Backlog(indices, len(self.executors))
        done: queue.SimpleQueue[Tables | Future[None]] = queue.SimpleQueue()

        def work(executor: Executor) -> None:
            for turn, share in enumerate(waiting.shares()):
                if not turn and executor.call(OpenJob.digest) != self.setup.digest:
                    raise changed_midway()
                for tables in measure_blocks(executor, self.setup, share, max_guilty, guide):
                    done.put(tables)

        for executor in self.executors:
            self.threads.submit(work, executor).add_done_callback(done.put)
        try:
            for _ in indices:
                while isinstance(found := done.get(), Future):
                    found.result()  # A thread has ended, perhaps with an error.
                yield found
        finally:
            waiting.clear()
            for executor in () if self.setup.search else self.executors[1:]:  # A search has further rounds.
                executor.close()

    def close(self) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        for executor in self.executors:
            executor.close()


def least_size(job: Job) -> int:
    """The number of inputs if there is one operand, which only loading the kernel can tell."""
    if job.given:
        return len(job.given.operands[0])
    return job.search or job.sample or span_of(job.kernel.format, job.ranges[0] if job.ranges else None).size


def _obstacle_to_pickling(job: Job) -> str | None:
    try:
        cloudpickle.dumps(job)
    except Exception as error:
        return describe(error)
    return None


def _executor_for_unpicklable(job: Job, obstacle: str, isolated: bool) -> Executor:
    trouble = f"{job.kernel.label}, its parameters or its reference cannot be sent to a worker ({obstacle})"
    fix = 'Give the kernel by name, as "file.py:function" or "torch:ops.aten.log".'
    if device := offered_device(job.kernel):
        raise InputError(f"{trouble}, and {device.why_new_process}. {fix}")
    executor = InProcessExecutor(job)
    if isolated or executor.open_job.setup.inputs > _WORTH_WORKERS:
        loss = "It runs in this process, on one core and with no timeout. If it crashes, this process ends too."
        log.warning("%s. %s %s", trouble, loss, fix)
    return executor
