"""The NPU path against a stand-in, and against real hardware where there is any."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import ROOT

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
    runs = [accuracy.sweep("torch:log", "fp32", range=(2.0**-9, 1), device=device) for device in ("npu", "cpu")]
    assert runs[0].binades.equals(runs[1].binades)


@pytest.mark.parametrize("traits", ["", "newer"])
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
        ("lossy", "--device npu --format fp16", 3, "and back changes"),
    ],
)
def test_trouble_is_named(cli, stand_in, traits, options, status, message):
    stand_in(traits)
    assert message in cli(f"sweep torch:log {options}", status).err


@pytest.mark.skipif(HAS_TORCH_NPU, reason="torch_npu is installed")
def test_a_missing_torch_npu_gives_the_command_that_installs_it(cli):
    assert "pip install 'torch_npu==2.13.0.*'" in cli("sweep torch:log --format fp16 --device npu", 2).err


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
