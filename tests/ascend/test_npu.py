"""The NPU path against a stand-in, and against real hardware where there is any."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
from helpers import ROOT, nonzero, write

import accuracy

HAS_TORCH_NPU = find_spec("torch_npu") is not None
on_hardware = pytest.mark.skipif(not HAS_TORCH_NPU, reason="needs torch_npu and an Ascend NPU")


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests" / "stand_in")
    return lambda traits="": monkeypatch.setenv("STAND_IN", traits)


def test_a_run_records_its_device(cli, stand_in):
    stand_in("newer")
    found = cli("sweep torch:log --format bf16 --device npu:1 --json").json
    assert (found["source"], found["name"]) == ("device", "torch:log[device=npu:1]")
    assert found["environment"].items() >= {"device": "Ascend910B2", "cann": "9.0.0", "torch_npu": "2.14.0"}.items()
    assert found["crc32"] == accuracy.sweep("torch:log", "bf16").to_dict()["crc32"]


def test_transfers_that_overlap_with_scoring_change_nothing(stand_in):
    runs = [accuracy.sweep("torch:log", "fp32", range=(2.0**-9, 1), device=device) for device in ("npu:1", "cpu")]
    device, host = (run.binades for run in runs)
    assert device.drop(columns="mean_ulp").equals(host.drop(columns="mean_ulp"))
    # The length of a call decides which tiles are summed in float32.
    assert device["mean_ulp"].tolist() == pytest.approx(host["mean_ulp"].tolist(), abs=1e-7)


@pytest.mark.parametrize("traits", ["", "older", "newer"])
def test_the_silent_fallback_is_refused(cli, stand_in, monkeypatch, traits):
    stand_in(traits)
    for silencer in ("TORCH_NPU_DISABLED_WARNING", "TORCH_NPU_WARNING_DISABLE", "RANK"):
        monkeypatch.setenv(silencer, "1")
    assert "falls back to the CPU" in cli("sweep torch:digamma --format fp16 --device npu -o npu.run", 2).err
    assert not Path("npu.run").exists()


@pytest.mark.parametrize(
    ("traits", "options", "status", "message"),
    [
        ("broken", "--device npu --format fp16", 2, "Check that CANN is installed"),
        ("absent", "--device npu --format fp16", 2, "finds no NPU"),
        ("", "--device npu:2 --format fp16", 2, "the devices are npu:0 to npu:1"),
        ("910A", "--device npu --format bf16", 2, "Ascend910A has no bf16"),
        ("busy", "--device npu --format fp16", 2, "cannot open npu:0 (RuntimeError: rtSetDevice"),
        ("full", "--device npu --format fp16", 3, "out of memory"),
        ("lossy", "--device npu --format fp16", 3, "and back changes"),
    ],
)
def test_trouble_is_named(cli, stand_in, traits, options, status, message):
    stand_in(traits)
    assert message in cli(f"sweep torch:log {options}", status).err


def test_a_failed_launch_in_a_large_sweep_names_its_input(cli, stand_in):
    write(
        "k.py",
        """
        import torch_npu

        def copy(x):
            if (x == 1 + 2**-23).any():
                torch_npu.fault("vector core exception")
            return x
        """,
    )
    found = cli("sweep k.py:copy --format fp32 --ref identity --range 1 260 --device npu:1 --json").json
    assert [(case["x_bits"], "vector core" in case["cause"]) for case in found["guilty"]] == [("0x3f800001", True)]
    assert found["outcomes"]["correct"] == found["inputs"] - 1 > 2**26


def test_a_file_may_use_the_device_as_it_is_imported_and_other_streams(stand_in):
    write(
        "k.py",
        """
        import sys, torch
        ONE = torch.ones(1, dtype=torch.float16).npu() * 1

        def copy(x):
            y = x * 0
            sys.modules["torch_npu"].on_other_stream(lambda: y.copy_(x * ONE))
            return y
        """,
    )
    assert nonzero(accuracy.sweep("k.py:copy", "fp16", ref="identity", device="npu:1").outcomes) == {"correct": 65536}


@pytest.mark.parametrize(
    ("at_import", "body", "message"),
    [
        ("torch.ones(1).npu().digamma()", "x.digamma()", "falls back to the CPU"),
        ("os.environ['RANK'] = '1'", "x.digamma()", "falls back to the CPU"),
        ("os.environ['TORCH_NPU_USE_COMPATIBLE_IMPL'] = '1'", "x", "Set it in the shell"),
        ("", "x.cpu()", "no run on npu:0"),
    ],
)
def test_a_file_cannot_hide_where_or_how_it_runs(cli, stand_in, at_import, body, message):
    write("k.py", f"import os, torch\n{at_import}\nf = lambda x: {body}")
    assert message in cli("sweep k.py:f --format fp16 --ref digamma --device npu", 2).err


def test_a_kernel_that_cannot_reach_a_worker_is_refused():
    with pytest.raises(accuracy.InputError, match="only a new process shows"):
        accuracy.sweep(torch.ops.aten.digamma, "fp16", ref="digamma", device="npu")


def test_the_variable_that_chooses_gelu_is_recorded(stand_in, monkeypatch):
    variable, seen = "TORCH_NPU_USE_COMPATIBLE_IMPL", {}
    monkeypatch.delenv(variable, raising=False)
    for _ in range(2):
        run = accuracy.sweep("torch.nn.functional:gelu", "fp16", ref="gelu", range=(-4, -3), device="npu")
        seen[run.to_dict()["environment"][variable]] = run.max_ulp > 50
        monkeypatch.setenv(variable, "1")
    assert seen == {"unset": True, "1": False}


@pytest.mark.parametrize("device", ["cuda:1", "xpu:1", "mps"])
def test_other_devices_get_a_process_of_their_own(stand_in, device):
    write(
        "k.py",
        f"""
        import os, torch_npu
        assert os.getpid() != {os.getpid()}
        torch_npu.pose_as({device.partition(":")[0]!r})
        f = lambda x: x.sqrt()
        """,
    )
    run = accuracy.sweep("k.py:f", "fp16", ref="sqrt", device=device)
    assert (run.source, nonzero(run.outcomes)) == ("device", {"correct": 65536})


@pytest.mark.skipif(HAS_TORCH_NPU, reason="torch_npu is installed")
def test_a_missing_torch_npu_gives_the_command_that_installs_it(cli):
    version = torch.__version__.partition("+")[0]
    assert f"pip install 'torch_npu=={version}.*'" in cli("sweep torch:log --format fp16 --device npu", 2).err


def test_the_probe_finds_saturation(cli, stand_in):
    stand_in("910A")
    found = cli("probe --device npu:0 --json").json["formats"]
    assert (found["fp16"]["allow"], found["fp16"]["keeps_nan"]) == (["saturate"], False)
    assert "no bf16" in found["bf16"]["unsupported"]


@on_hardware
def test_log_on_a_real_npu():
    run = accuracy.sweep("torch:log", "fp16", device="npu:0", range=(0.5, 2))
    assert (run.source, run.complete) == ("device", True)
    assert run.max_ulp < 4


@on_hardware
def test_the_fallback_on_a_real_npu():
    with pytest.raises(accuracy.InputError, match="falls back to the CPU"):
        accuracy.sweep("torch:digamma", "fp32", device="npu:0", sample=100)
