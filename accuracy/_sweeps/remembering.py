"""Keeping long runs of the built-in models in the cache, so that `check` and `report` need not repeat them.

Only this package and its libraries decide such a run. A user's kernel or reference may read anything, so it is always
measured again.
"""

import contextlib
import dataclasses
import functools
import hashlib
import json
import sys
from importlib import metadata
from pathlib import Path

from accuracy._references.registry import built_in
from accuracy._results import storage
from accuracy._results.record import Record
from accuracy._runners.offered import MODELS
from accuracy._scoring.setup import Setup
from accuracy._support.cache import cache_folder
from accuracy._support.errors import InputError
from accuracy._support.loading import PACKAGE
from accuracy._sweeps.request import Request

FEWEST_INPUTS = 1 << 26
"""A shorter sweep takes about a second."""
_LIBRARIES = ("llvmlite", "ml_dtypes", "mpmath", "numba", "numpy", "python-flint", "scipy")
_DIGITS = 32


def is_built_in(request: Request) -> bool:
    """Whether the kernel and the reference are both this package's own."""
    is_model = isinstance(request.kernel, str) and request.kernel in MODELS
    return is_model and (request.ref is None or (isinstance(request.ref, str) and request.ref in built_in()))


def has_runs() -> bool:
    """Whether this very code has made a long run before."""
    return any((cache_folder() / "runs").glob(f"{_code_digest()}-*.run"))


def place_for(request: Request, setup: Setup) -> Path | None:
    """The file for this very sweep, if it may be remembered."""
    if not is_built_in(request) or setup.inputs < FEWEST_INPUTS or setup.search or setup.no_fast_paths:
        return None
    sweep = hashlib.sha256(json.dumps(dataclasses.asdict(setup), sort_keys=True).encode()).hexdigest()
    return cache_folder() / "runs" / f"{_code_digest()}-{sweep[:_DIGITS]}.run"


def recall(place: Path, setup: Setup) -> Record | None:
    with contextlib.suppress(InputError, OSError):  # A missing or damaged run is measured again.
        if (record := storage.load(place)).complete and record.setup == setup:
            return record
    return None


def remember(place: Path, record: Record) -> None:
    """It also drops the runs that other code has made."""
    with contextlib.suppress(InputError, OSError):
        storage.save(record, place)
        for other in place.parent.glob(f"{'?' * _DIGITS}-{'?' * _DIGITS}.run"):
            if not other.name.startswith(_code_digest()):
                other.unlink()


@functools.cache
def _code_digest() -> str:
    digest = hashlib.sha256(repr([sys.version, *map(metadata.version, _LIBRARIES)]).encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:_DIGITS]
