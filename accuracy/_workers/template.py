"""The template, as a command sees it: a process that imports what workers need while the command itself still loads.

A worker is then a fork of it, and ready at once. The template runs no code of users, so each fork is as good as new.
"""

import contextlib
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping

from accuracy._workers.launching import WORKER_DEFAULTS, launch, usable_cores

NUMBER = struct.Struct("i")
"""The template tells two of these about each fork: its process number, and later how it ended."""
MOST_REQUEST_BYTES = 1 << 16

_templates: list["Template"] = []


class Fork:
    """It offers what is needed of a `Popen`. Only the template can wait for it, and so reports through a pipe."""

    def __init__(self, pid: int, news: int) -> None:
        self.pid, self.news = pid, news
        self.returncode: int | None = None

    def poll(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            watched = select.poll()
            watched.register(self.news)
            if not watched.poll(timeout and timeout * 1000):
                raise subprocess.TimeoutExpired("a worker", timeout or 0)
            told = os.read(self.news, NUMBER.size)
            # Without its template nothing can be known of it, so it counts as killed from outside.
            self.returncode = int(NUMBER.unpack(told)[0]) if told else -signal.SIGKILL
            os.close(self.news)
        return self.returncode


class Template(contextlib.AbstractContextManager["Template"]):
    def __init__(self) -> None:
        self.variables, self.lock = dict(os.environ), threading.Lock()
        self.channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        reading, self.lifeline = os.pipe()
        with theirs, open(reading, "rb"):
            self.process = launch("template", theirs, reading, WORKER_DEFAULTS | self.variables)

    def fork(self, channel: socket.socket, lifeline: int, environment: Mapping[str, str]) -> Fork | None:
        """None if the template is gone, or if a new process would inherit other variables than it did."""
        if dict(os.environ) != self.variables:
            return None
        added = {name: value for name, value in environment.items() if self.variables.get(name) != value}
        news, theirs = os.pipe()
        with contextlib.suppress(OSError), open(theirs, "wb"), self.lock:
            socket.send_fds(self.channel, [json.dumps(added).encode()], [channel.fileno(), lifeline, theirs])
        if told := os.read(news, NUMBER.size):
            return Fork(NUMBER.unpack(told)[0], news)
        os.close(news)
        return None

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.channel.close()
        os.close(self.lifeline)
        self.process.wait()


@contextlib.contextmanager
def template_running() -> Iterator[None]:
    """Forking is not safe on macOS. With one core, the template would only delay a command that needs no worker."""
    with contextlib.ExitStack() as held:
        if sys.platform == "linux" and usable_cores() > 1:
            _templates.append(held.enter_context(Template()))
            held.callback(_templates.pop)
        yield


def current_template() -> Template | None:
    return _templates[-1] if _templates else None
