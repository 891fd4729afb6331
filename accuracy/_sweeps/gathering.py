"""The runs that a report or a gate is about: those of suites, and stored ones."""

import contextlib
import logging
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

from accuracy._results import storage
from accuracy._results.record import Record
from accuracy._results.shelf import Shelf
from accuracy._support.errors import InputError
from accuracy._sweeps.rehearsing import rehearsal
from accuracy._sweeps.running import run_sweep
from accuracy._sweeps.searching import Retried
from accuracy._sweeps.suite import Entry, read_suite
from accuracy._workers.idle_workers import IdleWorkers

log = logging.getLogger("accuracy")
_ZIP_OPENING = b"PK\x03\x04"
Source = Entry | Record
Measured = tuple[Record, Entry | None]


def open_source(source: Path | Record, shelf: Shelf | None = None) -> Sequence[Source]:
    if isinstance(source, Record):
        return [source]
    if source.suffix.lower() == ".toml" and not zipfile.is_zipfile(source):
        return read_suite(source)
    if source.is_file() and not _may_be_run(source):
        raise InputError(
            f"{source} is neither a suite nor a run. `check` and `report` take suites (files named *.toml) and the "
            "runs that `sweep -o` or `score -o` writes. To measure a file of outputs, use `accuracy score`."
        )
    record = storage.load(source)
    return [shelf.shelved(record) if shelf else record]


def _may_be_run(path: Path) -> bool:
    """A run that is cut short still starts as a zip archive, and is then reported as damaged."""
    with contextlib.suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(path) as archive:
        return "run.json" in archive.namelist()
    with path.open("rb") as stream:
        return _ZIP_OPENING.startswith(stream.read(len(_ZIP_OPENING)))


def gather(
    sources: Sequence[Source], retried_by: Callable[[Record], Retried] | None = None, shelf: Shelf | None = None
) -> list[Measured]:
    """Sweeps the entries. Each name and format may come once."""
    _refuse_duplicates([key for source in sources if (key := _known_key(source))])
    measured: dict[int, Measured] = {at: (each, None) for at, each in enumerate(sources) if isinstance(each, Record)}
    entries = {at: each for at, each in enumerate(sources) if isinstance(each, Entry)}
    with IdleWorkers() as idle_workers, rehearsal([each.request for each in entries.values()]) as rehearsed:
        for at, source in sorted(entries.items(), key=lambda pair: any(pair[1].request is each for each in rehearsed)):
            try:
                limits = source.budget.limits
                record = run_sweep(
                    source.request, idle_workers, isolate=True, limits=limits, retried_by=retried_by, remembers=True
                )
                measured[at] = shelf.shelved(record) if shelf else record, source
            except InputError as error:
                if not source.is_optional:
                    raise InputError(f"{source.place}: {error}") from error
                log.warning("Skipping %s %s: %s", source.place, source.request.format, error)
            _refuse_duplicates([record.key for record, _ in measured.values()])
    return [measured[at] for at in sorted(measured)]


def _known_key(source: Source) -> tuple[str, str] | None:
    if isinstance(source, Record):
        return source.key
    request, kernel = source.request, source.request.job().kernel
    format = kernel.format_name if request.golden is None else kernel.out_format.name
    return (request.name, format) if request.name else None


def _refuse_duplicates(keys: list[tuple[str, str]]) -> None:
    if len(set(keys)) < len(keys):
        name, format = next(key for key in keys if keys.count(key) > 1)
        raise InputError(f"duplicate name: two {format} sweeps are called {name!r}. Give one a name of its own.")
