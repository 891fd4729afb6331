"""The main program of a worker process: it holds one Bench at a time and answers calls on it."""

import fcntl
import os
import pickle
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_LOAD_SECONDS = 300


def _die_with_parent(lifeline: int) -> None:
    """The system kills this process group when the parent's end of the pipe closes, whatever the kernel is doing."""
    if hasattr(fcntl, "F_SETSIG"):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve(connection: Connection) -> None:
    import numpy as np

    from accuracy._measure.bench import Bench
    from accuracy._support.errors import InputError, KernelError
    from accuracy._support.float_mode import current_mode, same_mode
    from accuracy._support.loading import forget_user_modules

    positions = np.memmap(Path(os.environ["TMPDIR"], "positions"), np.int64, "r+").view(np.ndarray)
    bench: Any = None
    mode = current_mode()
    while True:
        method, arguments = connection.recv()
        try:
            if method == "open":
                pickled_job, sys.path[:] = arguments
                forget_user_modules()
                signal.alarm(_LOAD_SECONDS)
                job = pickle.loads(pickled_job)
                bench = Bench(job, lambda stretch: positions.put((0, 1), stretch or 0), supervised=True)
                signal.alarm(0)
                answer: tuple[str, Any] = ("done", (bench.setup, same_mode(mode, current_mode())))
            else:
                answer = ("done", getattr(bench, method)(*arguments))
        except (InputError, KernelError) as error:
            answer = ("raise", type(error)(str(error)))
        except Exception:
            answer = ("raise", RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))
        sys.stdout.flush()
        connection.send(answer)


if __name__ == "__main__":
    channel, lifeline = map(int, sys.argv[1:])
    _die_with_parent(lifeline)
    os.set_inheritable(channel, False)  # or a kernel's child would hide this process's death
    sys.path.append(str(Path(__file__).parents[2]))  # the package need not be installed
    try:
        serve(Connection(channel))
    except (EOFError, ConnectionError):
        sys.exit(0)
