"""What the template does: it imports what nearly every worker needs, and then forks one for each request."""

import contextlib
import importlib
import json
import os
import signal
import socket
import sys
import tempfile

from accuracy._workers.template import MOST_REQUEST_BYTES, NUMBER

_MODULES = (
    "accuracy._workers.serving",
    "accuracy._scoring.scorer",
    "accuracy._scoring.observers",
    "accuracy._graph.exact.arbiter",
    "accuracy._graph.exact.series",
    "accuracy._graph.exact.split",
    "mpmath",
)


def prepare() -> None:
    with contextlib.suppress(Exception):  # A worker meets the same failure, and can report it.
        for name in _MODULES:
            importlib.import_module(name)
        importlib.import_module("accuracy._support.jit_cache").start_runtime()


def fork_on_request(requests: socket.socket) -> tuple[int, int]:
    """It returns only in a fork, with that worker's channel and lifeline."""
    news_by_pid: dict[int, int] = {}

    def tell(news: int, number: int) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(news, NUMBER.pack(number))

    def report_ends(*_: object) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                tell(news := news_by_pid.pop(ended[0]), os.waitstatus_to_exitcode(ended[1]))
                os.close(news)

    signal.signal(signal.SIGCHLD, report_ends)
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, MOST_REQUEST_BYTES, 3)
        if not request:
            raise EOFError
        channel, lifeline, news = descriptors
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # No fork's end is reported before its start.
        if not (pid := os.fork()):
            break
        news_by_pid[pid] = news
        os.close(channel)
        os.close(lifeline)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    os.setsid()
    tell(news, os.getpid())  # Only now has it a process group of its own, by which it is killed.
    for descriptor in (requests.detach(), news, *news_by_pid.values()):
        os.close(descriptor)
    _make_distinct(json.loads(request))
    return channel, lifeline


def _make_distinct(variables: dict[str, str]) -> None:
    os.environ.update(variables)
    tempfile.tempdir = None
    if random := sys.modules.get("numpy.random"):  # Python seeds only its own generator anew.
        random.seed()
