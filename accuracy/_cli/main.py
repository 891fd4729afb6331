"""The entry point, which turns expected failures into one message and an exit status."""

import io
import logging
import signal
import sys
from typing import NoReturn

from accuracy._cli.commands import app
from accuracy._support.errors import InputError, KernelError
from accuracy._support.text import printable


def _fail(status: int, message: str) -> NoReturn:
    print("accuracy:", "\n".join(map(printable, message.splitlines())), file=sys.stderr)
    sys.exit(status)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as on stderr: the locale may lack a name's letters
    log = logging.getLogger("accuracy")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    for stop in (signal.SIGINT, signal.SIGTERM):  # either saves the partial run
        signal.signal(stop, signal.default_int_handler)
    try:
        app(prog_name="accuracy")
    except InputError as error:
        _fail(2, str(error))
    except KernelError as error:
        _fail(3, str(error))
    except OSError as error:
        _fail(2, f"{error.filename}: {error.strerror}." if error.filename else str(error))
