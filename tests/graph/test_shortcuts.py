"""The compiled estimates of single primitives, against MPFR and against the general evaluation."""

import math

import gmpy2
import numpy as np
import oracle
import pytest

from accuracy._formats import FORMATS, FP32
from accuracy._graph.exact import estimating
from accuracy._graph.primitives import half_turn_loops, hankel, power_rows, powers, reduction, reflection
from accuracy._references.gradients import gradient_of
from accuracy._references.registry import find_reference


@pytest.fixture
def watch(monkeypatch):
    """Notes the calls of a function that gave a result."""

    def start(module, name):
        function, results = getattr(module, name), []
        monkeypatch.setattr(module, name, lambda *args: results.append(function(*args)) or results[-1])
        return lambda: sum(result is not None for result in results)

    return start


def assert_encloses(values, bounds, numbers, inputs, share=2.0**-44):
    """Most bounds must also be below a share of their value."""
    down = gmpy2.context(precision=25, round=gmpy2.RoundDown)
    with gmpy2.context(precision=400):
        for value, bound, number, x in zip(values.tolist(), bounds.tolist(), numbers, inputs.tolist(), strict=True):
            if not gmpy2.is_regular(number):
                assert repr(value + 0) == repr(float(number) + 0), x
            elif not 2.0**-170 < abs(number) < 2.0**129:
                assert (value > 0, abs(value) > 1) == (number > 0, abs(number) > 1), x
                assert not 2.0**-169 < abs(value) < 2.0**128, x
            elif bound:
                assert abs(value - number) <= bound, x
            else:
                assert abs(value - number) <= abs(number) * 2.0**-45, x
                assert down.plus(gmpy2.mpfr(value)) == down.plus(gmpy2.context(precision=200).plus(number)), x
    assert np.mean(bounds > np.abs(values) * share) < 0.1


def hardest_of_a_binade(result, low, count):
    """Seeded inputs, and of many more those with the smallest results, which lie beside a zero."""
    first = int(FP32.encode(low))
    x = FP32.decode(first + np.append(0, np.random.default_rng(first).integers(0, 1 << 23, 20_000)))
    return np.append(x[:count], x[np.abs(estimating.estimate(result, [x])[0]).argsort()[:count]])


@pytest.mark.parametrize("name", ["j0", "j1", "y0", "y1", "spherical_j0"])
@pytest.mark.parametrize("low", [64, -64, 2.0**9, 2.0**24, -(2.0**61), 2.0**127])
def test_waves_far_out(name, low, watch):
    calls, result = watch(hankel, "estimate_far"), find_reference(name)[0].result
    x = hardest_of_a_binade(result, low, 25)
    assert_encloses(*estimating.estimate(result, [x]), oracle.exact(name, x), x, 2.0**-40)
    assert calls() == (0 if name[0] == "y" and low < 0 else 2)


@pytest.mark.parametrize("name", ["j0", "y1"])
@pytest.mark.parametrize("first", [64, 100.5, 2.0**30, 3e38])
@pytest.mark.parametrize("reach", [-2048, 2048, 20_000])
def test_waves_of_neighbours(name, first, reach):
    """The binomial series serves the inputs of one group, and no wider stretch."""
    x = FP32.decode(int(FP32.encode(first)) + 2048 + np.linspace(0, reach, 25).astype(np.int64))
    assert_encloses(*hankel.estimate_far(name, x), oracle.exact(name, x), x, 2.0**-40)


@pytest.mark.parametrize("other", [40, 1e9, -100, math.inf, math.nan])
def test_a_wave_refuses_inputs_of_another_binade(other, watch):
    calls, x = watch(hankel, "estimate_far"), np.array([100.0, other, 101.0])
    assert_encloses(*estimating.estimate(find_reference("j1")[0].result, [x]), oracle.exact("j1", x), x, 1)
    assert not calls()


@pytest.mark.parametrize("low", [-0.25, -0.5, -1, -2, -4])
def test_trigamma_among_its_first_poles(low, watch):
    result = find_reference("trigamma")[0].result
    x = np.append(hardest_of_a_binade(result, low, 40), FP32.round([low, low * 1.5, low * 1.0000001, -100.5]))
    calls = watch(reflection, "trigamma")
    assert_encloses(*estimating.estimate(result, [x]), oracle.exact("trigamma", x), x, 2.0**-46)
    assert calls() == 1


@pytest.mark.parametrize("name", ["digamma", "trigamma", "lgamma"])
@pytest.mark.parametrize("low", [-8, -(2.0**10), -(2.0**21)])
def test_among_the_dense_poles(name, low, watch):
    result = find_reference(name)[0].result
    x = np.append(hardest_of_a_binade(result, low, 40), FP32.round([-7.9, -8.000001, -8.5, -9, -9.25]))
    calls = watch(reflection, name)
    assert_encloses(*estimating.estimate(result, [x]), oracle.exact(name, x), x, 2.0**-20)
    assert calls() == 1


def test_gamma_where_it_vanishes(watch):
    calls, x = watch(reflection, "vanishing_gamma"), FP32.round([-60.000004, -60.5, -61, -61.5, -4194304.5, -1e30])
    assert_encloses(*estimating.estimate(find_reference("gamma")[0].result, [x]), oracle.exact("gamma", x), x)
    assert calls() == 1


def half_turns():
    generator = np.random.default_rng(0)
    beside = FP32.decode((FP32.encode([0.25, 0.5, 1, 2.5, 3]).astype(np.int64)[:, None] + [-1, 1]).ravel())
    ordinary = FP32.round(np.ldexp(generator.uniform(1, 2, 300), generator.integers(-4, 26, 300)))
    sizes = np.concatenate([np.arange(17) / 4, beside, ordinary, [2.0**-149, 2.0**-30, 2.0**127]])
    return np.append(sizes, -sizes)


@pytest.mark.parametrize("name", ["sinpi", "cospi", "tanpi"])
def test_half_turns_with_the_signs_of_their_zeros(name, watch):
    calls, x = watch(half_turn_loops, "half_turn_wave"), np.append(half_turns(), [math.inf, math.nan])
    (values, bounds), numbers = estimating.estimate(find_reference(name)[0].result, [x]), oracle.exact(name, x)
    assert_encloses(values, bounds, numbers, x)
    assert np.signbit(values[values == 0]).tolist() == [gmpy2.is_signed(each) for each in numbers if each == 0]
    assert calls() == 1


@pytest.mark.parametrize(("name", "grad"), [("sinc", False), ("sinpi", True), ("cospi", True), ("tanpi", True)])
def test_a_shortcut_serves_within_a_formula(name, grad, watch):
    calls, reference, x = watch(half_turn_loops, "half_turn_wave"), find_reference(name)[0], half_turns()
    x = x[(np.abs(x) >= 0.25) & ((x % 1 != 0.5) | (name != "tanpi"))]
    numbers = oracle.one_sided_slopes(name, x)[0] if grad else oracle.exact(name, x)
    result = (gradient_of(reference) if grad else reference).result
    assert_encloses(*estimating.estimate(result, [x]), numbers, x)
    assert calls()
    calls = watch(half_turn_loops, "half_turn_wave")
    estimating.estimate_plainly(result, [x])
    assert not calls()


BASES = FP32.round([2, -0.25, 3, -3, 0.7, 1.0000001, 0.99999994, 1e-45, -3e38])


def exponents():
    generator = np.random.default_rng(0)
    ordinary = FP32.round(np.ldexp(generator.uniform(1, 2, 120), generator.integers(-30, 33, 120)))
    sizes = np.concatenate([np.arange(9) / 2, ordinary, [2.0**-149, 2.0**-45, 149, 150, 151, 1001, 2.0**127]])
    return np.append(sizes, -sizes)


@pytest.mark.parametrize("base", BASES)
def test_a_row_of_powers(base, watch):
    calls, y = watch(power_rows, "powers"), np.append(exponents(), [math.inf, -math.inf, math.nan])
    columns = [np.full(y.size, base), y]
    assert_encloses(*estimating.estimate(find_reference("pow")[0].result, columns), oracle.exact("pow", *columns), y)
    assert calls() == 1


@pytest.mark.parametrize("base", [-3.0, -0.5, 1e-30])
def test_a_row_in_which_few_powers_are_ordinary(base):
    y = np.arange(128, 384) / 32 * (1 if base < 0 else 0.74)
    columns = [np.full(y.size, float(np.float32(base))), y := FP32.round(y)]
    values, bounds = estimating.estimate(find_reference("pow")[0].result, columns)
    assert_encloses(values, bounds, oracle.exact("pow", *columns), y)
    assert 0 < np.count_nonzero((np.abs(values) > 2.0**-300) & (np.abs(values) < 2.0**300)) < y.size / 16


def test_logarithms_in_two_parts():
    sizes = [*FP32.round(2.0 ** np.random.default_rng(0).uniform(-149, 127, 200)), *np.abs(BASES), 0.7071, 1.4143]
    with gmpy2.context(precision=200):
        for size in map(float, sizes):
            high, low = power_rows.logarithm(size)
            assert abs(gmpy2.log2(size) - high - low) <= abs(high) * 2.0**-103
            assert (low == 0) == (math.frexp(size)[0] == 0.5)


@pytest.mark.parametrize("name", ["log", "tan", "j1", "lgamma", "cbrt", "exp"])
def test_a_few_inputs_go_straight_to_the_arbiter(name, watch):
    result, x = find_reference(name)[0].result, FP32.round([0.3, 2.7, 27.0, 1.0, 0.0, 1e30, math.inf])
    together, calls = estimating.settle_all(result, [x], FP32), watch(estimating, "by_splitting")
    for place in range(x.size):
        values, bounds = estimating.settle_all(result, [x[place : place + 1]], FP32)
        assert FP32.encode(values) == FP32.encode(together[0][place])
        assert values[0] == pytest.approx(together[0][place], rel=2.0**-45, nan_ok=True)
        assert bounds[0] == together[1][place]
        assert not calls() or place > 2


@pytest.mark.parametrize("base", BASES)
def test_a_row_of_slopes_of_powers(base, watch):
    calls, y = watch(power_rows, "slopes"), exponents()
    y = y[(np.abs(y * math.log2(abs(base))) < 1e6) & ((base > 0) | (y == np.rint(y)))]  # MPFR would overflow.
    columns, result = [np.full(y.size, base), y], gradient_of(find_reference("pow")[0]).result
    assert_encloses(*estimating.estimate(result, columns), oracle.one_sided_slopes("pow", *columns)[0], y)
    assert calls() == 1


@pytest.mark.parametrize("base", [-3, -0.5, 0.75, 2])
def test_a_row_of_slopes_rounds_as_the_general_evaluation_does(base):
    y, format = np.array([0, 0.5, -3, 1e30, -1e30, math.inf, -math.inf, math.nan]), FORMATS["bf16"]
    gradient, columns = gradient_of(find_reference("pow")[0]), [np.full(y.size, float(base)), format.round(y)]
    fast, slow = (each.settle_all(columns, format)[0] for each in (gradient, gradient.without_fast_paths()))
    np.testing.assert_equal(format.round(fast) + 0, format.round(slow) + 0)


@pytest.mark.parametrize("name", reduction.WAVES)
def test_the_own_reduction_keeps_its_bound_and_the_sign_of_zero(name):
    rng = np.random.default_rng(0)
    x = FP32.decode([*rng.integers(1, FP32.max_bits, 3000), *FP32.encode([*rng.uniform(-8, 8, 3000), 7.729179e28])])
    with gmpy2.context(precision=120):
        errors = [
            abs(y / getattr(gmpy2, name)(each) - 1) for each, y in zip(x, reduction.circular(name, x), strict=True)
        ]
    assert max(errors) < 2.0**-50
    edges = np.array([0.0, -0.0, 1e-30])
    assert reduction.circular(name, edges).tobytes() == getattr(np, name)(edges).tobytes()


def even_powers(base, y):
    values, bounds = np.empty((2, y.size))
    limits = powers.ORDINARY_BINADES, powers.NEAR_ONE
    is_taken = power_rows.fill_even_powers(base, y, power_rows.logarithm(abs(base)), *limits, values, bounds)
    return (values, bounds) if is_taken else None


@pytest.mark.parametrize("base", [1.0009765625, 0.3330078125, 65504.0, 3 * 2.0**-24, -1.5, 4.0])
def test_powers_of_evenly_spaced_exponents(base):
    taken = 0
    for first in (sign * 2.0**binade for sign in (1, -1) for binade in range(-14, 16)):
        y = first * (1 + np.arange(1024) / 1024)
        if found := even_powers(base, y):
            twin = power_rows.powers(base, y, powers.ORDINARY_BINADES, powers.NEAR_ONE)
            np.testing.assert_allclose(found, twin, rtol=2.0**-50)
            assert_encloses(*(each[::31] for each in found), oracle.exact("pow", np.full(34, base), y[::31]), y[::31])
            taken += 1
    assert taken == 28 if base < 0 else taken == 16 if base == 4 else taken >= 58


@pytest.mark.parametrize(
    "y",
    [
        np.arange(1.0, 64),
        np.arange(-32.0, 32) + 0.5,
        np.arange(64.0),
        np.append(np.arange(1.0, 64), 65),
        np.full(64, np.inf),
        np.full(64, np.nan),
        np.arange(1, 65) * 2.0**-50,
    ],
)
def test_exponents_that_are_uneven_or_of_several_kinds(y):
    assert even_powers(1.5, y) is None
