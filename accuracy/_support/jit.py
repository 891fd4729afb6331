"""Numba, with the project's settings: cached on disk, IEEE arithmetic, no lock held.

Compiled code fills a slice with a loop: assigning an array to one takes two seconds to compile, for its error message.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from llvmlite import binding as llvm
from numba import types
from numba.extending import intrinsic

from accuracy._support.jit_calls import Jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """For a loop. Its callers hold no copy of it, so a call costs some nanoseconds."""
    return cast(Function, Jitted(function, is_apart=True, makes_arrays=True))


def borrowing(function: Function) -> Function:
    """For a loop that makes no array. It counts no references, which would cost a tile a third of its time."""
    return cast(Function, Jitted(function, is_apart=True, makes_arrays=False))


def inlined(function: Function) -> Function:
    """For a helper that makes no array. It vanishes into the loop that calls it, so that the loop is vectorised."""
    return cast(Function, Jitted(function, is_apart=False, makes_arrays=False, forceinline=True))


def shared(function: Function) -> Function:
    """For a helper of many callers, which would take long to compile if each had its own copy."""
    return cast(Function, Jitted(function, is_apart=False, makes_arrays=True))


@contextmanager
def interleaving() -> Iterator[None]:
    """For compiling a long chain of dependent operations, which runs faster on four vectors at a time."""
    llvm.set_option("", "-force-vector-interleave=4")
    try:
        yield
    finally:
        llvm.set_option("", "-force-vector-interleave=0")


def _reinterpret(source: Any, target: Any) -> Callable[[Any], Any]:
    def typed(_context: Any, _value: Any) -> Any:
        return target(source), lambda context, builder, _, args: builder.bitcast(
            args[0], context.get_value_type(target)
        )

    return cast(Callable[[Any], Any], intrinsic(typed))


def _fma(_context: Any, kind: Any, _factor: Any, _addend: Any) -> Any:
    return kind(kind, kind, kind), lambda _, builder, __, args: builder.fma(*args)


def _reduction(operation: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    """For numbers that are never NaN, in any order: only so does a float sum, minimum or maximum vectorise."""

    def typed(_context: Any, kind: Any, _other: Any) -> Any:
        return kind(kind, kind), lambda _, builder, __, args: operation(builder, *args, ("reassoc", "nnan", "nsz"))

    return cast(Callable[[Any, Any], Any], intrinsic(typed))


def _choosing(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b, flags: builder.select(
        builder.fcmp_ordered(comparison, a, b, flags=flags), a, b, flags=flags
    )


def _widest_vectors(_context: Any) -> Any:
    """LLVM keeps to 256 bits on Intel's processors with AVX-512, unless a function asks for more."""

    def ask(context: Any, builder: Any, *_: Any) -> Any:
        # The attributes are a set, whose own `add` takes only those that have no value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return types.none(), ask


use_widest_vectors: Callable[[], None] = intrinsic(_widest_vectors)
plus = _reduction(lambda builder, a, b, flags: builder.fadd(a, b, flags=flags))
lesser, greater = _reduction(_choosing("<")), _reduction(_choosing(">"))
double_bits = _reinterpret(types.float64, types.int64)
double_from_bits = _reinterpret(types.int64, types.float64)
single_bits = _reinterpret(types.float32, types.int32)
single_from_bits = _reinterpret(types.int32, types.float32)
fma: Callable[[Any, Any, Any], Any] = intrinsic(_fma)
