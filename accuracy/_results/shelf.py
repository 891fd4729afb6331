"""Keeping the large tables of many runs in a temporary file, so that memory does not grow with their number."""

import dataclasses
import os
import tempfile
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from accuracy._results.record import Record
from accuracy._support.arrays import Array

_FEWEST_BYTES = 1 << 15
"""A smaller table stays in memory."""
_RECENT = 4


class _Place(NamedTuple):
    offset: int
    dtype: np.dtype[Any]
    size: int


class Shelf:
    """Its file has no name, and is gone when no run needs it any more."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._latest: dict[Hashable, Array] = {}

    def shelved(self, record: Record) -> Record:
        """The same run, which reads a large table from the file each time that it is used."""
        tables = {
            name: self._put(rows) if rows.nbytes >= _FEWEST_BYTES else rows for name, rows in record.tables.items()
        }
        fields: dict[str, Any] = {each.name: getattr(record, each.name) for each in dataclasses.fields(record)}
        fields["tables"] = _ShelvedTables(self, tables)
        return _ShelvedRecord(**fields)

    def _put(self, rows: Array) -> _Place:
        place = _Place(self._file.tell(), rows.dtype, rows.size)
        self._file.write(rows.tobytes())
        self._file.flush()
        return place

    def get(self, place: _Place) -> Array:
        """It leaves the file's position alone, so threads and forked processes may read at once."""

        def read() -> Array:
            content = os.pread(self._file.fileno(), place.size * place.dtype.itemsize, place.offset)
            return np.frombuffer(content, place.dtype, place.size)

        return self.recent(place.offset, read)

    def recent(self, key: Hashable, make: Callable[[], Array]) -> Array:
        """It keeps the latest few tables, since a report asks for those of one run many times in a row."""
        if (table := self._latest.get(key)) is None:
            table = make()
            self._latest = dict([*self._latest.items(), (key, table)][-_RECENT:])
        return table


def _derived(name: str) -> Any:
    def get(record: Record) -> Array:
        tables, derive = record.tables, partial(vars(Record)[name].func, record)
        return tables.shelf.recent((tables.token, name), derive) if isinstance(tables, _ShelvedTables) else derive()

    return property(get)


class _ShelvedRecord(Record):
    """It does not hold on to the large tables that it derives."""

    bins, kept = _derived("bins"), _derived("kept")


class _ShelvedTables(Mapping[str, Array]):
    def __init__(self, shelf: Shelf, tables: Mapping[str, Array | _Place]) -> None:
        self.shelf, self._tables, self.token = shelf, tables, object()

    def __getitem__(self, name: str) -> Array:
        found = self._tables[name]
        return self.shelf.get(found) if isinstance(found, _Place) else found

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled or copied run holds its tables itself."""
        return dict, (dict(self),)
