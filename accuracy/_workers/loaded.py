"""The code that a process has loaded, which shows what a kernel imports or opens only once it runs."""

import functools
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import deflate
import numpy as np

from accuracy._support.arrays import Array
from accuracy._support.loading import is_installed, module_files

Stamps = dict[str, str]
"""For each path, a text that changes when the file's content does."""
UNKNOWN = "unknown"
"""The stamp of code that is no longer on disk as it was loaded. No file has it."""

_MAPS, _STATUS = Path("/proc/self/maps"), Path("/proc/self/status")
_CODE_SIZE = re.compile(rb"VmLib:\s*([1-9]\d*)")
_MAPPED_CODE = re.compile(r" r-x\S \S+ \S+ \S+ +(/.*?)( \(deleted\))?$", re.MULTILINE)
_LARGEST_INSTALLED = 1 << 25
"""Only the size of a larger installed file counts. Those few hold gigabytes, and any new build changes it."""
_PIECE = 1 << 18


class LoadedFiles:
    """Stamps each module and shared library when it is first seen, since the file may be rebuilt later."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.modules: list[ModuleType] = []
        self.code_size: list[bytes] = []

    def news(self) -> Array:
        """Rows of path and stamp, for the files loaded since the last call."""
        # This runs after every block, and most blocks load nothing.
        libraries = self._libraries_if_changed() if sys.platform == "linux" else []
        before, self.modules = self.modules, list(sys.modules.values())
        imported = () if self.modules == before else module_files().values()
        files = {*imported, *(path for path, _ in libraries)} - self.seen
        self.seen |= files
        stamps = stamps_of(files)
        stamps |= {path: UNKNOWN for path, is_replaced in libraries if is_replaced and path in stamps}
        return np.array(list(stamps.items()), object)

    def _libraries_if_changed(self) -> list[tuple[str, str]]:
        before, self.code_size = self.code_size, _CODE_SIZE.findall(_STATUS.read_bytes())
        return [] if before and self.code_size == before else _MAPPED_CODE.findall(os.fsdecode(_MAPS.read_bytes()))


def stamps_of(paths: Iterable[str]) -> Stamps:
    """A file that cannot be read gets no stamp."""
    stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
            stamps[path] = _stamp(path, status.st_size, status.st_ctime_ns)
        except OSError:
            continue
    return stamps


@functools.cache
def _stamp(path: str, size: int, _changed_at: int) -> str:
    checksum = 0
    if size <= _LARGEST_INSTALLED or not is_installed(path):
        with open(path, "rb", buffering=0) as stream:
            while piece := stream.read(_PIECE):
                checksum = deflate.crc32(piece, checksum)
    return f"{size}:{checksum:08x}"
