"""What the scorer shows its observers, and what a large sweep keeps."""

import dataclasses

import numpy as np
import pytest
from helpers import bits_of, nonzero, planted

import accuracy
from accuracy._gate.standards import judge
from accuracy._references.conventions import EQUAL_ZEROS, SIGNALLING_NAN
from accuracy._references.registry import find_reference
from accuracy._scoring import observers
from accuracy._scoring.judge import Judge
from accuracy._scoring.observer import Observer
from accuracy._scoring.tables import OUTCOMES
from accuracy._workers import planning

ROOTS = {"ref": "sqrt", "range": (1, 1 + 2**-6), "workers": 1}
FAULTY = 0x3F812345


@pytest.fixture(autouse=True)
def small_sweeps_act_as_large_ones(monkeypatch):
    monkeypatch.setattr(planning, "SMALL", 1 << 10)
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)


def seen_by(monkeypatch, **declared):
    """The inputs that an observer sees in calls and in batches, when one output of sqrt is 3 steps off."""
    called, scored = [], []

    class Spy(Observer):
        def see_call(self, call):
            called.extend(call.operands[0].tolist())

        def see_batch(self, batch):
            scored.extend(batch.scored.operands[0].tolist())

        def tables(self):
            return {}

    monkeypatch.setattr(observers, "OBSERVERS", [*observers.OBSERVERS, type("Declaring", (Spy,), declared)])
    wrong = int(bits_of(np.sqrt(np.uint32([FAULTY]).view(np.float32)))[0]) + 3
    run = accuracy.sweep(planted(np.sqrt, {FAULTY: wrong}), "fp32", **ROOTS)
    assert nonzero(run.outcomes) == {"correct": run.inputs - 1, "misrounded": 1}
    assert called == list(range(0x3F800000, 0x3F800000 + run.inputs))
    return called, scored


def test_an_observer_that_needs_every_input_sees_them_in_order(monkeypatch):
    called, scored = seen_by(monkeypatch, needs_every_input=True)
    assert scored == called


@pytest.mark.parametrize(("ceiling", "sees_fault"), [(2.0, True), (4.0, False)])
def test_an_observer_sees_every_error_above_its_ceiling(monkeypatch, ceiling, sees_fault):
    called, scored = seen_by(monkeypatch, ceiling=ceiling)
    assert (FAULTY in scored) == sees_fault
    assert len(scored) < len(called) / 4


def test_the_kept_outputs_have_every_ending():
    """With 2^17 inputs, a stride of 8 would never meet a kernel's fault on odd patterns."""
    kept = accuracy.sweep(np.sqrt, "fp32", **ROOTS)._record.tables["kept"]
    endings = np.bincount(kept["operands"][:, 0] & 7, minlength=8)
    assert endings.min() > kept.size / 10


@pytest.mark.parametrize(
    ("x", "y", "output", "outcome"),
    [
        (0x0000, 0x8000, 0x8000, "correct"),
        (0x0000, 0x0000, 0x8000, "wrong_zero_sign"),  # The answer is allowed, but not for this input.
        (0x0000, 0x8000, 0x7E00, "wrong_nan"),  # The input is covered, but not with this answer.
        (0x7C01, 0x3C00, 0x7E00, "correct"),
        (0x7E00, 0x3C00, 0x7E00, "wrong_nan"),
    ],
)
def test_a_convention_accepts_only_its_answers_for_its_inputs(x, y, output, outcome):
    setup = accuracy.sweep(np.fmax, "fp16", range=(1, 1))._record.setup
    reference = dataclasses.replace(find_reference("max")[0], conventions=(EQUAL_ZEROS, SIGNALLING_NAN))
    scores = Judge(setup, reference, None).score([np.uint16([x]), np.uint16([y])], np.uint32([output]), None).scores
    assert OUTCOMES[scores.outcomes[0]] == outcome
    assert bool(scores.fits[0]) == (outcome == "wrong_zero_sign")  # No rule is suggested for an accepted answer.


@pytest.mark.parametrize(
    ("name", "formula", "kernel"),
    [("div", "(x/y)*1", np.divide), ("fma", "z + y*x", lambda x, y, z: x * y + z), ("sub", "-y + x", np.subtract)],
)
def test_a_large_sample_of_a_formula_equals_that_of_the_built_in_reference(name, formula, kernel):
    with np.errstate(all="ignore"):
        built_in, written = (accuracy.sweep(kernel, "fp32", ref=ref, sample=2000, workers=1) for ref in (name, formula))
    assert not written._record.setup.keeps_outputs
    assert written.outcomes == built_in.outcomes
    assert written.max_ulp == pytest.approx(built_in.max_ulp, rel=1e-6)
    assert written.intervals.equals(built_in.intervals)
    assert written.to_dict()["suggestions"] == built_in.to_dict()["suggestions"]
    assert judge(written._record, "torch-testing").word == judge(built_in._record, "torch-testing").word


def test_a_standard_finds_one_fault_in_a_large_sweep_of_a_formula():
    run = accuracy.sweep(planted(np.sqrt, {FAULTY: 0x3F900000}), "fp32", **ROOTS | {"ref": "1*sqrt(x)"})
    assert judge(run._record, "torch-testing").word == "fails"
