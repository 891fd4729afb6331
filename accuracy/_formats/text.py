"""Values as people type and read them."""

import math
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np

from accuracy._formats.exact import from_fraction
from accuracy._formats.format import Format
from accuracy._support.errors import InputError

Number = str | float | int
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,9})?", re.ASCII)
_HEX_FLOAT = re.compile(r"([+-]?)0x(?=\.?[0-9a-f])([0-9a-f]*)\.?([0-9a-f]*)p([+-]?\d{1,9})", re.ASCII)
_SPECIAL = re.compile(r"[+-]?(inf|infinity|nan)")
_LONGEST = 1000
_FAR_EXPONENT = 5000  # beyond every format, whatever digits go with it


def _pattern(text: str, format: Format) -> int | None:
    if not re.fullmatch(f"0x[0-9a-f]{{{2 * format.storage.itemsize}}}", text):
        return None
    bits = int(format.storage.from_elements(np.array(int(text, 16), format.bits_dtype))) % (1 << format.width)
    if format.hex(bits) != text:
        raise InputError(f"{text} is no bit pattern of {format}, which uses only {format.width} of these bits.")
    return bits


def parse_exact(number: Number, format: Format) -> Fraction | float:
    """The exact value of a decimal, a hex float or a bit pattern. Zeros, infinities and NaN come as floats."""
    if isinstance(number, np.ndarray) and not number.ndim:  # Its text would be a rounded decimal.
        number = number[()]
    if isinstance(number, float | np.floating):
        return Fraction(float(number)) if math.isfinite(number) and number else float(number)
    text = str(number).strip().lower()
    if (bits := _pattern(text, format)) is not None:
        return parse_exact(float(format.decode(bits)), format)
    if _SPECIAL.fullmatch(text):
        return float(text)
    if len(text) <= _LONGEST and _DECIMAL.fullmatch(text):
        digits, _, exponent = text.partition("e")
        value = Fraction(Decimal(digits)) * _power(10, int(exponent or 0))
    elif len(text) <= _LONGEST and (match := _HEX_FLOAT.fullmatch(text)):
        sign, whole, fraction, exponent = match.groups()
        value = int(sign + whole + fraction, 16) * _power(2, int(exponent) - 4 * len(fraction))
    else:
        example = format.hex(int(format.encode(1.5)))
        raise InputError(
            f"cannot read {str(number)[:60]!r} as a value of {format}. Write a decimal (1.5), a hex float with a p "
            f"(0x1.8p0) or a bit pattern of {2 * format.storage.itemsize} hex digits ({example})."
        )
    return value or (-0.0 if text.startswith("-") else 0.0)


def _power(base: int, exponent: int) -> Fraction:
    return Fraction(base) ** max(-_FAR_EXPONENT, min(exponent, _FAR_EXPONENT))


def parse_double(number: Number, format: Format) -> float:
    """A float64 that rounds, and compares with values of any format, as the exact number does.

    For fp64 it is the nearest value, as in Python and C.
    """
    exact = parse_exact(number, format)
    if not isinstance(exact, Fraction):
        return exact
    if not format.is_wide:
        return from_fraction(exact)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def parse_bits(number: Number, format: Format) -> int:
    """The bit pattern of a number rounded once; a bit pattern stands for itself."""
    bits = _pattern(str(number).strip().lower(), format)
    if bits is not None:
        return bits
    if math.isnan(value := parse_double(number, format)) and not format.values.has_nan:
        raise InputError(f"{format} has no NaN.")
    return int(format.encode(value))


def parse_range(bounds: tuple[Number, Number], format: Format) -> tuple[float, float]:
    if isinstance(bounds, str) or len(bounds) != 2:
        raise InputError(f"a range is two bounds, low and high, not {bounds!r}.")
    low, high = (parse_double(bound, format) for bound in bounds)
    if math.isnan(low) or math.isnan(high):
        raise InputError("a range cannot have NaN as a bound. Leave the range out to sweep every bit pattern.")
    if low > high:
        raise InputError(f"the range from {bounds[0]} to {bounds[1]} is empty. Give the lower bound first.")
    return low, high


def show_value(bits: int, format: Format) -> str:
    """A decimal with just enough digits to tell the value from its neighbours."""
    value = float(format.decode(bits))
    if not math.isfinite(value) or (value.is_integer() and (abs(value) < 1e7 or format.is_integer)):
        return f"{value:.0f}"
    return f"{value:.{math.ceil(format.precision * math.log10(2)) + 1}g}"


def show_bits(bits: int, format: Format) -> str:
    return f"{show_value(bits, format)} ({format.hex(bits)})"


def show_ulp(error: float | None) -> str:
    if error is None:
        return "-"
    return f"{error:.3f}" if abs(error) < 1e4 else f"{error:,.0f}" if abs(error) < 1e10 else f"{error:.3e}"
