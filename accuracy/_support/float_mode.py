"""The thread's floating-point mode (rounding direction, flush-to-zero), which a kernel is free to change."""

import ctypes
import struct
import sys

_libm = ctypes.PyDLL(None)  # These calls are too short to let other threads run.
_Mode = ctypes.c_char * 64  # This is more than sizeof(fenv_t) on every supported platform.
_DEFAULT = ctypes.byref(ctypes.c_char.in_dll(_libm, "_FE_DFL_ENV")) if sys.platform == "darwin" else ctypes.c_void_p(-1)
_TELLING_SUMS = ((5e-324, 5e-324), (1.0, 1e-30), (1.0, -1e-30))


def current_mode() -> bytes:
    buffer = _Mode()
    _libm.fegetenv(buffer)
    return buffer.raw


def same_mode(first: bytes, second: bytes) -> bool:
    """Modes are compared by their effect, as a mode also holds flags that any arithmetic sets."""

    def effect(mode: bytes) -> bytes:
        with float_mode(mode):
            return struct.pack("3d", *(a + b for a, b in _TELLING_SUMS))

    return effect(first) == effect(second)


class float_mode:
    """Runs the body in `mode`, by default IEEE 754's, and undoes whatever the body does to the mode."""

    def __init__(self, mode: bytes | None = None) -> None:
        self.mode, self.before = mode or _DEFAULT, _Mode()

    def __enter__(self) -> None:
        _libm.fegetenv(self.before)
        _libm.fesetenv(self.mode)

    def __exit__(self, *_: object) -> None:
        _libm.fesetenv(self.before)
