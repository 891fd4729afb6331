"""The Ascend models against figures from the vendor's sources, compiled for a CPU and scored with MPFR."""

import csv
import json
import zlib

import numpy as np
import oracle
import pytest
from helpers import DATA, bits_of, nonzero

import accuracy
from accuracy._ascend.models import built_in_models
from accuracy._formats import FP32
from accuracy._graph.rounded.eager import evaluate
from accuracy.emulation._model import trace

SWEEPS = [json.loads(line) for line in (DATA / "sweeps.jsonl").read_text().splitlines()]
BINADES = {row["first_bits"]: row for row in csv.DictReader((DATA / "digamma-fp32.csv").read_text().splitlines())}


def fp32_outputs(name, x):
    model = built_in_models()[name]
    return evaluate(trace(model, [FP32], FP32, model.target, {}), [x])[0]


@pytest.mark.parametrize("known", SWEEPS, ids=lambda known: f"{known['kernel']}-{known['format']}-{known['crc32']}")
def test_every_16_bit_input(known):
    run = accuracy.sweep(known["kernel"], known["format"], params=known.get("params"), target=known.get("target"))
    found = run.to_dict()
    assert (run.exhaustive, run.source) == (True, "model")
    assert (nonzero(run.outcomes), run.over_1_ulp) == (known["outcomes"], known["over_1_ulp"])
    assert (run.max_ulp, run.mean_ulp) == pytest.approx((known["max_ulp"], known["mean_ulp"]), abs=1e-6)
    assert found["worst"][0]["x_bits"] == known.get("worst", found["worst"][0]["x_bits"])
    assert found["crc32"] == known["crc32"]


@pytest.mark.parametrize(
    ("name", "checksum"), [("digamma", 0x429AB288), ("sin", 0xF95960AF), ("cos", 0x8F0014B0), ("tan", 0x9673605F)]
)
def test_fp32_outputs(name, checksum):
    assert zlib.crc32(fp32_outputs(f"ascend.{name}", np.fromfile(DATA / "fp32-inputs.bin", "<u4"))) == checksum


def test_the_five_values_in_the_vendors_manual():
    x = np.float32([5.3675685, 0.26528683, -2.872628, 2.9387941, 9.001339])
    printed = np.float32([1.5843406, -3.978809, -6.2081366, 0.8983184, 2.1407988])
    assert fp32_outputs("ascend.digamma", bits_of(x)).tolist() == bits_of(printed).tolist()


def assert_binades_are_known(binades):
    rows = [row for row in binades.itertuples() if row.first_bits in BINADES]
    for row in rows:
        known = BINADES[row.first_bits]
        assert (row.crc32, row.misrounded) == (f"0x{known['crc32']}", int(known["misrounded"])), row.first_bits
        assert np.nan_to_num(row.max_ulp) == pytest.approx(float(known["max_ulp"]), rel=1e-6, abs=2e-6), row.first_bits
        assert row.worst_bits == known["worst_bits"] or not known["worst_bits"], row.first_bits
    return len(rows)


@pytest.mark.parametrize("first", [0x00000000, 0x3F800000, 0x80000000, 0xC0000000, 0xC2800000])
def test_binades_of_fp32_digamma(first):
    run = accuracy.sweep("ascend.digamma", "fp32", range=tuple(sorted(FP32.decode([first, first + 0x7FFFFF]))))
    assert assert_binades_are_known(run.binades.query("correct + misrounded > 1")) == 1


@pytest.mark.slow
def test_all_of_fp32_digamma():
    run = accuracy.sweep("ascend.digamma", "fp32")
    found = run.to_dict()
    assert nonzero(run.outcomes) == {"correct": 2**32 - 699_412_898, "misrounded": 699_412_897, "wrong_inf": 1}
    assert (round(run.max_ulp), found["worst"][0]["x_bits"]) == (154_230_096, "0xc027160d")
    assert found["faults"]["wrong_inf"][0]["x_bits"] == "0x80200000"
    assert found["arbitrated"] <= 2**32 / 100_000
    assert assert_binades_are_known(run.binades) == len(BINADES)


@pytest.mark.slow
def test_the_histogram_of_all_of_fp32_log():
    """The first count was made with float64, and with MPFR for the errors within 1e-7 of a quarter."""
    histogram = accuracy.sweep("ascend.log", "fp32").to_dict()["histogram"]
    assert [bucket["count"] for bucket in histogram[:3]] == [1_065_350_803, 1_065_355_629, 0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["max", "min"])
def test_all_pairs(name):
    run = accuracy.sweep(f"ascend.{name}", "bf16")
    assert nonzero(run.outcomes) == {"correct": 2**32 - 8_356_097, "wrong_nan": 8_356_096, "wrong_zero_sign": 1}
    assert run.exhaustive


@pytest.mark.parametrize(("name", "zeros"), [("max", ["0x0000", "0x8000"]), ("min", ["0x8000", "0x0000"])])
def test_max_and_min_lose_to_a_second_nan_and_a_second_zero(name, zeros):
    run = accuracy.sweep(f"ascend.{name}", "bf16", sample=10_000)
    rows = run.outputs
    assert (rows["outcome"] == "wrong_nan").equals(
        rows["x"].notna() & rows["x2"].isna() & (rows["x2_bits"] & 0x40 != 0)
    )
    assert [case["operands_bits"] for case in run.to_dict()["faults"]["wrong_zero_sign"]] == [zeros]


def test_the_fma_sample_finds_double_rounding():
    rows = accuracy.sweep("ascend.fma", "bf16", sample=20_000).outputs.query("outcome == 'misrounded'")
    ties = rows[(rows["ulp"].abs() < 0.5001) & (rows["y"].abs() > 2.0**-20)]
    assert len(ties) > 20
    assert (oracle.rounded(oracle.exact("fma", ties["x"], ties["x2"], ties["x3"]), "bf16") != ties["y"]).all()
    assert accuracy.explain("ascend.fma", [1.0625, 1.0625, 2.0**-30], "bf16")["y"] == "1.125"


@pytest.mark.parametrize("name", ["isnan", "isinf"])
def test_the_predicates_are_right(name):
    assert accuracy.sweep(f"ascend.{name}", "bf16").outcomes["correct"] == 65536


@pytest.mark.parametrize("format", ["fp16", "bf16"])
@pytest.mark.parametrize(
    "params", [{}, {"base": 10}, {"shift": 1e-6}, {"base": 2, "scale": 2.5, "shift": 0.75}], ids=str
)
def test_the_golden_is_fp32_library_arithmetic(params, format):
    x = oracle.values_of(oracle.patterns(format), format)
    with np.errstate(all="ignore"):
        if "shift" in params:
            argument = x.astype(np.float32) * np.float32(params.get("scale", 1)) + np.float32(params["shift"])
            wide = oracle.rounded(oracle.exact("log", argument), "fp32").astype(np.float32)
            wide /= np.float32(np.log(params.get("base", np.e)))
        else:
            wide = oracle.rounded(oracle.exact("log", x, **params), "fp32").astype(np.float32)
        wanted = wide.astype(oracle.DTYPES[format]).astype(np.float64)
    np.testing.assert_array_equal(accuracy.sweep("ascend.log_golden", format, params=params).outputs["y"], wanted)


def test_the_950_runs_the_long_digamma_for_fp16():
    assert accuracy.sweep("ascend.digamma", "fp16", target="ascend-950").max_ulp == pytest.approx(0.548, abs=5e-4)


@pytest.mark.parametrize("base", [1, 1.00001, 0, -2])
def test_the_operator_refuses_bases(base):
    with pytest.raises(accuracy.InputError, match="refuses base"):
        accuracy.sweep("ascend.log", "fp16", params={"base": base})


def test_shapes(cli):
    found = cli("shapes --json").json
    counts = [found[key] for key in ("cases", "agree", "accepts_invalid", "rejects_valid", "wrong_shape")]
    assert counts == [33_867, 18_020, 15_618, 0, 229]


@pytest.mark.parametrize(
    ("shape", "axes", "wanted"),
    [
        ([-2], [0], [-2]),
        ([1, -1, 1], [0], [1, -1, 1]),
        ([1, -1], [], [-2]),
        ([1, -1], [1, -1], [1]),
        ([1, 2], [0, 2], [1, 2]),
        ([1, 2, 1, 3], [], [2, 3]),
    ],
)
def test_squeeze_with_unknown_sizes(shape, axes, wanted):
    assert accuracy.squeeze_shape(shape, axes) == wanted


@pytest.mark.parametrize(("shape", "axes"), [([2, 1], [0]), ([1] * 26, [])])
def test_squeeze_refuses(shape, axes):
    with pytest.raises(accuracy.InputError):
        accuracy.squeeze_shape(shape, axes)
