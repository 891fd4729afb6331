"""Dumps that state their own dtype: .npy, .pt and .safetensors."""

import json
import pickle
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from accuracy._dumps.columns import PIECE
from accuracy._formats import FORMATS, Format
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, describe, import_extra, unknown

Entry = TypeVar("Entry")
_MOST_HEADER_BYTES = 1 << 24
_SAFETENSORS = {
    "F64": ("float64", 8),
    "F32": ("float32", 4),
    "F16": ("float16", 2),
    "BF16": ("bfloat16", 2),
    "F8_E4M3": ("float8_e4m3fn", 1),
    "F8_E5M2": ("float8_e5m2", 1),
    "BOOL": ("bool", 1),
    **{f"{sign}{8 * size}": (f"int{8 * size}", size) for sign in "IU" for size in (1, 2, 4, 8)},
}


def read_npy(path: Path, _entry: str | None, format: Format) -> Iterator[Array]:
    def mapped() -> Any:
        try:
            return np.lib.format.open_memmap(path, mode="r")
        except (ValueError, EOFError, SyntaxError, OverflowError) as error:
            with path.open("rb") as stream:
                if "Python objects" in str(error) or stream.read(1) == pickle.PROTO:
                    raise _pickled(path) from error
            raise InputError(f"{path} is not a whole .npy file ({error}).") from error

    dtype, size = mapped().dtype, mapped().size
    name = "bytes" if dtype.kind == "V" and not dtype.names else dtype.name
    if dtype.kind not in "fiubV" or dtype.names or dtype.itemsize not in (1, 2, 4, 8):
        raise InputError(f"{path} has dtype {dtype}, which does not hold {format} values.")
    stored = np.dtype(f"u{dtype.itemsize}").newbyteorder(dtype.byteorder)
    for start in range(0, size, PIECE):  # mapped anew, so that pages already read leave this process
        piece = mapped().view(stored).flat[start : start + PIECE]
        yield _as_bits(path, piece.astype(stored.newbyteorder("=")), name, format)


def read_pt(path: Path, entry: str | None, format: Format) -> Iterator[Array]:
    torch = import_extra("torch", "torch")
    try:
        found = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError as error:
        raise _pickled(path) from error
    except Exception as error:
        raise InputError(f"{path} is not a whole .pt file ({describe(error).splitlines()[0]}).") from error
    if isinstance(found, list | tuple):
        found = dict(enumerate(found))
    if isinstance(found, Mapping):
        found = _chosen(path, {str(key): value for key, value in found.items() if torch.is_tensor(value)}, entry)
    if not torch.is_tensor(found) or found.layout != torch.strided or found.is_complex():
        raise InputError(f"{path} holds no dense tensor of real numbers.")
    size = found.element_size()
    for piece in found.detach().reshape(-1).split(PIECE):
        bits = piece.contiguous().view(getattr(torch, f"int{8 * size}")).numpy().view(f"u{size}")
        yield _as_bits(path, bits, str(found.dtype).removeprefix("torch."), format)


def read_safetensors(path: Path, entry: str | None, format: Format) -> Iterator[Array]:
    # By offset, as the library's NumPy side has no bf16 and its torch side needs torch.
    with path.open("rb") as stream:
        length = int.from_bytes(stream.read(8), "little")
        try:
            header = json.loads(stream.read(length)) if length <= _MOST_HEADER_BYTES else {}
            tensor = _chosen(path, {key: header[key] for key in header if key != "__metadata__"}, entry)
            (name, size), (start, stop) = _SAFETENSORS[tensor["dtype"]], tensor["data_offsets"]
            if not 0 <= start <= stop <= path.stat().st_size - 8 - length or (stop - start) % size:
                raise ValueError("its data is cut short")
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path} is not a whole .safetensors file ({describe(error)}).") from error
        stream.seek(8 + length + start)
        for at in range(start, stop, PIECE * size):
            yield _as_bits(path, np.frombuffer(stream.read(min(PIECE * size, stop - at)), f"<u{size}"), name, format)


def _pickled(path: Path) -> InputError:
    return InputError(f"{path} holds pickled objects, which could run code. Save the plain array or tensor.")


def _chosen(path: Path, entries: Mapping[str, Entry], name: str | None) -> Entry:
    if not entries:
        raise InputError(f"{path} holds no tensor that can be read.")
    if name is None and len(entries) > 1:
        raise several(path, "tensors", entries)
    if name is not None and name not in entries:
        raise unknown(f"tensor in {path}", name, entries, listed=False)
    return entries[name or next(iter(entries))]


def several(path: Path, what: str, names: Iterable[str]) -> InputError:
    listed = list(names)[:12]
    return InputError(f"{path} has several {what} ({', '.join(listed)}). Name one, as in {path}:{listed[-1]}.")


def _as_bits(path: Path, stored: Array, dtype: str, format: Format) -> Array:
    """`stored` is the data as unsigned integers, and `dtype` what the file says that they are."""
    if stored.itemsize * 8 == format.width and (dtype in (format.dtype_name, "bytes") or "int" in dtype):
        return stored
    if dtype == "bool":
        return format.encode(stored != 0)
    if dtype in ("float32", "float64"):
        return _narrowed(path, stored, dtype, format)
    other = next((each for each in FORMATS.values() if each.dtype_name == dtype), None)
    fix = f"If they are {other} values, use --format or --out-format {other}. " if other else ""
    raise InputError(
        f"{path} has an ambiguous dtype for {format}: {stored.itemsize}-byte elements of {dtype}. "
        f"{fix}Save {format} as {format.dtype_name}, as float32, or as bit patterns in uint{format.width}."
    )


def _narrowed(path: Path, stored: Array, dtype: str, format: Format) -> Array:
    with np.errstate(invalid="ignore"):
        values = FORMATS["fp32"].decode(stored) if dtype == "float32" else stored.view(np.float64)
    bits, is_nan = format.encode(values), np.isnan(values)
    if (inexact := np.flatnonzero((format.decode(bits) != values) & ~is_nan)).size:
        raise InputError(
            f"{path} has dtype {dtype} and holds {float(values[inexact[0]])!r}, which is not a value of {format}, "
            "so it is not a widened dump. Check --format and --out-format."
        )
    # Widening keeps a NaN's sign and payload, which tell NaN inputs apart.
    nans, fraction_bits = stored[is_nan].astype(np.uint64), np.finfo(dtype).nmant
    payload = nans >> fraction_bits - format.fraction_bits & (1 << format.fraction_bits) - 1
    magnitude = np.where(payload == 0, format.nan_bits, format.top_bits | payload)
    bits[is_nan] = magnitude | np.signbit(values[is_nan]) * np.uint64(format.sign_bit)
    return bits
