"""Reading a dump: each file by its suffix, then the inputs paired with the outputs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from accuracy._dumps import arrays
from accuracy._dumps.cells import cells
from accuracy._dumps.columns import FileColumn, column_of, pieces_of, spill
from accuracy._dumps.text import read_cells
from accuracy._formats import FORMATS, Format
from accuracy._runners.command_runner import PADDING_BYTES
from accuracy._support.errors import InputError

log = logging.getLogger("accuracy")
_ARRAYS = {
    ".npy": arrays.read_npy,
    ".pt": arrays.read_pt,
    ".pth": arrays.read_pt,
    ".safetensors": arrays.read_safetensors,
}
TEXT = (".txt", ".csv", ".tsv", ".hex")
RAW = (".bin", ".raw")
_INPUT_NAMES = ("x", "x_bits", "in", "input", "inputs")
_OUTPUT_NAMES = ("y", "y_bits", "out", "output", "outputs", "result")
_MAGIC = {b"\x93NUMPY": ".npy", b"PK\x03\x04\x00\x00\x08\x08": ".pt"}


def read_dump(
    inputs: Sequence[str], outputs: str, formats: tuple[Format, Format], folder: Path, scratch: Path
) -> list[FileColumn]:
    """Columns of equal length: the operands, then the outputs. A name is FILE, or FILE:ENTRY for one of several."""
    operands = [_read(name, formats[0], _INPUT_NAMES, folder, scratch) for name in inputs]
    results = _read(outputs, formats[1], _OUTPUT_NAMES, folder, scratch)
    count = min(map(len, (*operands, results)))
    for name, column in zip(inputs, operands, strict=True):
        # Only zeros pass for the padding of inputs, or a few lost outputs would go unnoticed.
        if len(column) != count and not (_is_padded(column, count, formats[0]) and not column[count:].any()):
            shortest = outputs if len(results) == count else inputs[[*map(len, operands)].index(count)]
            raise _mismatch(name, len(column), shortest, count, formats[0] if column.is_raw else None)
    if len(results) != count and not _is_padded(results, count, formats[1]):
        raise _mismatch(outputs, len(results), inputs[0], count, formats[1] if results.is_raw else None)
    columns = [column.first(count) for column in (*operands, results)]
    if padding := _shared_padding(columns, formats[0]):
        log.warning("Every file ends in %d zeros, up to a multiple of 32 bytes. They are taken as padding.", padding)
    return [column.first(count - padding) for column in columns]


def _read(name: str, format: Format, usual_names: Sequence[str], folder: Path, scratch: Path) -> FileColumn:
    path, entry = folder / Path(name).expanduser(), None
    if ":" in name and not path.exists():
        file, _, entry = name.rpartition(":")
        path = folder / Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {folder / name}.")
    suffix, dtype = path.suffix.lower(), f"<u{format.width // 8}"
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty.")
    if suffix in RAW:
        column = _raw(path, format, dtype)
    elif suffix in TEXT:
        column = spill(read_cells(path, cells(path, entry, usual_names), format), dtype, scratch)
    elif suffix in _ARRAYS:
        column = spill(_ARRAYS[suffix](path, entry, format), dtype, scratch)
    else:
        raise InputError(
            f"cannot tell the form of {path} from its suffix. Use one of {', '.join((*RAW, *_ARRAYS, *TEXT))}."
        )
    if not len(column):
        raise InputError(f"{path} holds no values.")
    return column


def _raw(path: Path, format: Format, dtype: str) -> FileColumn:
    with path.open("rb") as stream:
        opening = stream.read(8)
    for magic, suffix in _MAGIC.items():
        if opening.startswith(magic):
            raise InputError(f"{path} is a {suffix} file, not raw values. Give it the suffix {suffix}.")
    if (size := path.stat().st_size) % (format.width // 8):
        raise InputError(f"{path} has a length of {size:,} bytes, which is no whole number of {format} values.")
    return column_of(path, dtype, is_raw=True)


def _is_padded(column: FileColumn, count: int, format: Format) -> bool:
    return column.is_raw and len(column) == count + -count % (PADDING_BYTES * 8 // format.width)


def _shared_padding(columns: Sequence[FileColumn], format: Format) -> int:
    """How many rows at the end are zero in every raw file. A lone one is an input, unless zero came before."""
    room, count = PADDING_BYTES * 8 // format.width, len(columns[0])
    if count % room or not all(column.is_raw for column in columns):
        return 0
    zeros = 0
    while zeros < room - 1 and not any(column[count - zeros - 1 : count - zeros].any() for column in columns):
        zeros += 1
    is_lone = zeros == 1 and all(piece.all() for piece in pieces_of(columns[0].first(count - 1)))
    return 0 if is_lone else zeros


def _mismatch(longer: str, more: int, shorter: str, fewer: int, raw_format: Format | None) -> InputError:
    hint = "Each input needs one output."
    if more % fewer == 0 and more // fewer in (2, 4):
        width = raw_format.width * (more // fewer) if raw_format else 0
        wider = next((f" ({longer} may be {format})" for format in FORMATS.values() if format.width == width), "")
        hint = f"One of them is likely in a format of another width{wider}; check --format and --out-format."
    return InputError(f"length mismatch: {longer} has {more:,} values, but {shorter} has {fewer:,}. {hint}")
