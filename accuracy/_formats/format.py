"""A binary floating-point format: its bit patterns, their order and their values.

Every value of these formats is a normal float64, so nothing here depends on whether the thread flushes subnormals.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from accuracy._support.arrays import Array
from accuracy._support.errors import unknown


def _nearest_away(scaled: Array) -> Array:
    whole = np.trunc(scaled)
    return np.where(np.abs(scaled - whole) >= 0.5, whole + np.sign(scaled), whole)


def _odd(scaled: Array) -> Array:
    whole = np.trunc(scaled)
    return np.where((whole != scaled) & (whole % 2 == 0), whole + np.sign(scaled), whole)


ROUNDING_MODES: dict[str, Callable[[Array], Array]] = {
    "nearest-even": np.rint,
    "nearest-away": _nearest_away,
    "down": np.floor,
    "up": np.ceil,
    "toward-zero": np.trunc,
    "odd": _odd,
}


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    precision: int
    emin: int
    max_bits: int
    nan_bits: int
    """The NaN that stands for every NaN in stored outputs and checksums."""
    dtype_name: str
    aliases: tuple[str, ...] = ()
    has_infinity: bool = True

    def __str__(self) -> str:
        return self.name

    @property
    def dtype(self) -> np.dtype[Any]:
        # ml_dtypes is slow to import, and many sweeps never need it.
        home = np if self.dtype_name in ("float16", "float32") else importlib.import_module("ml_dtypes")
        return np.dtype(getattr(home, self.dtype_name))  # type: ignore[no-any-return]

    @cached_property
    def bits_dtype(self) -> np.dtype[Any]:
        return np.dtype(f"uint{self.width}")

    @property
    def fraction_bits(self) -> int:
        return self.precision - 1

    @property
    def sign_bit(self) -> int:
        return 1 << (self.width - 1)

    @property
    def emax(self) -> int:
        return (self.max_bits >> self.fraction_bits) + self.emin - 1

    @property
    def top_bits(self) -> int:
        """The largest magnitude that is not NaN."""
        return self.max_bits + self.has_infinity

    @cached_property
    def largest(self) -> float:
        return float(self.decode(self.max_bits))

    @property
    def smallest_normal(self) -> float:
        return 2.0**self.emin

    @cached_property
    def layout(self) -> tuple[int, int, int, int, int, int]:
        """The format as compiled code takes it."""
        return self.sign_bit, self.fraction_bits, self.emin, self.max_bits, self.top_bits, self.nan_bits

    def hex(self, bits: int) -> str:
        return f"0x{int(bits):0{self.width // 4}x}"

    def decode(self, bits: ArrayLike) -> Array:
        """The float64 value of each bit pattern. Zeros keep their sign; NaNs lose their payload."""
        patterns = np.asarray(bits, dtype=np.int64)
        magnitude = patterns & (self.sign_bit - 1)
        binade = np.maximum(magnitude >> self.fraction_bits, 1) - 1
        significand = (magnitude - (binade << self.fraction_bits)).astype(np.float64)
        value = np.ldexp(significand, (binade + self.emin - self.fraction_bits).astype(np.int32))
        value = np.where(magnitude > self.max_bits, np.where(magnitude > self.top_bits, np.nan, np.inf), value)
        return np.where(patterns & self.sign_bit, -value, value)

    def ulp(self, values: ArrayLike) -> Array:
        """The spacing of the format in the binade of each finite value; the smallest subnormal at zero."""
        magnitude = np.maximum(np.abs(np.asarray(values, dtype=np.float64)), self.smallest_normal)
        return np.asarray(np.ldexp(1.0, np.minimum(np.frexp(magnitude)[1] - 1, self.emax) - self.fraction_bits))

    def round(self, values: ArrayLike, mode: str = "nearest-even") -> Array:
        """Float64 values rounded once, still as float64. Without an infinity, overflow gives NaN."""
        exact = np.asarray(values, dtype=np.float64)
        with np.errstate(all="ignore"):
            ulp = self.ulp(exact)
            rounded = ROUNDING_MODES[mode](np.clip(exact, -(2.0**500), 2.0**500) / ulp) * ulp
            inward = {"down": exact > 0, "up": exact < 0}.get(mode, mode in ("toward-zero", "odd"))
            beyond = np.where(inward & np.isfinite(exact), self.largest, np.inf if self.has_infinity else np.nan)
            return np.asarray(np.copysign(np.where(np.abs(rounded) > self.largest, beyond, rounded), exact))

    def encode(self, values: ArrayLike, mode: str = "nearest-even") -> Array:
        """The bit patterns of float64 values, rounded once. Every NaN gives `nan_bits`."""
        rounded = self.round(values, mode)
        finite = np.where(np.isfinite(rounded), np.abs(rounded), 0.0)
        ulp = self.ulp(finite)
        binade = np.frexp(ulp)[1].astype(np.int64) - 1 + self.fraction_bits - self.emin
        magnitude = (binade << self.fraction_bits) + (finite / ulp).astype(np.int64)
        bits = np.where(np.isinf(rounded), self.top_bits, magnitude) | np.signbit(rounded) * self.sign_bit
        return np.where(np.isnan(rounded), self.nan_bits, bits).astype(self.bits_dtype)

    def rank(self, bits: ArrayLike) -> Array:
        """How many representable values each pattern lies above zero; both zeros give 0."""
        patterns = np.asarray(bits, dtype=np.int64)
        magnitude = patterns & (self.sign_bit - 1)
        return np.where(patterns & self.sign_bit, -magnitude, magnitude)

    def from_rank(self, ranks: ArrayLike) -> Array:
        """The inverse of `rank`, held within the values that are not NaN."""
        held = np.clip(np.asarray(ranks, dtype=np.int64), -self.top_bits, self.top_bits)
        return np.where(held < 0, self.sign_bit - held, held).astype(self.bits_dtype)

    def is_nan(self, bits: ArrayLike) -> Array:
        return np.asarray(np.asarray(bits) & (self.sign_bit - 1) > self.top_bits)

    def is_subnormal(self, bits: Array) -> Array:
        magnitude = bits & (self.sign_bit - 1)
        return np.asarray((magnitude > 0) & (magnitude < 1 << self.fraction_bits))


FP16 = Format("fp16", 16, 11, -14, 0x7BFF, 0x7E00, "float16", ("half",))
BF16 = Format("bf16", 16, 8, -126, 0x7F7F, 0x7FC0, "bfloat16")
FP32 = Format("fp32", 32, 24, -126, 0x7F7FFFFF, 0x7FC00000, "float32")
E4M3FN = Format("e4m3fn", 8, 4, -6, 0x7E, 0x7F, "float8_e4m3fn", ("fp8_e4m3fn", "fp8-e4m3fn"), has_infinity=False)
E5M2 = Format("e5m2", 8, 3, -14, 0x7B, 0x7E, "float8_e5m2", ("fp8_e5m2", "fp8-e5m2"))
FORMATS = {format.name: format for format in (FP16, BF16, FP32, E4M3FN, E5M2)}
_SPELLINGS = {name: format for format in FORMATS.values() for name in (format.name, format.dtype_name, *format.aliases)}


def find_format(name: str) -> Format:
    found = _SPELLINGS.get(str(name).strip().lower())
    if found is None:
        raise unknown("format", name, _SPELLINGS)
    return found
