"""The run file: a zip of run.json and one .npy per table, replaced whole at every save."""

import dataclasses
import glob
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from accuracy._measure.job import Setup
from accuracy._measure.tables import DTYPES
from accuracy._runs.record import Record
from accuracy._support.errors import InputError, describe, newer_format
from accuracy._support.files import replacing

KIND = "accuracy run"
VERSION = 1
_MOST_BYTES = 1 << 30
_FIELDS = ("name", "command", "provenance", "settled", "explanation", "stopped", "notes")


def save(record: Record, path: Path) -> None:
    header = {"kind": KIND, "version": VERSION, "setup": dataclasses.asdict(record.setup)}
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", json.dumps(header | {name: getattr(record, name) for name in _FIELDS}))
        for name, rows in record.tables.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, rows, allow_pickle=False)


def load(path: Path) -> Record:
    if not path.is_file():
        raise InputError(f"there is no run file {path}. `accuracy sweep -o RUN` makes one.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {_MOST_BYTES >> 30} GiB, which no run does.")
            header = json.loads(archive.read("run.json"))
            if header["version"] > VERSION:
                raise newer_format(path, header["version"], VERSION)
            tables = {
                name: np.lib.format.read_array(archive.open(f"{name}.npy")).astype(dtype, casting="equiv")
                for name, dtype in DTYPES.items()
            }
        return Record(setup=Setup(**header["setup"]), tables=tables, **{name: header[name] for name in _FIELDS})
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is not a run, or is damaged ({describe(error)}).") from error


def held_at(path: Path) -> Record | None:
    """The run that saving to `path` would replace. Any other file there is not ours to overwrite."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a run is one file. Give a file name, such as {path / 'my.run'}.")
    if not path.exists() or path.stat().st_size == 0:
        return None
    try:
        return load(path)
    except InputError as error:
        raise InputError(f"{error} It is left as it is: remove it or choose another name.") from error


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keeps other sweeps away from `path`."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.parent / f".{path.name}.lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise InputError(f"another sweep is writing {path}. Wait for it, or choose another name.") from error
    try:
        for draft in path.parent.glob(f".{glob.escape(path.name)}.????????.tmp"):  # of a process that was killed
            draft.unlink()
        yield
    finally:
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()
