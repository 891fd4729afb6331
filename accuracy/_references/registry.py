"""Finding a reference by name."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from accuracy._references import functions
from accuracy._references.custom import custom_reference
from accuracy._references.reference import Reference
from accuracy._support.errors import InputError, unknown
from accuracy._support.loading import find_function, load_module, split_name

ReferenceName = str | Callable[..., Any]
PREDICATES = ("isnan", "isinf")
_OTHER_NAMES = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "psi": "digamma",
    "gammaln": "lgamma",
    "tgamma": "gamma",
    "expit": "sigmoid",
    "logistic": "sigmoid",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "true_divide": "div",
    "power": "pow",
    "maximum": "max",
    "minimum": "min",
    "fmax": "max",
    "fmin": "min",
    "fix": "trunc",
    "swish": "silu",
    "nearbyint": "rint",
    "roundeven": "rint",
    "around": "rint",
    "erf_inv": "erfinv",
    "ln": "log",
}
# Functions that mean something else in these libraries than their name does in C.
_LIBRARY_NAMES = {
    **dict.fromkeys(("numpy:round", "torch:round", "torch.special:round", "jax.numpy:round"), "rint"),
    "jax.nn:gelu": "gelu_tanh",
}


@cache
def built_in() -> dict[str, Reference | Callable[..., Reference]]:
    modules = pkgutil.iter_modules(functions.__path__, f"{functions.__name__}.")
    entries = [entry for module in modules for entry in importlib.import_module(module.name).REFERENCES]
    return {entry.name if isinstance(entry, Reference) else entry.__name__: entry for entry in entries}


def named_like(place: str, function: str) -> str | None:
    """The reference that a function's name suggests: `logf` is `log`."""
    if known := _LIBRARY_NAMES.get(f"{place}:{function}"):
        return known
    name = function.rpartition(".")[2]
    for candidate in (name, name.removesuffix("f"), name.removesuffix("_golden")):
        if (found := _OTHER_NAMES.get(candidate, candidate)) in built_in():
            return found
    return None


def _entry(ref: ReferenceName, folder: Path) -> Reference | Callable[..., Any]:
    if not isinstance(ref, str):
        return ref
    place, function = split_name(ref)
    if function:
        return find_function(load_module(place, folder), place, function)
    if ref not in built_in():
        raise unknown("reference", ref, built_in())
    return built_in()[ref]


def parameter_names(entry: Reference | Callable[..., Any]) -> list[str]:
    if isinstance(entry, Reference):
        return []
    names = list(inspect.signature(entry).parameters)
    return names if entry in built_in().values() else names[1:]


def find_reference(
    ref: ReferenceName,
    params: Mapping[str, Any] | None = None,
    offered: Mapping[str, Any] | None = None,
    folder: Path = Path(),
) -> tuple[Reference, dict[str, Any]]:
    """The reference and its parameters: all of `params`, and those of `offered` that it takes."""
    entry = _entry(ref, folder)
    name = ref if isinstance(ref, str) else getattr(ref, "__name__", "reference")
    accepted = parameter_names(entry)
    for key in params or {}:
        if not accepted:
            raise InputError(f"the reference {name} takes no parameters, but was given {key!r}.")
        if key not in accepted:
            raise unknown(f"parameter of the reference {name}", key, accepted)
    chosen = {key: value for key, value in (offered or {}).items() if key in accepted} | dict(params or {})
    if isinstance(entry, Reference):
        return entry, chosen
    return entry(**chosen) if entry in built_in().values() else custom_reference(name, entry, chosen), chosen
