"""What a kernel is doing, noted where its executor can read it even after a crash."""

import enum
import struct
import time
from pathlib import Path

import numpy as np

from accuracy._inputs.sets import Stretch

LOAD_SECONDS = 300
WARM_UP_FACTOR = 10
"""A warm-up may take so many times the timeout."""
_START, _STOP, _PHASE, _DEADLINE = _FIELDS = range(4)
_ALL_FIELDS = struct.Struct(f"{len(_FIELDS)}q")


class Phase(enum.IntEnum):
    NONE = 0
    LOADING = enum.auto()
    WARM_UP = enum.auto()
    FIRST_CALL = enum.auto()
    """The first call with arrays of some shape, in which a kernel may compile itself."""
    CALL = enum.auto()
    TRACING = enum.auto()


class Watch:
    """With a `file`, two processes share it: a message for each call of the kernel would cost a tenth of the time."""

    def __init__(self, file: Path | None = None) -> None:
        if file is None:
            self.fields = np.zeros(len(_FIELDS), np.int64)
        else:
            mode = "r+" if file.exists() else "w+"
            self.fields = np.memmap(file, np.int64, mode, shape=len(_FIELDS)).view(np.ndarray)  # type: ignore[call-overload]
        self.memory = self.fields.data
        """The fields again, as they are quicker to write."""

    def clear(self) -> None:
        self.fields[:] = 0

    def during(self, phase: Phase, seconds: float | None, stretch: Stretch | None = None) -> "Watch":
        """For a `with` statement."""
        # The monotonic clock is the same in every process.
        deadline = time.monotonic_ns() + int(seconds * 1e9) if seconds else 0
        start, stop = stretch or (0, 0)
        _ALL_FIELDS.pack_into(self.memory, 0, start, stop, phase, deadline)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.memory[_DEADLINE] = 0

    @property
    def stretch(self) -> Stretch | None:
        """The positions in the kernel's latest call, if they are a stretch of the sweep."""
        return (int(self.fields[_START]), int(self.fields[_STOP])) if self.fields[_STOP] else None

    @property
    def phase(self) -> Phase:
        return Phase(self.fields[_PHASE])

    @property
    def is_overdue(self) -> bool:
        now = time.monotonic_ns()
        return 0 < int(self.fields[_DEADLINE]) < now
