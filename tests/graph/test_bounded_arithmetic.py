"""The compiled arithmetic of the estimates, against fractions."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from accuracy._formats import FP32, exact
from accuracy._graph import building
from accuracy._graph.exact import estimating
from accuracy._graph.exact.bounded_arithmetic import ADD, DIV, MUL, combine
from accuracy._graph.exact.multiples import multiples, parts_of_factor
from accuracy._graph.primitives import loops
from accuracy._references.registry import find_reference

SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan]


def numbers(generator, size):
    """Short and long ones, from the subnormals of float64 to its overflow."""
    significands = np.where(generator.random(size) < 0.6, generator.integers(0, 12, size), generator.random(size))
    exponents = generator.choice([-1074, -1030, -540, -60, -1, 0, 0, 0, 1, 53, 510, 1018], size)
    return np.ldexp(significands, exponents) * generator.choice([-1, 1], size)


@pytest.mark.parametrize(("code", "operation"), [(ADD, operator.add), (MUL, operator.mul), (DIV, operator.truediv)])
@pytest.mark.parametrize("y_size", [1, 2500])
def test_a_bound_holds_at_every_corner_and_is_0_only_for_an_exact_result(code, operation, y_size):
    generator, size = np.random.default_rng(code), 2500
    x, y = numbers(generator, size), numbers(generator, size) if y_size > 1 else np.array([3.0])
    x_bounds, y_bounds = (np.abs(each) * generator.choice([0, 0, 0, 2.0**-50, 0.7, 3], each.size) for each in (x, y))
    values, bounds = np.empty(size), np.empty(size)
    assert not combine(code, x, x_bounds, y, y_bounds, values, bounds)
    rows = np.column_stack(np.broadcast_arrays(x, x_bounds, y, y_bounds, values, bounds))
    for a, a_bound, b, b_bound, value, bound in (map(Fraction, row) for row in rows[np.isfinite(rows).all(axis=1)]):
        assert code != DIV or b_bound < abs(b)
        for corner in ((a + i * a_bound, b + j * b_bound) for i in (-1, 1) for j in (-1, 1)):
            assert abs(operation(*corner) - value) <= bound, list(map(float, corner))
    assert np.count_nonzero(bounds == 0) > 50
    assert not np.isfinite(bounds[~np.isfinite(values)]).any()


def test_the_compiled_sum_rounds_to_odd_as_its_twin_does():
    generator = np.random.default_rng(0)
    x, y = FP32.decode(generator.integers(0, 1 << 32, (2, 20_000)))
    x[:25], y[:25] = np.repeat(SPECIAL, 5), np.tile(SPECIAL, 5)
    y[25:99] = x[25:99]
    for sign in (1.0, -1.0):
        with np.errstate(invalid="ignore"):
            assert list(map(repr, loops.odd_sum(x, y, sign))) == list(map(repr, exact.odd_sum(x, sign * y)))


def boundaries_around(number):
    """The nearest numbers of 25 bits below and above."""
    step = Fraction(2) ** (math.frexp(number)[1] - 25)
    return math.floor(number / step) * step, math.ceil(number / step) * step


def parts_of(factor):
    return parts_of_factor(building.real("mul", building.operand(0), building.number(factor)))


@pytest.mark.parametrize("text", ["1/10", "-11/48", "0.22916666666666666", "1.702", "3", "1.0000000596046447753"])
def test_a_multiple_lies_between_the_same_boundaries_as_the_exact_one(text):
    factor, generator = Fraction(text), np.random.default_rng(0)
    x = FP32.round(np.ldexp(np.append(np.arange(1, 500), generator.uniform(-2, 2, 500)), np.repeat([-140, 0, 90], 333)))
    x = x[x != 0]
    for operand, value in zip(x.tolist(), multiples(x, parts_of(factor)).tolist(), strict=True):
        assert boundaries_around(Fraction(value)) == boundaries_around(Fraction(operand) * factor), operand
    special = np.array(SPECIAL)
    assert list(map(repr, multiples(special, parts_of(factor)))) == list(map(repr, special * float(factor)))


def test_a_fraction_that_is_too_long_has_no_shortcut():
    assert parts_of(1 + Fraction(1, 2**24) + Fraction(1, 2**120)) is None


@pytest.mark.parametrize("text", ["square", "rrelu", "leaky_relu", "hardswish", "compoundn", "1.1*x + 2"])
def test_the_ties_of_a_polynomial_need_no_split_numbers(text, monkeypatch):
    x, result = np.arange(-600, -200, 5) / 256, find_reference(text)[0].result
    wanted, _ = estimating.by_splitting(result, [x])
    monkeypatch.setattr(estimating, "by_splitting", None)
    values, bounds = estimating.estimate(result, [x])
    is_short = FP32.round(wanted) == wanted
    assert not bounds[is_short].any()
    assert values[is_short].tolist() == wanted[is_short].tolist()
    np.testing.assert_allclose(values, wanted, rtol=2.0**-45)


@pytest.mark.parametrize(("text", "x", "limit"), [("leaky_relu(x, 0)", -math.inf, 0), ("x/x if x <= 0 else 5", 0, 1)])
def test_a_branch_that_all_inputs_take_keeps_its_limit(text, x, limit):
    reference = find_reference(text)[0]
    for others in ([-1.0], [1.0]):
        assert reference.settle_all([np.array([x, *others])], FP32)[0][0] == limit
