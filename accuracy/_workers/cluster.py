"""Blocks as Dask tasks. A task calls the kernel in a worker of ours, so hangs and crashes cost Dask nothing."""

import contextlib
import dataclasses
import sys
import threading
import uuid
import weakref
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, Protocol, TypeVar

import cloudpickle

from accuracy._inputs.search import Guide
from accuracy._scoring.tables import Tables
from accuracy._support.errors import InputError, KernelError, describe, import_extra
from accuracy._support.scratch import scratch_folder
from accuracy._workers.dispatchers import Dispatcher
from accuracy._workers.executors import WorkerExecutor, changed_midway
from accuracy._workers.idle_workers import IdleWorkers
from accuracy._workers.isolation import measure_blocks
from accuracy._workers.job import Job
from accuracy._workers.messages import Call, P, R
from accuracy._workers.open_job import OpenJob

_WAIT_SECONDS = 30
_executors: dict[tuple[str, int, int], tuple[WorkerExecutor, contextlib.ExitStack]] = {}
"""A Dask worker has one executor for each shipment, copy of it and thread. Beside each is what ends it."""


_Result = TypeVar("_Result", covariant=True)


class _Future(Protocol[_Result]):
    def result(self) -> _Result: ...


@dataclass(frozen=True)
class _Shipment:
    """A job with the user's files that it needs, which are unpacked under a new root."""

    key: str
    job: bytes
    files: dict[str, bytes]
    search_path: list[str]

    def executor(self) -> WorkerExecutor:
        key = (self.key, id(self), threading.get_ident())
        if key not in _executors:
            with contextlib.ExitStack() as held:
                idle_workers = held.enter_context(IdleWorkers())
                executor = self._unpack(str(held.enter_context(scratch_folder())), idle_workers)
                held.callback(executor.close)
                _executors[key] = executor, held.pop_all()
            # Dask forgets the shipment once its client is gone, even if that was killed.
            weakref.finalize(self, _end_executor, key)
        return _executors[key][0]

    def _unpack(self, root: str, idle_workers: IdleWorkers) -> WorkerExecutor:
        for name, content in self.files.items():
            Path(root + name).parent.mkdir(parents=True, exist_ok=True)
            Path(root + name).write_bytes(content)
            Path(root + name).chmod(0o700)

        def moved(name: Any) -> Any:
            is_shipped = isinstance(name, str) and any(name.startswith(file) for file in self.files)
            return root + name if is_shipped else name

        job = cloudpickle.loads(self.job)
        folder = Path(root + str(job.kernel.folder))
        folder.mkdir(parents=True, exist_ok=True)
        kernel = dataclasses.replace(job.kernel, what=moved(job.kernel.what), folder=folder)
        search_path = [*(root + entry for entry in self.search_path), *sys.path]
        return WorkerExecutor(dataclasses.replace(job, kernel=kernel, ref=moved(job.ref)), idle_workers, search_path)


def _make(shipment: _Shipment, call: Call[R]) -> R:
    return shipment.executor().make(call)


def _measure(
    shipment: _Shipment, expected: tuple[str, dict[str, str]], index: int, max_guilty: int, guide: Guide | None
) -> Tables:
    executor = shipment.executor()
    if not executor.call(OpenJob.agrees_with, *expected):
        raise changed_midway()
    (tables,) = measure_blocks(executor, executor.setup or executor.call(OpenJob.describe), [index], max_guilty, guide)
    return tables


def _end_executor(key: tuple[str, int, int]) -> None:
    if held := _executors.pop(key, None):
        held[1].close()


def _release(shipment_key: str) -> None:
    for key in list(_executors):
        if key[0] == shipment_key:
            _end_executor(key)


class ClusterDispatcher(Dispatcher):
    def __init__(self, job: Job, idle_workers: IdleWorkers, address: str) -> None:
        self.dask = import_extra("distributed", "cluster")
        if job.kernel.device not in (None, "cpu"):
            raise InputError("one process owns a device, so --device cannot be combined with --scheduler.")
        try:
            local = WorkerExecutor(job, idle_workers)
        except Exception as error:
            raise InputError(
                f"{job.kernel.label} cannot be sent to a cluster ({describe(error)}). Give it as file.py:function."
            ) from error
        try:
            here = local.call(OpenJob.describe)
            files = {name: Path(name).read_bytes() for name in local.call(OpenJob.files)}
        finally:
            local.close()
        search_path = [str(Path(entry).resolve()) for entry in sys.path]
        self.key = uuid.uuid4().hex
        try:
            self.client = self.dask.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address} ({error}). Start `dask scheduler`.") from error
        try:
            self._await_workers()
            shipment = _Shipment(self.key, _by_value(job, files), files, search_path)
            # A task's result, unlike scattered data, is made again if its Dask worker dies.
            self.shipment = self.client.submit(cloudpickle.loads, cloudpickle.dumps(shipment))
            self.setup = dataclasses.replace(self.call(OpenJob.describe), kernel=here.kernel, ref=here.ref)
        except BaseException:
            self.close()
            raise

    def _await_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError as error:
            raise InputError("the Dask cluster has no workers. Start `dask worker ADDRESS`.") from error

    def _result(self, future: _Future[R]) -> R:
        try:
            return future.result()
        except (self.dask.KilledWorker, self.dask.CancelledError, OSError) as error:
            raise KernelError(f"the Dask cluster failed: {error}") from error

    def _submit(self, task: Callable[Concatenate[_Shipment, P], R], /, *args: P.args, **kwargs: P.kwargs) -> _Future[R]:
        future: _Future[R] = self.client.submit(task, self.shipment, *args, pure=False, **kwargs)
        return future

    def make(self, call: Call[R]) -> R:
        return self._result(self._submit(_make, call))

    def measure(
        self, indices: Sequence[int], max_guilty: int, guide: Guide | None = None
    ) -> Generator[Tables, None, None]:
        expected = self.setup.digest, self.setup.environment
        futures = [self._submit(_measure, expected, index, max_guilty, guide) for index in indices]
        try:
            yield from map(self._result, self.dask.as_completed(futures, loop=self.client.loop))
        finally:
            self.client.cancel(futures)

    def close(self) -> None:
        if self.client.status == "running":
            self.client.run(_release, self.key, on_error="ignore")
        self.client.close()


def _by_value(job: Job, files: dict[str, bytes]) -> bytes:
    """The job, pickled so that opening it imports none of the user's modules, which the cluster lacks."""
    modules = [
        module for module in list(sys.modules.values()) if getattr(module, "__dict__", {}).get("__file__") in files
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(job))
    finally:
        for module in set(modules):
            cloudpickle.unregister_pickle_by_value(module)
