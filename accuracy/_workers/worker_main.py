"""The main program of a worker or a template. It ties its life to its parent's before it imports anything slow."""

import fcntl
import gc
import os
import signal
import socket
import sys
import threading
from multiprocessing.connection import Connection, wait
from pathlib import Path


def _die_with_parent(lifeline: int) -> None:
    """Kills this process group when the parent's end of the pipe closes."""

    def await_end() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    if hasattr(fcntl, "F_SETSIG"):  # Linux does it itself, even while a kernel holds the interpreter's lock.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        if wait([lifeline], 0):  # It has closed already, so no signal will come.
            await_end()
    else:
        threading.Thread(target=await_end, daemon=True).start()


if __name__ == "__main__":
    role, channel, lifeline = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    _die_with_parent(lifeline)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path.append(str(Path(__file__).parents[2]))  # The package need not be installed.
    gc.disable()  # Imports make no garbage, and looking for it takes a fifth of their time.
    from accuracy._workers import forking
    from accuracy._workers.serving import serve

    try:
        if role == "template":
            forking.prepare()
            channel, own_lifeline = forking.fork_on_request(socket.socket(fileno=channel))
            os.close(lifeline)
            _die_with_parent(own_lifeline)
        os.set_inheritable(channel, False)  # Otherwise a kernel's child would hide this process's death.
        gc.freeze()
        gc.enable()
        serve(Connection(channel), is_fork=role == "template")
    except (EOFError, ConnectionError):
        sys.exit(0)
