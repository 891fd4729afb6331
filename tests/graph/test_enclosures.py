"""Every estimate of a random formula keeps its bound, by MPFR."""

import math

import gmpy2
import numpy as np
import pytest
from random_formulas import mpfr_value, random_formula

from accuracy._formats import FP32
from accuracy._formats.exact import HUGE, TINY
from accuracy._graph.exact import estimating
from accuracy._graph.exact.arbiter import settle
from accuracy._references import taylor
from accuracy._references.registry import find_reference

QUICK, ALL = 40, 600
seeds = pytest.mark.parametrize(
    "seeds",
    [range(0, QUICK, 2), range(1, QUICK, 2), pytest.param(range(QUICK, ALL), marks=pytest.mark.slow)],
    ids=str,
)


def awkward_inputs(seed, count):
    generator = np.random.default_rng(seed)
    exponents = generator.choice(
        [-149, -130, -100, -60, -30, -24, -12, -5, -2, -1, 0, 1, 2, 3, 5, 7, 10, 40, 126], count
    )
    significands = np.where(
        generator.random(count) < 0.3, generator.choice([1, 1.5], count), generator.uniform(1, 2, count)
    )
    return FP32.round(np.ldexp(significands, exponents) * generator.choice([-1, 1], count))


def assert_holds(value, bound, number, place, slack=0.0):
    """The promise of an Estimate."""
    with gmpy2.context(precision=4000):
        if bound == math.inf:
            return
        assert not math.isnan(value), place
        if (value, bound) == (0, TINY):
            assert abs(number) < 2.0**-170, place
        elif bound:
            assert abs(value - number) <= bound + slack * abs(number) + TINY * (slack > 0) or abs(number) == HUGE < abs(
                value
            ), place
        elif not 2.0**-170 < abs(value) < 2.0**128:
            assert (value > 0, abs(value) > 1) == (number > 0, abs(number) > 1), place
            assert not 2.0**-169 < abs(number) < 2.0**128 * (1 - 2.0**-45), place
        else:
            assert abs(value - number) <= abs(number) * 2.0**-45, place
            down = gmpy2.context(precision=25, round=gmpy2.RoundDown)
            # MPFR cannot see the side of a result within its own error of a boundary.
            if down.plus(number * (1 - gmpy2.exp2(-190))) == down.plus(number * (1 + gmpy2.exp2(-190))):
                assert down.plus(gmpy2.mpfr(value)) == down.plus(number), place


def check_estimates(text, columns):
    reference, checked = find_reference(text)[0], 0
    with np.errstate(all="ignore"):
        ways = {
            "estimate": reference.estimate(*columns),
            "without regions": estimating.estimate(reference.result, columns),
            "split": estimating.by_splitting(reference.result, columns),
            "settled": reference.settle_all(columns, FP32),
        }
    for row, operands in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        if (number := mpfr_value(text, operands)) is not None:
            checked += 1
            for way, (values, bounds) in ways.items():
                assert_holds(float(values[row]), float(bounds[row]), number, (text, operands, way))
            if row % 4 == 0:
                exact = settle(reference.result, operands, FP32)
                assert_holds(exact.value, exact.bound, number, (text, operands, "arbiter"))
    return checked


@seeds
@pytest.mark.parametrize("operands", ["x", "xy"])
def test_estimates(seeds, operands):
    checked = 0
    for seed in seeds:
        columns = [awkward_inputs(seed + 1000 * at, 40) for at in range(len(operands))]
        if len(columns) > 1 and seed % 4 < 2:  # So it is in a sweep of all pairs.
            columns[0][:] = columns[0][0]
        checked += check_estimates(random_formula(seed, operands), columns)
    assert checked > 10 * len(seeds)


@seeds
def test_polynomials(seeds):
    checked = 0
    for seed in seeds:
        text, generator = random_formula(seed), np.random.default_rng(seed)
        reference = find_reference(text)[0]
        for start in (FP32.encode(awkward_inputs(seed, 4)).astype(np.int64) >> 16 << 16).tolist():
            for piece in taylor.pieces(reference, start, start + (1 << 16)):
                for bits in (piece["start"], generator.integers(piece["start"], piece["stop"]), piece["stop"] - 1):
                    if (number := mpfr_value(text, [float(FP32.decode(bits))])) is None:
                        continue
                    t = (2 * int(bits) - piece["start"] - piece["stop"]) / (piece["stop"] - piece["start"])
                    value, checked = float(np.polyval(piece["coefficients"][::-1], t)), checked + 1
                    is_line = not piece["coefficients"][2:].any() and not piece["is_constant"]
                    assert_holds(value, piece["bound"] + is_line * abs(value) * 2.0**-45, number, (text, hex(bits)))
    assert checked > 3 * len(seeds)


@seeds
def test_estimates_by_polynomials(seeds):
    """The inputs are in no order, and some lie outside the pieces."""
    checked = 0
    for seed in seeds:
        text, generator = random_formula(seed), np.random.default_rng(seed)
        reference = find_reference(text)[0]
        for start in (FP32.encode(awkward_inputs(seed, 2)).astype(np.int64) >> 16 << 16).tolist():
            fitted = reference.with_pieces(taylor.pieces(reference, start, start + (1 << 16)))
            x = FP32.decode(start ^ generator.integers(1 << 17, size=6))
            for operand, value, bound in zip(x.tolist(), *fitted.estimate(x), strict=True):
                if fitted is not reference and (number := mpfr_value(text, [operand])) is not None:
                    assert_holds(value, bound, number, (text, operand))
                    checked += 1
    assert checked > len(seeds)


@pytest.mark.parametrize(("name", "zero"), [("j1", 7.0155867), ("j0", -2.4048256), ("y0", 0.8935770)])
def test_polynomials_are_the_better_estimate_beside_a_zero(name, zero):
    reference, middle = find_reference(name)[0], int(FP32.encode(zero))
    fitted = reference.with_pieces(taylor.pieces(reference, middle - 99, middle + 99))
    x = FP32.decode(middle + np.arange(-40, 40))
    values, bounds = fitted.estimate(x)
    with gmpy2.context(precision=200):
        for operand, value, bound in zip(x.tolist(), values, bounds, strict=True):
            assert abs(getattr(gmpy2, name)(operand) - value) <= bound < abs(value) * 2.0**-29


EXTREMES = [0.0, -0.0, math.inf, -math.inf, math.nan, 1, -1, 2, -3, 800, -800, 2.0**40, -(2.0**70), 2.0**127, 2.0**-149]


@seeds
@pytest.mark.parametrize("operands", ["x", "xy"])
def test_at_special_and_huge_inputs_the_estimates_agree_with_the_arbiter(seeds, operands):
    """MPFR cannot follow there, but balls and float64 share no arithmetic."""
    checked = 0
    for seed in seeds:
        reference = find_reference(text := random_formula(seed, operands))[0]
        generator = np.random.default_rng(seed)
        columns = [np.tile(generator.permutation(EXTREMES), 3) for _ in operands]
        values, bounds = reference.estimate(*columns)
        for row in np.flatnonzero(bounds[: len(EXTREMES)] != math.inf).tolist():
            place = text, [float(column[row]) for column in columns]
            exact, value, bound = settle(reference.result, place[1], FP32), float(values[row]), float(bounds[row])
            if exact.bound:
                continue
            checked += 1
            if math.isfinite(exact.value) and exact.value and math.isfinite(value):
                assert_holds(value, bound, gmpy2.mpfr(exact.value), place, slack=2.0**-51)
            elif (value, bound) != (0, TINY) and not (bound and abs(value) <= bound):
                assert repr(value) == repr(exact.value), place
    assert checked > 8 * len(seeds)


@seeds
def test_a_derivative_is_the_slope(seeds):
    checked = 0
    for seed in seeds:
        text, x = random_formula(seed), float(FP32.round(np.random.default_rng(seed).uniform(-2, 2)))
        with gmpy2.context(precision=400):
            step = gmpy2.exp2(-80)
            ends = [mpfr_value(text, [x + side * step]) for side in (-1, 1)]
            if None not in ends and abs(slope := (ends[1] - ends[0]) / (2 * step)) > 1e-20:
                found = find_reference(f"diff({text}, x)")[0].settle([x], FP32)
                assert found.value == pytest.approx(float(slope), rel=1e-12), (text, x)
                checked += 1
    assert checked > len(seeds) / 3
