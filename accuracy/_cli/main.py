"""The entry point, which turns every failure into one message and an exit status."""

import atexit
import contextlib
import enum
import gc
import io
import logging
import os
import signal
import sys
import traceback
from typing import NoReturn

from accuracy._cli.gate_failed import GateFailed
from accuracy._support.errors import InputError, KernelError, describe
from accuracy._support.garbage import without_collecting
from accuracy._support.text import printable

_COMMANDS_WITH_WORKERS = ("sweep", "check", "report", "explain")


class Status(enum.IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    KERNEL_FAILED = 3
    UNEXPECTED = 4
    INTERRUPTED = 128 + signal.SIGINT
    PIPE_CLOSED = 128 + signal.SIGPIPE


def main(owns_process: bool = True) -> NoReturn:
    try:
        try:
            with _getting_ahead() if owns_process else contextlib.nullcontext():
                _run()
        finally:
            if sys.stdout:
                sys.stdout.flush()
        status = Status.DONE
    except BaseException as error:
        status, message = _status_and_message(error)
        with contextlib.suppress(OSError):
            if status == Status.UNEXPECTED and os.environ.get("ACCURACY_DEBUG"):
                traceback.print_exception(error)
            if message:
                print("accuracy:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
    _drop_unwritten()
    sys.exit(int(status))


def _getting_ahead() -> contextlib.AbstractContextManager[None]:
    if len(sys.argv) < 2 or sys.argv[1] not in _COMMANDS_WITH_WORKERS or "--help" in sys.argv:
        return contextlib.nullcontext()
    from accuracy._workers.template import template_running

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on the workers' cores.
    return template_running()


def _run() -> None:
    with without_collecting():
        from accuracy._cli.commands import app  # A broken install, too, must not look like a failed gate.

    atexit.register(gc.freeze)  # Otherwise Python searches all modules for garbage as it exits.

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack the letters of a name.
    log = logging.getLogger("accuracy")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    for stop in (signal.SIGINT, signal.SIGTERM):  # Either signal saves the partial run.
        signal.signal(stop, signal.default_int_handler)
    app(prog_name="accuracy")


def _status_and_message(error: BaseException) -> tuple[Status, str]:
    match error:
        case GateFailed():
            return Status.GATE_FAILED, ""
        case SystemExit(code=Status.DONE | Status.BAD_INPUT | Status.INTERRUPTED as code):  # Typer has said why.
            return Status(code), ""
        case SystemExit() if error.__context__:  # Typer exits with 1 on a closed pipe and on an abort.
            return _status_and_message(error.__context__.__cause__ or error.__context__)
        case KeyboardInterrupt():
            return Status.INTERRUPTED, ""
        case BrokenPipeError(filename=None):
            return Status.PIPE_CLOSED, ""
        case InputError():
            return Status.BAD_INPUT, str(error)
        case KernelError():
            return Status.KERNEL_FAILED, str(error)
        case OSError():
            return Status.BAD_INPUT, f"{error.filename}: {error.strerror}." if error.filename else str(error)
    said = describe(error).strip().rstrip(".:")
    return Status.UNEXPECTED, f"unexpected {said}. Set ACCURACY_DEBUG=1 to see where it arose."


def _drop_unwritten() -> None:
    """Drops output that cannot be written. Python would try again as it exits, and change our exit status."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
