"""The failures that users are expected to meet, and the wording they share."""

import difflib
import importlib
from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Wrong use or bad input. The command exits with status 2."""


class KernelError(RuntimeError):
    """The kernel or its device failed. The command exits with status 3.

    When a sweep raises it, `run` is the incomplete run, holding what was measured.
    """

    run: Any = None


def unknown(what: str, given: object, known: Iterable[str], *, listed: bool = True) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest. `listed`: `accuracy list` has them."""
    names = sorted(known)
    nearest = difflib.get_close_matches(str(given).lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    if 0 < len(names) <= 32:
        hint += f"Choose from {', '.join(names)}."
    elif listed:
        hint += "`accuracy list` shows the choices."
    return InputError(f"unknown {what} {given!r}. {hint}".strip())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs {module}, which cannot be imported ({error}). "
            f"Install it with: pip install 'kernel-accuracy[{extra}]'"
        ) from error


def newer_format(path: object, version: object, known: int) -> InputError:
    return InputError(
        f"{path} has format version {version}, newer than the {known} that this release reads. Upgrade kernel-accuracy."
    )
