"""A disk cache for Numba that is quick to open, safe for several processes, and never stale or damaged unnoticed.

It rests on Numba's private interface. If loading or saving fails through that, or through the disk, the function is
compiled afresh. Numba's own cache is no fallback, since it would miss changes to inlined code.
"""

import contextlib
import hashlib
import importlib
import logging
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from accuracy._support.cache import cache_folder
from accuracy._support.files import locked, replacing
from accuracy._support.fingerprint import fingerprint

log = logging.getLogger("accuracy")
_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_SEAL_BYTES = hashlib.sha256().digest_size
_MOST_WAIT_SECONDS = 60


class _Callee(NamedTuple):
    """A function that is apart from its callers."""

    module: str
    name: str
    arguments: tuple[Any, ...]

    def address(self) -> int:
        """Loads it, or compiles it. Its symbol may differ from process to process."""
        jitted = getattr(importlib.import_module(self.module), self.name).callee
        jitted.compile(self.arguments)
        result = jitted.overloads[self.arguments]
        if not (address := result.library.get_pointer_to_function(result.fndesc.llvm_func_name)):
            raise LookupError(self.name)
        return int(address)


_APART: dict[str, _Callee] = {}
"""By symbol."""


def _core(module: str) -> Any:
    return importlib.import_module(f"numba.core.{module}")


def _fields_in(kinds: Iterable[Any]) -> list[Any]:
    """The names in named tuples, which the names of Numba's types leave out."""
    return [
        (getattr(each, "fields", ()), _fields_in(each)) for each in kinds if isinstance(each, numba.types.BaseTuple)
    ]


@contextlib.contextmanager
def _optional() -> Iterator[None]:
    try:
        yield
    except Exception:
        log.debug("The cache of compiled code cannot be used.", exc_info=True)


def start_runtime() -> None:
    """Does now what loading the first function would. It is only for a process of our own."""
    with _optional():
        llvm.ffi.lib._lock._cblist.clear()  # Numba times each call of LLVM, which takes a fifth of the time to load.
    with _optional():
        _core("runtime").rtsys.initialize(_core("registry").cpu_target.target_context)


class DiskCache:
    """One file for each signature: a seal, then the machine code. The seal covers that code and its source.

    A function that `is_apart` is not copied into its callers. Their files name it, and it is loaded with them.
    """

    cache_path = None

    def __init__(self, jitted: Any, is_apart: bool) -> None:
        self.jitted, self.function = jitted, jitted.py_func
        self.source = Path(self.function.__code__.co_filename)
        self.is_apart = is_apart and "." not in self.function.__qualname__  # Only so can it be found by its name.
        self.held = contextlib.ExitStack()

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        """Numba loads or compiles within this."""
        with global_compiler_lock, self.held:
            yield

    def load_overload(self, *arguments: Any, **_: Any) -> Any:
        with _optional():
            signature, context = arguments
            name = self._file_name(signature, context.codegen())
            if not (payload := self._find(name)):
                self._await_turn(name)
                payload = self._find(name)
            if payload:
                callees, parts = pickle.loads(payload)
                _core("runtime").rtsys.initialize(context)  # Setting up the whole compiler takes half a second.
                for symbol, callee in callees.items():
                    llvm.add_symbol(symbol, callee.address())
                result = _core("compiler").CompileResult._rebuild(context, *parts)
                self._set_apart(result)
                return result
        return None

    def save_overload(self, *arguments: Any, **_: Any) -> None:
        with _optional():
            signature, result = arguments
            self._set_apart(result)
            if result.library.has_dynamic_globals:  # The code holds addresses of this process.
                return
            payload, name = self._payload(result), self._file_name(signature, result.codegen)
            for folder in self._folders():
                with contextlib.suppress(OSError):
                    with replacing(folder / name) as stream:
                        stream.write(self._seal(payload) + payload)
                    return

    def _set_apart(self, result: Any) -> None:
        if self.is_apart:
            _APART[result.fndesc.llvm_func_name] = _Callee(
                self.function.__module__, self.function.__name__, tuple(result.signature.args)
            )
            result.library._shared_module = llvm.parse_assembly("")  # Numba links this into each caller.

    def _payload(self, result: Any) -> bytes:
        (name, kind, (code, bitcode)), *parts, environments = result._reduce()
        if self.is_apart or not self.jitted.targetoptions.get("no_cpython_wrapper"):
            # No caller copies this code, so Numba needs only the name of its entry. Reading more would take long.
            entry = result.fndesc.llvm_func_name if self.is_apart else result.fndesc.llvm_cpython_wrapper_name
            bitcode = llvm.parse_assembly(f'define void @"{entry}"() {{ unreachable }}').as_bitcode()
        symbols = [each.name for each in result.library._final_module.functions if each.is_declaration]
        callees = {symbol: _APART[symbol] for symbol in symbols if symbol in _APART}
        # An environment holds the Python objects that a helper needs, and most hold none. Loading one imports the
        # helper's module, which for NumPy's functions takes half a second.
        environments = tuple(each for each in environments if each.consts)
        return bytes(_core("serialize").dumps((callees, ((name, kind, (code, bitcode)), *parts, environments))))

    def _await_turn(self, name: str) -> None:
        """Workers need the same code at the same time. One compiles it, and the others leave their cores free."""
        for folder in self._folders():
            with contextlib.suppress(OSError):
                self.held.enter_context(locked(folder / name, _MOST_WAIT_SECONDS, "another process is stuck."))
                return

    def _find(self, name: str) -> bytes | None:
        return next(filter(None, (self._read(folder / name) for folder in self._folders())), None)

    def _folders(self) -> Iterator[Path]:
        yield Path(os.environ.get("NUMBA_CACHE_DIR") or self.source.parent / "__pycache__")
        yield cache_folder() / "compiled"

    def _file_name(self, signature: Any, codegen: Any) -> str:
        variant = (
            self.function.__qualname__,
            sorted(self.jitted.targetoptions.items()),
            signature,
            _fields_in(signature),
        )
        key = repr((str(self.source), variant, codegen.magic_tuple(), _VERSIONS))
        return f"{self.source.stem}.{self.function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.jit"

    def _seal(self, payload: bytes) -> bytes:
        return hashlib.sha256(fingerprint(self.jitted) + payload).digest()

    def _read(self, path: Path) -> bytes | None:
        try:
            content = path.read_bytes()
        except OSError:
            return None
        seal, payload = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
        return payload if seal == self._seal(payload) else None
