"""The baseline folder: baseline.txt, which decides, and beside it each sweep's plot points and provenance.

A sweep's side file is named by its content and written first, so replacing baseline.txt is the one step that counts.
"""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from accuracy._formats import FORMATS
from accuracy._measure.tables import OUTCOMES
from accuracy._runs.points import error_points, rounded
from accuracy._runs.record import Record
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, newer_format
from accuracy._support.files import file_stem, read_text, write_text

VERSION = 1
FILE = "baseline.txt"
COLUMNS = ("sign", "exponent", *OUTCOMES, "steps_sum", "steps_max", "crc32")
MEASURED = ("ref", "ref_params", "out_format", "inputs", "range", "sample", "seed")
"""Two sweeps can be compared only if these are the same."""
_MOST_BYTES = 1 << 27
_PLOT_POINTS = 1024
_ROW = re.compile(rf"[01] +\d{{1,3}}( +\d{{1,18}}){{{len(COLUMNS) - 2}}}", re.ASCII)
_SIDE_FILE = re.compile(r"[a-z0-9-]+-[0-9a-f]{8}-[0-9a-f]{12}\.json")


@dataclass(frozen=True)
class Sweep:
    head: dict[str, Any]
    rows: Array
    """One per binade, with COLUMNS."""

    @property
    def key(self) -> tuple[str, str]:
        return self.head["name"], self.head["format"]

    @property
    def text(self) -> str:
        lines = [f"sweep {json.dumps(self.head)}", *(" ".join(map(str, row)) for row in self.rows.tolist())]
        return "".join(f"{line}\n" for line in lines)

    @property
    def side_file(self) -> str:
        return f"sweeps/{file_stem(' '.join(self.key))}-{hashlib.sha256(self.text.encode()).hexdigest()[:12]}.json"


def sweep_of(record: Record) -> Sweep:
    rows, exponent_bits = record.binades, record.format.width - record.format.precision
    place = np.divmod(rows["bin"], 1 << exponent_bits)
    head = {"name": record.name, "format": record.setup.format} | {key: getattr(record.setup, key) for key in MEASURED}
    return Sweep(head, np.column_stack([*place, rows["outcomes"], rows["steps_sum"], rows["steps_max"], rows["crc"]]))


def write(folder: Path, records: Iterable[Record]) -> None:
    sweeps = sorted(((sweep_of(record), record) for record in records), key=lambda pair: pair[0].key)
    for sweep, record in sweeps:
        if read_side(folder, sweep) is None:
            x, errors = error_points(record, _PLOT_POINTS)
            origin = {key: getattr(record.setup, key) for key in ("source", "target", "device", "environment")}
            side = {"version": VERSION, **origin, **record.provenance, "x": x.tolist(), "errors": rounded(errors)}
            lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in side.items()]
            write_text(folder / sweep.side_file, "{\n" + ",\n".join(lines) + "\n}\n")
    opening = f"accuracy baseline {VERSION}\n# {' '.join(COLUMNS)}\n"
    text = "\n".join([opening, *(sweep.text for sweep, _ in sweeps), "end\n"])
    if not (folder / FILE).is_file() or (folder / FILE).read_bytes() != text.encode():
        write_text(folder / FILE, text)
    in_use = {folder / sweep.side_file for sweep, _ in sweeps}
    for path in set(folder.glob("sweeps/*.json")) - in_use:
        if _SIDE_FILE.fullmatch(path.name):
            path.unlink()


def read_side(folder: Path, sweep: Sweep) -> dict[str, Any] | None:
    """None if it is missing or damaged; the verdict does not depend on it."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        side: dict[str, Any] = json.loads(read_text(folder / sweep.side_file, _MOST_BYTES))
        x, errors = np.array(side["x"], np.int64), np.array(side["errors"], np.float64)
        if x.shape == errors.shape:
            return side | {"x": x, "errors": errors, "environment": dict(side["environment"]), "source": side["source"]}
    return None


class DamagedError(InputError):
    """A baseline that `--update` may replace."""


def read(folder: Path) -> dict[tuple[str, str], Sweep]:
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"there is no baseline in {folder}. Write one by adding --update.")
    numbered = [(number, line.strip()) for number, line in enumerate(read_text(path, _MOST_BYTES).split("\n"), 1)]
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    if lines and (match := re.fullmatch(r"accuracy baseline (\d{1,9})", lines[0][1])) and int(match[1]) > VERSION:
        raise newer_format(path, match[1], VERSION)
    for number, line in lines:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise _damaged(path, f"has a merge conflict at line {number}")
    if not lines or not match:
        raise _damaged(path, "is truncated, or is no baseline")
    if lines[-1][1] != "end":
        raise _damaged(path, "is truncated: it lacks its last line, `end`")
    sweeps: dict[tuple[str, str], Sweep] = {}
    for number, sweep in _sweeps(path, lines[1:-1]):
        if sweep.key in sweeps:
            raise _damaged(path, f"lists a sweep a second time at line {number}")
        sweeps[sweep.key] = sweep
    return sweeps


def _sweeps(path: Path, lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, Sweep]]:
    starts = [index for index, (_, line) in enumerate(lines) if index == 0 or line.startswith("sweep ")]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        number, heading = lines[start]
        for row_number, row in lines[start + 1 : stop]:
            if not _ROW.fullmatch(row):
                raise _damaged(path, f"is damaged at line {row_number}")
        rows = np.array([row.split() for _, row in lines[start + 1 : stop]], np.int64).reshape(-1, len(COLUMNS))
        try:
            head = json.loads(heading.removeprefix("sweep "))
            is_sound = isinstance(head["name"], str) and head["format"] in FORMATS and head.keys() >= set(MEASURED)
        except (ValueError, KeyError, TypeError, RecursionError):
            is_sound = False
        if not is_sound:
            raise _damaged(path, f"is damaged at line {number}")
        if rows[:, 2 : 2 + len(OUTCOMES)].sum() != head["inputs"] or len(np.unique(rows[:, :2], axis=0)) < len(rows):
            raise _damaged(path, f"is truncated or damaged: the counts of the sweep at line {number} do not add up")
        yield number, Sweep(head, rows)


def _damaged(path: Path, how: str) -> DamagedError:
    return DamagedError(f"the baseline {path} {how}. Restore it from version control, or write it anew with --update.")
