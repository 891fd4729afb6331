"""A worker, as its parent sees it."""

import contextlib
import os
import signal
import socket
from multiprocessing.connection import Connection

from accuracy._runners import devices
from accuracy._runners.runner import Kernel
from accuracy._support.cache import cache_folder
from accuracy._support.scratch import scratch_folder
from accuracy._workers.launching import WORKER_DEFAULTS, launch
from accuracy._workers.messages import Answer, Message, R
from accuracy._workers.template import current_template
from accuracy._workers.watch import Watch

_POLL_SECONDS = 0.05


class Worker:
    def __init__(self, kernel: Kernel | None, may_fork: bool) -> None:
        """One without a kernel runs only errands."""
        with contextlib.ExitStack() as held:
            scratch, cache = held.enter_context(scratch_folder()), cache_folder()
            self.watch = Watch(scratch / "watch")
            # Its temporary files go to the scratch folder, as a killed process cannot remove them. Caches must last.
            defaults = WORKER_DEFAULTS | {"TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor")}
            environment = defaults | dict(os.environ) | {"TMPDIR": str(scratch), "ACCURACY_CACHE": str(cache)}
            ours, theirs = socket.socketpair()
            self.connection = held.enter_context(Connection(ours.detach()))
            reading, writing = os.pipe()
            held.callback(os.close, writing)
            with theirs, open(reading, "rb") as lifeline:
                start = (
                    theirs,
                    lifeline.fileno(),
                    devices.process_environment(kernel, environment) if kernel else environment,
                )
                template = current_template() if may_fork and not (kernel and devices.is_on_device(kernel)) else None
                self.process = (template and template.fork(*start)) or launch("worker", *start)
            self.held = held.pop_all()

    def ask(self, message: Message[R]) -> Answer[R]:
        """Raises TimeoutError if the worker hangs, and EOFError or another OSError if it is gone."""
        self.watch.clear()
        self.connection.send(message)
        # The parent keeps the time, since a kernel can disarm any timer in its own process.
        while not self.connection.poll(_POLL_SECONDS):
            if self.process.poll() is not None:  # A child that the kernel forked holds the connection open.
                raise EOFError
            if self.watch.is_overdue:
                raise TimeoutError
        answer: Answer[R] = self.connection.recv()
        return answer

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def end(self) -> None:
        """Kills it and all that it started."""
        self.kill()
        self.process.wait()
        self.held.close()
