"""Numba's disk cache, made quicker to open, safe for several processes, and aware of inlined code."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from accuracy._support.loading import PACKAGE, digest_files

# Numba looks only at the file of the function itself, not at those that lend it helpers and constants.
_LENDERS = (
    "_support/jit.py",
    "_formats/compiled.py",
    "_references/reduction.py",
    "_references/taylor.py",
    "emulation/_primitives.py",
    *(f"_measure/{name}.py" for name in ("classify", "counting", "tables")),
)
_DIGEST = digest_files(PACKAGE / name for name in _LENDERS)


class Cache(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), _DIGEST

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Numba would set up its whole compiler, which takes half a second
        with self._locked(fcntl.LOCK_SH):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        with self._locked(fcntl.LOCK_EX):  # or two processes may file different code under one name
            super().save_overload(signature, data)

    @contextmanager
    def _locked(self, kind: int) -> Iterator[None]:
        os.makedirs(self.cache_path, exist_ok=True)
        folder = os.open(self.cache_path, os.O_RDONLY)
        try:
            fcntl.flock(folder, kind)
            yield
        finally:
            os.close(folder)
