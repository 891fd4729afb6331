"""Making calls on an open job: in this process, or in a worker that may be killed and is then replaced."""

import contextlib
import dataclasses
import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence

import cloudpickle

from accuracy._inputs.sets import Stretch
from accuracy._runners.devices import is_on_device
from accuracy._scoring.setup import Setup
from accuracy._support.errors import InputError, KernelError
from accuracy._support.float_mode import current_mode, float_mode
from accuracy._support.printing import diverted_prints
from accuracy._workers.idle_workers import IdleWorkers
from accuracy._workers.job import Job
from accuracy._workers.messages import Call, JobHandle, Message, NeedsNewProcess, Opening, R
from accuracy._workers.open_job import OpenJob
from accuracy._workers.reuse import origin_of
from accuracy._workers.watch import LOAD_SECONDS, Phase, Watch
from accuracy._workers.worker import Worker

log = logging.getLogger("accuracy")
_SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_RETRIES = 2
"""A call whose worker was killed is repeated so often. Then the kernel is the likely cause, as by using up memory."""


class Executor(JobHandle):
    job: Job
    last_stretch: Stretch | None = None
    """The positions in the kernel's latest call."""
    timed_out = False
    """Whether that call ran out of time."""


class InProcessExecutor(Executor):
    def __init__(self, job: Job) -> None:
        self.job, self.watch = job, Watch()
        with float_mode(current_mode()):
            self.open_job = OpenJob(job, self.watch)

    def make(self, call: Call[R]) -> R:
        self.watch.clear()
        try:
            with diverted_prints():
                return call.on(self.open_job)
        finally:
            self.last_stretch = self.watch.stretch


class WorkerExecutor(Executor):
    def __init__(self, job: Job, idle_workers: IdleWorkers, search_path: Sequence[str] | None = None) -> None:
        self.job, self.idle_workers, self.origin = job, idle_workers, origin_of(job)
        outline = dataclasses.replace(job.kernel, what=job.kernel.label, params={})
        is_dump = job.given is not None and job.given.outputs is not None
        self.opening = Opening(cloudpickle.dumps(job), None if is_dump else outline, list(search_path or sys.path))
        self.shares_workers = idle_workers.on_devices or not is_on_device(job.kernel)
        self.worker: Worker | None = None
        self.setup: Setup | None = None
        self.is_reusable = self.is_closed = self.was_killed = False
        self.phase, self.may_fork = Phase.NONE, True
        self.warms_up: bool | None = None
        """It is None until a first call is slow, so that a kernel with a state gets no needless calls."""
        self.busy = threading.Lock()

    def make(self, call: Call[R]) -> R:
        with self.busy:
            retries = _RETRIES
            while True:
                self.last_stretch, self.phase, self.timed_out, self.was_killed = None, Phase.NONE, False, False
                try:
                    if self.worker is None:
                        self._open()
                    return self._ask(call)
                except NeedsNewProcess:
                    self.may_fork = False
                except KernelError as error:
                    if self.setup and is_on_device(self.job.kernel):  # The device's context may be spoilt.
                        self._end()
                    if self.is_closed:
                        raise
                    if self.was_killed and retries:
                        retries -= 1
                        log.warning("A worker was %s. Its work is done again.", error)
                    elif self.setup is None:
                        raise InputError(f"cannot load {self.job.kernel.label}: {error}.") from error
                    elif not self._reconsider_warm_up():
                        raise

    def _reconsider_warm_up(self) -> bool:
        """Whether a call that has failed is worth trying again, with a warm-up or without."""
        if self.phase == Phase.WARM_UP:
            self.warms_up = False
        elif self.phase == Phase.FIRST_CALL and self.timed_out and self.warms_up is None:
            self.warms_up = True
            log.info("A first call of %s timed out. It may be compiling, so it gets more time.", self.job.kernel.label)
        else:
            return False
        self._end()
        return True

    def _open(self) -> None:
        idle = self.idle_workers.take(self.origin) if self.shares_workers else None
        self.worker = idle or Worker(self.job.kernel, self.may_fork)
        try:
            if self.is_closed:
                raise KernelError("the sweep was stopped")
            setup = self._ask(dataclasses.replace(self.opening, warms_up=bool(self.warms_up)))
        except BaseException:
            self._end()
            raise
        if self.setup not in (None, setup):
            self._end()
            raise changed_midway()
        self.setup = setup

    def _ask(self, message: Message[R]) -> R:
        worker = self.worker
        assert worker is not None
        try:
            answer = worker.ask(message)
        except TimeoutError:
            self._end()
            self.timed_out = True
            seconds = LOAD_SECONDS if worker.watch.phase == Phase.LOADING else self.job.timeout
            raise KernelError(f"no answer within {seconds:g} s") from None
        except (EOFError, OSError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                worker.process.wait(1)
            self.was_killed = -(worker.process.returncode or 0) in _SENT_FROM_OUTSIDE
            self._end()
            raise KernelError(self._cause(worker.process.wait())) from None
        except BaseException:  # It was interrupted, so the answer would reach the wrong call.
            self._end()
            raise
        finally:
            self.last_stretch, self.phase = worker.watch.stretch, worker.watch.phase
        self.is_reusable = answer.is_reusable
        if isinstance(answer.outcome, Exception):
            # A device's library may warn of a fallback only once in a process.
            self.shares_workers &= not is_on_device(self.job.kernel)
            raise answer.outcome
        return answer.outcome

    def _cause(self, status: int) -> str:
        if self.was_killed:
            return f"killed by {signal.Signals(-status).name}"
        return f"crash ({signal.strsignal(-status)})" if status < 0 else f"the process exited with status {status}"

    def _end(self) -> None:
        worker, self.worker = self.worker, None
        if worker:
            worker.end()

    def close(self) -> None:
        self.is_closed, is_whole = True, True
        while not self.busy.acquire(timeout=0.01):
            is_whole = False
            if worker := self.worker:
                worker.kill()
        if self.worker and is_whole and self.is_reusable and self.shares_workers:
            self.idle_workers.keep(self.origin, self.worker)
            self.worker = None
        self._end()
        self.busy.release()


def changed_midway() -> InputError:
    return InputError("the workers do not all have the same kernel code, libraries and CPU. Run again once they do.")
