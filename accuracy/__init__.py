"""How wrong an elementwise floating-point kernel is, where, and why.

    import accuracy
    print(accuracy.sweep(my_log, "bf16", ref="log"))

The names here, `accuracy.emulation` and `accuracy.testing` are the public API; the rest is private.
"""

import importlib
from typing import TYPE_CHECKING

from accuracy._support.errors import InputError, KernelError
from accuracy._support.version import __version__

if TYPE_CHECKING:
    from accuracy._api.catalogue import choices as list
    from accuracy._api.judging import Check, check, compare, report
    from accuracy._api.measuring import explain, inputs, probe, score, sweep
    from accuracy._api.run import Run, load
    from accuracy._ascend.cases.converting import cases
    from accuracy._ascend.squeeze_v2.rule import squeeze_shape
    from accuracy._ascend.squeeze_v2.study import shapes

# Without `list`, so that `from accuracy import *` leaves the built-in alone.
__all__ = [
    "Check",
    "InputError",
    "KernelError",
    "Run",
    "__version__",
    "cases",
    "check",
    "compare",
    "explain",
    "inputs",
    "load",
    "probe",
    "report",
    "score",
    "shapes",
    "squeeze_shape",
    "sweep",
]

# Imported on first use, so that `accuracy --help` need not wait for NumPy.
_HOMES = {
    "list": "_api.catalogue",
    **dict.fromkeys(("Check", "check", "compare", "report"), "_api.judging"),
    **dict.fromkeys(("explain", "inputs", "probe", "score", "sweep"), "_api.measuring"),
    **dict.fromkeys(("Run", "load"), "_api.run"),
    "cases": "_ascend.cases.converting",
    "shapes": "_ascend.squeeze_v2.study",
    "squeeze_shape": "_ascend.squeeze_v2.rule",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("emulation", "testing"):
            return importlib.import_module(f"accuracy.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'accuracy' has no attribute {name!r}")
        from accuracy._support.garbage import without_collecting

        with without_collecting():
            home = importlib.import_module(f"accuracy.{_HOMES[name]}")
        return getattr(home, "choices" if name == "list" else name)

    def __dir__() -> list[str]:
        return [*__all__, "emulation", "list", "testing"]
