"""Each standard just inside and just outside its limit."""

import numpy as np
import pytest
from helpers import planted

import accuracy
from accuracy._gate.standards import judge, verdicts
from accuracy._report.findings import hidden_by


def passes(standard, kernel, format, ref, **options):
    return judge(accuracy.sweep(kernel, format, ref=ref, **options)._record, standard).passed


@pytest.mark.parametrize(
    ("standard", "inside", "outside"),
    [("cann-mixed", 2**-10, 2**-9.5), ("cann-mere-mare", 2**-13.1, 2**-12.9), ("ttk-close", 0.99e-4, 1.01e-4)],
)
def test_relative_tolerances(standard, inside, outside):
    for error, wanted in ((inside, True), (outside, False)):
        factor = np.float32(1 + error)
        assert passes(standard, lambda x, by=factor: x * by, "fp32", "identity", range=(1, 2), sample=2000) == wanted


def test_the_mixed_tolerance_has_a_cap():
    assert not passes("cann-mixed", lambda x: np.where(np.abs(x - 3) < 0.01, x + 1, x), "fp16", "identity")
    assert passes("cann-mixed", lambda x: np.where(np.abs(x - 3) < 0.01, x + 0.05, x), "fp16", "identity")


@pytest.mark.parametrize(
    ("y", "cuda", "opencl"), [(0x40000002, True, True), (0x40000003, False, True), (0x40000004, False, False)]
)
def test_cuda_counts_steps_and_opencl_ulp(y, cuda, opencl):
    kernel = planted(lambda x: np.log10(x.astype("f8")).astype("f4"), {0x42C80000: y})
    assert [passes(each, kernel, "fp32", "log10", range=(99.9, 100)) for each in ("cuda", "opencl")] == [cuda, opencl]


def test_a_verdict_states_its_inputs():
    found = {each.standard: each.inputs for each in verdicts(accuracy.sweep("ascend.log", "fp16")._record)}
    assert found["cann-mixed"] == "10,000 seeded draws, uniform on [-5, 5]"
    assert found["opencl"] == "all 65,536 inputs measured"
    assert "cuda" not in found


def test_the_vendors_standard_passes_a_floor_that_hangs():
    record = accuracy.sweep("ascend.floor", "bf16")._record
    assert "cann-mixed" in hidden_by(record, verdicts(record))
