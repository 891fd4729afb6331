"""A digest of all that Numba compiles into a function: its code, its helpers' code, and the constants that they name.

Numba's own cache looks only at the function's file, and so misses a change to a helper or constant from another.
"""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {*sys.stdlib_module_names, "llvmlite", "numba", "numpy"}
"""Their names stand for their code, since their versions are part of each cache entry's name."""


def fingerprint(jitted: Any) -> bytes:
    reached = [jitted]
    for each in reached:  # The list grows meanwhile.
        reached += [helper for helper in _own_share(each)[1] if helper not in reached]
    return hashlib.sha256(b"".join(_own_share(each)[0] for each in reached)).digest()


@cache
def _own_share(jitted: Any) -> tuple[bytes, list[Any]]:
    """The digest of one compiled function, and the compiled helpers that it names."""
    seen: dict[Any, None] = {}
    parts = [sorted(jitted.targetoptions.items()), *_parts(jitted.py_func, (), seen)]
    return hashlib.sha256(repr(parts).encode()).digest(), [each for each in seen if hasattr(each, "py_func")]


def _parts(value: Any, names: tuple[str, ...], seen: dict[Any, None]) -> Iterator[object]:
    """`names` are all that the code at hand mentions, any of which may be an attribute of a module."""
    yield type(value).__name__
    inner: list[Any] = []
    if isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__) and (value, names) not in seen:
            seen[value, names] = None
            inner = [vars(value)[name] for name in names if name in vars(value)]
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        if not _is_library(value.__module__) and value not in seen:
            seen[value] = None
            names = tuple(_names_in(value.__code__))
            inner = [value.__code__, value.__defaults__, [cell.cell_contents for cell in value.__closure__ or ()]]
            inner += [value.__globals__[name] for name in names if name in value.__globals__]
    elif hasattr(value, "py_func"):
        yield value.__module__, value.__qualname__
        seen[value] = None
    elif hasattr(value, "__wrapped__"):  # It is an intrinsic.
        inner = [value.__wrapped__]
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        inner = list(value.co_consts)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        inner = list(value)
    elif isinstance(value, type):
        yield repr(value), getattr(value, "_fields", None), getattr(value, "__members__", None)
    else:  # An object that shows only its address never matches an earlier digest, which is safe.
        yield repr(value)
    for each in inner:
        yield from _parts(each, names, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES
