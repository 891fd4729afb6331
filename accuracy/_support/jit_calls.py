"""Calls from one compiled function to another, arranged so that Numba compiles each thing once.

Left alone, Numba gives each helper an entry for Python, compiles it again for each constant that is passed to it, and
optimises it anew inside every caller. That more than doubles the wait in a first sweep.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from numba import types
from numba.core.registry import CPUDispatcher
from numba.core.targetconfig import ConfigStack

from accuracy._support.garbage import without_collecting
from accuracy._support.jit_cache import DiskCache

_OPTIONS = {"nopython": True, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


class _Cached(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], is_apart: bool, **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options)
        self._cache = DiskCache(self, is_apart)

    def compile(self, signature: Any) -> Any:
        with self._cache.compiling(), without_collecting():
            return super().compile(signature)


class Jitted(_Cached):
    """Python calls this. Compiled code calls `callee`, which is copied into the caller unless it `is_apart`."""

    def __init__(self, function: Callable[..., Any], is_apart: bool, makes_arrays: bool, **options: bool) -> None:
        super().__init__(function, False, nogil=True, _nrt=True, **options)
        self.is_apart, self.makes_arrays, self.options = is_apart, makes_arrays, options

    @cached_property
    def callee(self) -> Any:
        return _Cached(self.py_func, self.is_apart, no_cpython_wrapper=True, _nrt=self.makes_arrays, **self.options)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        template, *rest = self.callee.get_call_template(tuple(map(_without_constants, args)), kws)
        models = self.targetctx.data_model_manager
        returns_array = any(models[each.return_type].contains_nrt_meminfo() for each in template.cases)
        # Where one side counts references and the other does not, the array would leak or be freed twice.
        if returns_array and not (self.makes_arrays and ConfigStack().top().nrt):
            raise TypeError(f"{self.__name__} returns an array, so it and its caller must be `compiled` or `shared`.")
        return template, *rest

    def get_overload(self, signature: Any) -> Any:
        return self.callee.get_overload(signature)


def _without_constants(kind: Any) -> Any:
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([_without_constants(each) for each in kind])
    return types.unliteral(kind)
