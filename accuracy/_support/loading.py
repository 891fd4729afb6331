"""Finding users' functions, named as `module:function` or `path/to/file.py:function`."""

import contextlib
import csv
import functools
import hashlib
import importlib
import linecache
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from accuracy._support.errors import InputError, describe, import_extra, unknown

PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), f"{PACKAGE}/")
_EXTRAS = ("torch", "jax")


def split_name(text: str) -> tuple[str, str]:
    """The place and the function's name; the name is empty for a bare file."""
    place, colon, name = text.rpartition(":")
    return (place, name) if colon else (text, "")


def load_module(place: str, folder: Path) -> ModuleType:
    """Imports a module, or runs a file afresh. Relative paths and local modules are looked for in `folder`."""
    if "/" in place and not place.endswith(".py"):
        raise InputError(f"the kind of {place} is not known. Its name must end in .py, .c, .cpp or .so, in lower case.")
    library = place.partition(".")[0]
    if library in _EXTRAS and not place.endswith(".py"):
        import_extra(library, library)
    try:
        if place.endswith(".py"):
            return _run_file((folder / Path(place).expanduser()).resolve())
        with _searching(folder):
            return importlib.import_module(place)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {place}: {describe(error)}") from error


def _run_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    module = ModuleType(f"_accuracy_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # The source is compiled, since cached bytecode misses an edit that keeps the size within one second.
    with _searching(path.parent):
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


@contextlib.contextmanager
def _searching(folder: Path) -> Iterator[None]:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # It stays, for imports made inside the kernel.
    importlib.invalidate_caches()
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def find_function(module: ModuleType, place: str, name: str) -> Callable[..., Any]:
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            public = [entry for entry, value in vars(found).items() if callable(value) and not entry.startswith("_")]
            raise unknown(f"function in {place}", part, public, listed=False)
        found = getattr(found, part)
    if not callable(found):
        raise InputError(f"{place}:{name} is a {type(found).__name__}, not a function.")
    return cast(Callable[..., Any], found)


def is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED)


def module_files() -> dict[str, str]:
    files = {name: vars(each).get("__file__") for name, each in list(sys.modules.items()) if type(each) is ModuleType}
    return {name: file for name, file in files.items() if isinstance(file, str)}


def _user_modules() -> dict[str, str]:
    return {name: file for name, file in module_files().items() if not is_installed(file)}


def user_sources() -> list[str]:
    """The files of all imported modules that are not part of Python or of an installed package."""
    return sorted(set(_user_modules().values()))


def forget_user_modules(kept: Container[str]) -> None:
    """Two kernels in different folders may each have a helper of the same name.

    A library that is installed in a folder on PYTHONPATH stays. NumPy, for one, cannot be imported twice.
    """
    homes = [os.path.join(os.path.abspath(folder), "") for folder in sys.path]
    for name, file in _user_modules().items():
        places = [(home, file.removeprefix(home).partition("/")[0]) for home in homes if file.startswith(home)]
        if name not in kept and not any(top in _installed_in(home) for home, top in places):
            del sys.modules[name]


@functools.cache
def _installed_in(folder: str) -> set[str]:
    """The names of the files and folders that an installer has put there."""
    from importlib import metadata

    records = (each.read_text("RECORD") or "" for each in metadata.distributions(path=[folder]))
    return {row[0].partition("/")[0] for record in records for row in csv.reader(record.splitlines()) if row}


def source_line(file: str, line: int) -> str:
    linecache.checkcache(file)
    if not linecache.getlines(file) and Path(file).is_file():  # A C++ file may have comments in any encoding.
        return b"".join(Path(file).read_bytes().splitlines()[line - 1 : line]).decode(errors="replace").strip()
    return linecache.getline(file, line).strip()


def digest_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_files(paths: Iterable[str | Path]) -> str:
    """The digest covers their content alone, so that it holds wherever they are copied."""
    digests = sorted(digest_file(path) for path in map(Path, paths) if path.is_file())
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()
