"""Using a core that would be idle, while a suite's small sweeps run, to compile what its long ones need."""

import contextlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from accuracy._support.errors import InputError
from accuracy._sweeps import remembering
from accuracy._sweeps.request import Request
from accuracy._workers.dispatchers import least_size
from accuracy._workers.executors import WorkerExecutor
from accuracy._workers.idle_workers import IdleWorkers
from accuracy._workers.launching import usable_cores
from accuracy._workers.open_job import OpenJob


@contextlib.contextmanager
def rehearsal(requests: Sequence[Request]) -> Iterator[Sequence[Request]]:
    """Measures one block of each long sweep and drops it. Yields those sweeps, which should then come last.

    Only a built-in model is run so, as a user's kernel would notice.
    """
    chosen = list(filter(_is_worth_it, requests))
    if len(chosen) in (0, len(requests)) or usable_cores() == 1 or remembering.has_runs():
        yield ()
        return
    with IdleWorkers() as idle_workers, ThreadPoolExecutor(1) as aside, contextlib.ExitStack() as held:
        for request in chosen:
            executor = held.enter_context(contextlib.closing(WorkerExecutor(request.job(), idle_workers)))
            # Whatever fails here, the sweep itself will report.
            held.callback(aside.submit(_rehearse, executor).cancel)
        yield chosen


def _rehearse(executor: WorkerExecutor) -> None:
    with contextlib.closing(executor):
        blocks = executor.call(OpenJob.describe).blocks
        executor.call(OpenJob.measure, [len(blocks) // 4])  # Of all fp32, these are the inputs from 2 to 4.


def _is_worth_it(request: Request) -> bool:
    if not remembering.is_built_in(request) or request.scheduler or request.search or request.workers == 1:
        return False
    try:
        return least_size(request.job()) >= remembering.FEWEST_INPUTS
    except InputError:
        return False
