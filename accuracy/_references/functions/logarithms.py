"""Logarithms."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from accuracy._formats import FP32
from accuracy._formats.exact import two_sum
from accuracy._references.reference import (
    JUST_ABOVE,
    JUST_BELOW,
    LARGEST,
    SMALLEST,
    Estimate,
    Reference,
    Region,
    bounded,
    library,
    near_zero,
    undefined_above,
    undefined_below,
)
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError


def fp32_parameter(name: str, value: object) -> float:
    rounded = float(FP32.round(value)) if isinstance(value, int | float) and abs(value) < 1e300 else math.nan
    if isinstance(value, bool) or not math.isfinite(rounded):
        raise InputError(f"{name} must be a number that is finite in fp32, not {value!r}.")
    return rounded


def log_parameters(base: float, scale: float, shift: float) -> tuple[float, float, float]:
    base, scale, shift = fp32_parameter("base", base), fp32_parameter("scale", scale), fp32_parameter("shift", shift)
    if base == 1 or (base <= 0 and base != -1):
        raise InputError(f"a logarithm cannot have base {base:g}. Give a positive base other than 1, or -1 for e.")
    return base, scale, shift


def log(base: float = -1, scale: float = 1, shift: float = 0) -> Reference:
    """ln(scale*x + shift) / ln(base), the parameters first rounded to fp32. Base -1 means e."""
    base, scale, shift = log_parameters(base, scale, shift)
    divisor = 1.0 if base == -1 else math.log(base)

    def definition(mp: Any, x: float) -> Any:
        natural = mp.log(mp.fadd(scale * x, shift, exact=True))  # the product fits a float64
        return natural if base == -1 else natural / mp.log(base)

    def screen(x: Array) -> Estimate:
        if shift == 0:
            return bounded(np.log(scale * x) / divisor)
        total, lost = two_sum(scale * x, shift)
        return bounded((np.log(total) + np.where(np.abs(lost) > 0, lost / total, 0.0)) / divisor)

    def series(x: Any) -> Any:
        from flint import arb

        argument = x * scale + shift
        return argument.log() if base == -1 else argument.log() / arb(base).log()

    rising = int(np.sign(scale * divisor))
    if scale == 0:
        return Reference("log", definition, screen, regions=_constant_regions(base, shift, LARGEST, 0))
    edge = -shift / scale
    regions: tuple[Region, ...] = (undefined_below(edge) if scale > 0 else undefined_above(edge),)
    if shift == 1 and base == -1:
        # scale*x can lie this close to a boundary without being on it, and must not be carried across.
        scale_bits = Fraction(math.frexp(scale)[0]).denominator.bit_length()
        limit = 2.0 ** -max(45, 24 + scale_bits) / abs(scale)
        sides = (JUST_ABOVE, JUST_BELOW) if scale > 0 else (JUST_BELOW, JUST_ABOVE)
        regions += near_zero(limit, scale * sides[0], scale * sides[1], times_x=True)
    elif shift > 0:
        regions += _constant_regions(base, shift, min(2.0**-46 * abs(math.log(shift) * edge), LARGEST), rising)
    landmarks = (edge, (1 - shift) / scale)
    return Reference("log", definition, screen, series, regions=regions, landmarks=landmarks, trend=(rising, rising))


def _constant_regions(base: float, shift: float, limit: float, rising: int) -> tuple[Region, ...]:
    """Where log(shift) is a short number, as in log2(x + 8), all tiny x give results right beside it."""
    if base == -1 or shift <= 0 or shift == 1 or limit < SMALLEST:
        return ()
    power = Fraction(math.log(shift) / math.log(base)).limit_denominator(256)
    if abs(power.numerator) > 256 or Fraction(base) ** power.numerator != Fraction(shift) ** power.denominator:
        return ()
    value = float(power)
    nudge = rising * abs(value) * 2.0**-52
    return near_zero(limit, value - nudge, value + nudge)


def _fixed_base(name: str, base: int, function: np.ufunc) -> Reference:
    general = log(base)
    landmarks = (0.0, *(float(base) ** power for power in range(11)))
    return Reference(
        name,
        general.definition,
        library(function),
        general.series,
        regions=general.regions,
        landmarks=landmarks,
        trend=(1, 1),
    )


REFERENCES = (
    log,
    _fixed_base("log2", 2, np.log2),
    _fixed_base("log10", 10, np.log10),
    Reference(
        "log1p",
        lambda mp, x: mp.log(mp.fadd(1, x, exact=True)),
        library(np.log1p),
        lambda x: (1 + x).log(),
        regions=(undefined_below(-1), *near_zero(2.0**-45, JUST_ABOVE, JUST_BELOW, times_x=True)),
        landmarks=(-1,),
        trend=(1, 1),
    ),
)
