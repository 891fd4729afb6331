"""Bit patterns from a text dump, provided that its digits identify them."""

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from accuracy._formats import Format
from accuracy._formats.text import parse_double
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError

_PIECE = 1 << 17
_DECIMAL = re.compile(r"[+-]?(?=\.?\d)(\d{0,400})(?:\.(\d{0,400}))?(?:e([+-]?\d{1,3}))?", re.ASCII)
_SPECIAL = re.compile(r"[+-]?(inf|infinity|nan)")
Cells = list[tuple[int, str]]


def read_cells(path: Path, cells: Iterator[tuple[int, str]], format: Format) -> Iterator[Array]:
    digits = format.width // 4
    pieces = iter(lambda: list(itertools.islice(cells, _PIECE)), [])
    opening = next(pieces, [])
    pieces = itertools.chain([opening] if opening else [], pieces)
    texts = [text for _, text in opening]
    bare = re.compile(f"[0-9a-f]{{{digits}}}")
    if texts and all(map(bare.fullmatch, texts)):
        if all(map(_DECIMAL.fullmatch, texts)):
            raise InputError(f"{path} is ambiguous: {texts[0]} may be hex or decimal. Write 0x or a decimal point.")
        yield from (_patterns(path, piece, format, bare) for piece in pieces)
    elif any(re.fullmatch("0x[0-9a-f]+", text) for text in texts[:100]):
        widest = 0
        for piece in pieces:
            widest = max(widest, *(len(text) - 2 for _, text in piece))
            yield _patterns(path, piece, format, re.compile(f"0x[0-9a-f]{{1,{digits}}}"))
        if widest < digits:
            raise InputError(f"{path} has hex too short for {format}, whose patterns have {digits} digits.")
    else:
        decimals = _Decimals(path, format)
        yield from map(decimals.read, pieces)
        decimals.check_identified()


def _unreadable(path: Path, line: int, text: str, wanted: str) -> InputError:
    return InputError(f"{path}, line {line}: " + (f"{text[:40]!r} is not {wanted}." if text else "a cell is empty."))


def _patterns(path: Path, piece: Cells, format: Format, form: re.Pattern[str]) -> Array:
    for line, text in piece:
        if not form.fullmatch(text):
            raise _unreadable(path, line, text, f"a bit pattern of {format}, which has {format.width // 4} hex digits")
    return np.array([int(text, 16) for _, text in piece], format.bits_dtype)


class _Decimals:
    """A short decimal may be a value written in full (1.5), its shortest spelling (0.1), or cut off (0.333333).

    Only the whole file can tell. It identifies its values if they are all written in full, if the precision that
    it was printed with separates each from its neighbours, or if it is in shortest spellings throughout.
    """

    def __init__(self, path: Path, format: Format) -> None:
        self.path, self.format = path, format
        self.all_exact = self.all_shortest = True
        self.most_digits = self.digits_needed = self.count = 0
        self.places: set[int | None] = set()
        self.narrowest_gap = math.inf

    def read(self, piece: Cells) -> Array:
        format, values, shapes = self.format, np.empty(len(piece)), np.zeros((len(piece), 4), np.int64)
        for index, (line, text) in enumerate(piece):
            if match := _DECIMAL.fullmatch(text):
                whole, fraction, exponent = match[1], match[2] or "", match[3]
                written = (whole + fraction).lstrip("0")
                above = len(written) - len(fraction) + int(exponent or 0)  # 10^above is just above the value
                values[index], shapes[index] = (
                    float(text),
                    (1 + bool(exponent), len(written), len(written.rstrip("0")), above),
                )
                self.places.add(None if exponent else len(fraction))
            elif _SPECIAL.fullmatch(text) or (text.lstrip("+-").startswith("0x") and "p" in text):
                values[index] = parse_double(text, format)
            else:
                raise _unreadable(self.path, line, text, "a number")
        with np.errstate(all="ignore"):
            for index in np.flatnonzero(np.abs(format.round(values) - values) == format.ulp(values) / 2).tolist():
                values[index] = parse_double(piece[index][1], format)  # float64 has put it on a tie
            bits = format.encode(values)
            self._weigh(piece, values, bits, *shapes.T)
        return bits

    def _weigh(
        self, piece: Cells, values: Array, bits: Array, style: Array, written: Array, digits: Array, above: Array
    ) -> None:
        format, nearest, is_decimal = self.format, self.format.decode(bits), style > 0
        off, unit = np.abs(nearest - values), 10.0 ** (above - digits)
        is_value = (nearest == values) | np.isnan(values) | (is_decimal & (off < unit + np.abs(values) * 2.0**-52))
        is_value &= ~(is_decimal & (np.isinf(nearest) | ((nearest == 0) & (digits > 0))))
        is_value &= ~(is_decimal & (unit == 1) & (off == 1))
        if not is_value.all():
            line, text = piece[int(is_value.argmin())]
            raise _unreadable(
                self.path, line, text, f"a value of {format}. Check the format, and write bit patterns as 0x hex"
            )
        neighbours = format.decode(format.from_rank(format.rank(bits)[:, None] + [-1, 1]))
        gap = np.abs(neighbours - values[:, None]).min(axis=1)
        coarser = np.abs(np.rint(nearest / (10 * unit)) * (10 * unit) - nearest)
        needed = np.floor(above - np.log10(2 * gap)) + 1
        self.all_exact &= bool(((off == 0) & (style == 1))[is_decimal].all())
        self.all_shortest &= not (is_decimal & (digits > 1) & (coarser < 0.24 * format.ulp(nearest))).any()
        self.most_digits = max(self.most_digits, int(written.max()))
        self.digits_needed = max(self.digits_needed, int(needed[digits > 0].max(initial=0)))
        self.narrowest_gap = min(self.narrowest_gap, float(gap[is_decimal].min(initial=math.inf)))
        self.count += int(is_decimal.sum())

    def check_identified(self) -> None:
        telling = math.ceil(self.format.precision * math.log10(2))
        places = next(iter(self.places)) if len(self.places) == 1 and self.count > 1 else None
        if places is not None:
            identified, precision = 10.0**-places / 2 < self.narrowest_gap, f"{places} decimal places"
        else:
            identified = self.most_digits >= self.digits_needed or (self.all_shortest and self.most_digits >= telling)
            precision = f"{self.most_digits} significant digits"
        if not (self.all_exact or identified):
            raise InputError(
                f"the text in {self.path} is too short to identify {self.format} values: it has {precision}. "
                f"Save {telling + 1} significant digits (%.{telling + 1}g), hex bit patterns, or a binary file."
            )
