"""The thread's floating-point mode (rounding direction, flush-to-zero), which a kernel is free to change."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_libm = ctypes.CDLL(None)
_FENV_BYTES = 64  # above sizeof(fenv_t) on every supported platform
_DEFAULT = ctypes.byref(ctypes.c_char.in_dll(_libm, "_FE_DFL_ENV")) if sys.platform == "darwin" else ctypes.c_void_p(-1)


def current_mode() -> bytes:
    buffer = ctypes.create_string_buffer(_FENV_BYTES)
    _libm.fegetenv(buffer)
    return buffer.raw


@contextmanager
def float_mode(mode: bytes | None = None) -> Iterator[None]:
    """Runs the body in `mode`, by default IEEE 754's, and undoes whatever the body does to the mode."""
    before = current_mode()
    _libm.fesetenv(mode or _DEFAULT)
    try:
        yield
    finally:
        _libm.fesetenv(before)
