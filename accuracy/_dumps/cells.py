"""The cells of a text or CSV dump, row by row, without its header and comments."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from accuracy._dumps.arrays import several
from accuracy._support.errors import InputError, unknown
from accuracy._support.files import not_utf8

MOST_LINE_CHARACTERS = 1 << 26
_GLANCE = 1000
_MOST_TITLES = 10
_VALUE = re.compile(r"[+-]?([.,]?\d|inf(inity)?$|nan$|[0-9a-f]{2}$|[0-9a-f]{4}$|[0-9a-f]{8}$)")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(e[+-]?\d+)?")
_SPREADSHEET_ERROR = re.compile(r"\s*(#n/a|#name\?|#[a-z/0]+!)\s*([,;\t]|$)")
_INDEX_NAMES = ("", "#", "i", "idx", "index", "unnamed: 0")
_TYPED = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": " ", "[": None, "]": None})


def cells(path: Path, column: str | None, usual_names: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Line numbers and lower-case cells. Of several named columns: `column`, else the one with a usual name."""
    lines = _lines(path)
    opening = _without_titles(list(itertools.islice(lines, _GLANCE)))
    if not opening:
        return
    texts = [line for _, line in opening]
    separator = next((mark for mark in ";\t," if any(mark in line for line in texts)), " ")
    header = _split(path, opening[0], separator)
    has_header = not any(map(_VALUE.match, header)) or (header[0] == "" and len(header) > 1)
    if separator == "," and any(map(_DECIMAL_COMMA.fullmatch, texts)) and not any("." in line for line in texts):
        if has_header and len(header) == 1:
            separator = ";"
        elif not has_header and all(line.count(",") <= 1 for line in texts):
            raise InputError(
                f"{path} is ambiguous: its commas may be decimal commas or separators. Use decimal points."
            )
    if has_header and separator == " " and len(opening) > 1 and len(_split(path, opening[1], " ")) == 1:
        header = [texts[0]]
    if column and not has_header:
        raise InputError(f"{path} has no header, so it has no column {column!r}.")
    position = _position(path, header, column, usual_names) if has_header else None
    for numbered in itertools.chain(opening[has_header:], lines):
        row = _split(path, numbered, separator)
        if position is not None and len(row) > len(header):
            raise InputError(f"{path}, line {numbered[0]}: {len(row)} cells under a header of {len(header)}.")
        for cell in row if position is None or not row else row[position : position + 1] or [""]:
            yield numbered[0], cell.replace(",", ".")


def _without_titles(opening: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Lines of words above a header are no data."""
    header = 0
    for index, (_, line) in enumerate(opening[: _MOST_TITLES + 1]):
        are_values = [bool(_VALUE.match(word)) for word in re.findall(r'[^\s;,"]+', line)]
        if are_values[:1] == [True]:
            break
        header = header if any(are_values) else index
    return opening[header:]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(MOST_LINE_CHARACTERS), ""), 1):
                if len(line) == MOST_LINE_CHARACTERS:
                    raise InputError(f"{path}, line {number}: a line may have {MOST_LINE_CHARACTERS:,} characters.")
                if "\0" in line:
                    raise not_utf8(path)
                text = line.translate(_TYPED).lower()
                if failed := _SPREADSHEET_ERROR.match(text):  # or it would pass for a comment
                    raise InputError(
                        f"{path}, line {number}: {failed[1].upper()} is a spreadsheet's error, not a value."
                    )
                if text.strip(" \t\n,;") and not text.lstrip().startswith(("#", "sep=")):
                    yield number, text.strip(" \n")
    except UnicodeDecodeError as error:
        raise not_utf8(path) from error


def _split(path: Path, numbered: tuple[int, str], separator: str) -> list[str]:
    number, line = numbered
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else None
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}.") from error
    row = [cell.strip() for cell in row or line.split(separator if separator != " " else None)]
    while row and not row[-1]:
        row.pop()
    return row


def _position(path: Path, header: list[str], column: str | None, usual_names: Sequence[str]) -> int | None:
    """None: every cell is a value."""
    if column:
        if column.lower() not in header:
            raise unknown(f"column of {path}", column, header, listed=False)
        return header.index(column.lower())
    if len(header) == 1:
        return None
    named = [name for name in header if name not in _INDEX_NAMES]
    chosen = named if len(named) == 1 else [name for name in named if name in usual_names]
    if len(chosen) != 1:
        raise several(path, "columns", named or header)
    return header.index(chosen[0])
