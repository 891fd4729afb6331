"""Outputs in formats that lack a sign, zero or NaN, or whose precision tapers, and integers and booleans."""

import math
from fractions import Fraction

import en_dtypes
import ml_dtypes
import numpy as np
import oracle
import pytest
from helpers import assert_same_figures, nonzero, planted

import accuracy

FLOATS = {
    "hif8": en_dtypes.hifloat8,
    "e8m0fnu": ml_dtypes.float8_e8m0fnu,
    "e2m3fn": ml_dtypes.float6_e2m3fn,
    "e3m2fn": ml_dtypes.float6_e3m2fn,
    "e2m1fn": ml_dtypes.float4_e2m1fn,
}
INTEGERS = {"int4": ml_dtypes.int4, "int8": np.int8, "uint8": np.uint8, "int32": np.int32}
DTYPES = FLOATS | INTEGERS | {"bool": np.bool_}
ONE, INFINITY, NAN = 0x3C00, 0x7C00, 0x7E00


def cast_to(name, to_integer=np.rint):
    """The cast of the library that owns the dtype. Integers are first rounded and held within their range."""

    def cast(x):
        with np.errstate(all="ignore"):
            if name not in INTEGERS:
                return x.astype(np.float32).astype(DTYPES[name])
            limits = ml_dtypes.iinfo(DTYPES[name])
            held = np.clip(to_integer(np.nan_to_num(x.astype(np.float64))), limits.min, limits.max)
            return held.astype(np.int32).astype(DTYPES[name])

    return cast


def sweep(kernel, out_format, ref="identity", format="fp16", **options):
    return accuracy.sweep(kernel, format, out_format=out_format, ref=ref, name="k", **options)


@pytest.mark.parametrize("name", DTYPES)
def test_the_cast_of_each_library_is_correct_on_every_input(name):
    run = sweep(cast_to(name), DTYPES[name])
    assert nonzero(run.outcomes) == {"correct": 1 << 16}
    assert run.max_ulp == (0 if name == "bool" else 0.5)
    assert not any(each["count"] for each in run.to_dict()["properties"].values())


def ladder_of(name):
    """Every finite value, in order."""
    if name in INTEGERS:
        return np.arange(ml_dtypes.iinfo(DTYPES[name]).min, ml_dtypes.iinfo(DTYPES[name]).max + 1.0)
    width = 8 if name == "hif8" else ml_dtypes.finfo(DTYPES[name]).bits
    values = np.arange(1 << width, dtype=np.uint8).view(DTYPES[name]).astype(np.float64)
    return np.unique(values[np.isfinite(values)]) + 0.0


@pytest.mark.parametrize("name", [*FLOATS, "int4", "int8", "uint8"])
def test_errors_and_steps_are_those_that_mpfr_and_a_list_of_the_values_give(name):
    ladder = ladder_of(name)

    def wayward(x):
        places = ladder.searchsorted(np.exp(x.astype(np.float64))) + x.view(np.uint16) % 5 - 2
        return cast_to(name)(ladder[np.clip(places, ladder.searchsorted(0), ladder.size - 1)])

    run = sweep(wayward, name, "exp", "bf16", range=(-9, math.log(min(ladder[-1], 1e4))), sample=1500)
    rows = run.outputs[run.outputs["x"].abs() > 1e-9]
    exact = np.array([float(each) for each in oracle.exact("exp", rows["x"])])
    below = ladder.searchsorted(exact, "right") - 1
    gap = ladder[below + 1] - ladder[below]
    steps = np.abs(ladder.searchsorted(rows["y"]) - (below + (exact - ladder[below] > gap / 2)))
    assert 0 < np.count_nonzero(steps) < steps.size
    assert rows["outcome"].tolist() == np.where(steps, "misrounded", "correct").tolist()
    np.testing.assert_allclose(rows["ulp"], (rows["y"] - exact) / gap, atol=1e-6)
    assert run.to_dict()["max_steps"] == steps.max()


@pytest.mark.parametrize(
    ("name", "x", "y", "outcome"),
    [
        ("e2m1fn", 0x8000, 0x0, "wrong_zero_sign"),
        ("e2m1fn", INFINITY, 0xF, "misrounded"),
        ("e2m1fn", NAN, 0x5, "correct"),
        ("e8m0fnu", 0, 0x00, "wrong_nan"),
        ("e8m0fnu", ONE, 0xFF, "wrong_nan"),
        ("e8m0fnu", 0xBC00, 0x7F, "wrong_nan"),
        ("hif8", INFINITY, 0x6E, "wrong_inf"),
        ("hif8", NAN, 0x00, "wrong_nan"),
        ("int8", NAN, 0x80, "correct"),
        ("int8", INFINITY, 0x80, "misrounded"),
        ("uint8", 0xBC00, 0xFF, "misrounded"),
        ("bool", 1, 0, "misrounded"),
        ("bool", NAN, 0, "misrounded"),
    ],
)
def test_a_planted_fault_has_its_outcome(name, x, y, outcome):
    outcomes = sweep(planted(cast_to(name), {x: y}), name).outputs["outcome"]
    assert outcomes[outcomes != "correct"].to_dict() == ({} if outcome == "correct" else {x: outcome})


def test_a_quantiser_that_wraps_is_off_by_the_distance_from_the_end_of_the_range():
    run = sweep(lambda x: np.rint(x).astype(np.int32).astype(np.int8), "int8", range=(-128, 128))
    assert nonzero(run.outcomes)["misrounded"] == 9  # They lie from 127.5 to 128, in steps of 1/16.
    assert run.max_ulp == run.to_dict()["max_steps"] == 255
    assert run.to_dict()["worst"][0]["ulp"] == -255


def test_a_truncating_cast_needs_its_rounding_declared():
    truncating = cast_to("int8", np.trunc)
    assert sweep(truncating, "int8").outcomes["misrounded"] > 0
    assert nonzero(sweep(truncating, "int8", rounding="toward-zero").outcomes) == {"correct": 1 << 16}


def test_a_quotient_just_beside_a_long_tie_of_int32_is_rounded_to_its_own_side():
    """x/y lies 1/(2y) from a tie, a relative 2^-55 or so. Float64 takes it for the tie itself."""
    pairs = []
    for y in range(2**24 - 1, 2**24 - 200, -2):
        for side in (-1, 1):
            x = (y + side) // 2 * pow(2**31, -1, y) % y
            pairs += [(x * 2.0**31, float(y))] * (x > y // 2)
    x, y = np.array(pairs, np.float32).T
    right = np.array([round(Fraction(a) / Fraction(b)) for a, b in pairs], np.int32)
    in_float64 = np.rint(x.astype(np.float64) / y).astype(np.int32)
    for name, column in {"x": x, "y": y, "right": right, "in_float64": in_float64}.items():
        np.save(name, column)
    wrong = np.count_nonzero(right != in_float64)
    assert wrong > 10
    for outputs, misrounded in (("right.npy", 0), ("in_float64.npy", wrong)):
        run = accuracy.score(outputs, ["x.npy", "y.npy"], "fp32", out_format="int32", ref="div")
        assert (run.outcomes["correct"], run.outcomes["misrounded"]) == (x.size - misrounded, misrounded)


@pytest.mark.parametrize(("mode", "to_integer"), [("nearest-even", np.rint), ("toward-zero", np.trunc)])
def test_long_products_that_are_exactly_a_value_or_a_tie_of_int32_are_decided(mode, to_integer):
    def kernel(x):
        return cast_to("int32", to_integer)(x.astype(np.float64) * 100.5)

    run = sweep(kernel, "int32", "100.5*x", "fp32", range=(2**20, 2**20 + 200), rounding=mode)
    assert nonzero(run.outcomes) == {"correct": run.inputs}


@pytest.mark.parametrize(("kernel", "format"), [("numpy:isnan", "fp16"), ("numpy:less", "e4m3fn")])
def test_predicates_give_booleans(kernel, format):
    run = accuracy.sweep(kernel, format, out_format="bool")
    assert nonzero(run.outcomes) == {"correct": 1 << 16}


def test_a_comparison_that_forgets_nan_is_wrong_for_each_pair_with_one():
    run = sweep(lambda x, y: ~(x >= y), "bool", "lt", "e4m3fn")
    assert nonzero(run.outcomes) == {"correct": 254**2, "misrounded": 256**2 - 254**2}


@pytest.mark.parametrize("name", ["e2m1fn", "hif8", "int8"])
def test_a_long_sweep_is_the_same_without_its_fast_paths(name):
    kernel = planted(cast_to(name), {0x3F900000: 0})
    fast, slow = (sweep(kernel, name, format="fp32", range=(1, 1.27), no_fast_paths=each) for each in (False, True))
    assert fast.outcomes["misrounded"] == 1
    assert_same_figures(fast, slow)


@pytest.mark.parametrize(("shift", "bucket"), [("+", 0), ("-", 1)])
def test_an_error_beside_an_edge_of_the_histogram_goes_to_the_arbiter(shift, bucket):
    """Float64 cannot tell the result from 2.75, which is a quarter below the output."""
    ref = f"sin(x)**2 + cos(x)**2 + 1.75 {shift} exp(-90*x)"
    run = accuracy.sweep(lambda x: np.full(x.size, 3, np.int8), "fp16", ref=ref, out_format="int8", range=(0.5, 0.51))
    assert run.to_dict()["histogram"][bucket]["count"] == run.inputs
