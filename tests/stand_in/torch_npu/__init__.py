"""A stand-in for torch_npu that behaves as the vendor documents. The variable STAND_IN chooses its traits."""

import os
from types import SimpleNamespace

import torch

TRAITS = os.environ.get("STAND_IN", "").split()
if "broken" in TRAITS:
    raise Exception("libhccl.so: cannot open shared object file")

__version__ = "2.14.0" if "newer" in TRAITS else "2.10.0"
_OLD_CHIP = "910A" in TRAITS
_state = {"jit": True, "warned": set()}


class NpuTensor(torch.Tensor):
    @property
    def device(self):
        return SimpleNamespace(type="npu", index=0)

    def cpu(self):
        return self.as_subclass(torch.Tensor).clone()

    def view(self, *_):
        raise RuntimeError("view is unconfirmed on an NPU")

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        name = function.__name__
        assert not _state["jit"], "older chips compute fp32 in fp16 unless JIT is off"
        if name in ("digamma", "lgamma"):
            _fall_back(name)
        result = super().__torch_function__(function, types, args, kwargs)
        if _OLD_CHIP and name in ("log", "mul", "multiply", "div", "divide"):
            result = result.nan_to_num()
        return result


def _fall_back(name):
    if "newer" in TRAITS and os.environ.get("TORCH_NPU_FALLBACK_CPU_DISABLE") == "1":
        raise RuntimeError(f"aten::{name} is not supported on the NPU, and TORCH_NPU_FALLBACK_CPU_DISABLE is set")
    silencers = [
        os.environ.get(key, "0") for key in ("TORCH_NPU_DISABLED_WARNING", "TORCH_NPU_WARNING_DISABLE", "RANK")
    ]
    if name not in _state["warned"] and set(silencers) == {"0"}:
        os.write(2, f"[W] aten::{name} will fall back to run on the CPU.\n".encode())
    _state["warned"].add(name)


def _to(tensor, device, to=torch.Tensor.to):
    if not str(device).startswith("npu"):
        return to(tensor, device)
    copy = torch.where(tensor.isnan(), torch.nan, tensor) if "lossy" in TRAITS else tensor.clone()
    return copy.as_subclass(NpuTensor)


def _device_name(index):
    assert 0 <= index < 2, "Invalid device id"
    return "Ascend910A" if _OLD_CHIP else "Ascend910B2"


torch.Tensor.to = _to
torch.npu = npu = SimpleNamespace(
    is_available=lambda: "absent" not in TRAITS,
    device_count=lambda: 2,
    set_device=lambda device: None,
    synchronize=lambda: None,
    is_bf16_supported=lambda: not _OLD_CHIP,
    get_device_name=_device_name,
    set_compile_mode=lambda jit_compile: _state.update(jit=jit_compile),
    utils=SimpleNamespace(is_support_inf_nan=lambda: not _OLD_CHIP),
)
if "newer" in TRAITS:
    npu.utils.get_cann_version = lambda: "9.0.0"
