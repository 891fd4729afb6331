"""Starting a new Python process that ends when this one does. It imports nothing slow, so that it can be done first."""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping

# Each worker has one core. Freed arrays are reused rather than handed back to the system and faulted in again.
WORKER_DEFAULTS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_TOP_PAD_"), str(64 << 20)),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
_PROGRAM = os.path.join(os.path.dirname(os.path.realpath(__file__)), "worker_main.py")


def launch(role: str, channel: socket.socket, lifeline: int, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """The role is "worker" or "template". The process dies when the other end of the pipe `lifeline` closes."""
    descriptors = channel.fileno(), lifeline
    return subprocess.Popen(
        [sys.executable, "-P", _PROGRAM, role, *map(str, descriptors)],
        stdin=subprocess.DEVNULL,
        stdout=2,  # Whatever a kernel prints must not spoil --json.
        pass_fds=descriptors,
        env=environment,
        start_new_session=True,
    )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
