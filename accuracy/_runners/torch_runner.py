"""Python functions of torch tensors, on the CPU, a CUDA GPU or an Ascend NPU."""

import contextlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from accuracy._formats import Format
from accuracy._runners import npu
from accuracy._runners.numpy_runner import FunctionRunner
from accuracy._runners.runner import WHOLE, Kernel, Outputs, Runner
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError, describe, import_extra

_NVIDIA_DRIVER = Path("/proc/driver/nvidia/version")


class TorchRunner(FunctionRunner):
    def __init__(self, kernel: Kernel, function: Callable[..., Any]) -> None:
        super().__init__(kernel, function)
        self.torch = import_extra("torch", "torch")
        match = re.fullmatch(r"cpu|(cuda|npu)(?::(\d{1,4}))?", kernel.device or "cpu")
        if not match:
            raise InputError(f"unknown device {kernel.device!r}. Write cpu, cuda:N or npu:N.")
        self.kind, index = match[1] or "cpu", int(match[2] or 0)
        self.device = "cpu" if self.kind == "cpu" else f"{self.kind}:{index}"
        self.environment["torch"] = str(self.torch.__version__)
        if self.kind != "cpu":
            self.source, self.call_size = "device", 1 << 21
            self.environment |= _open_cuda(self.torch, index) if self.kind == "cuda" else npu.open_npu(kernel, index)

    def prepare(self, input_count: int) -> None:
        self.check_transfer(lambda bits: self._to_host(self._to_device(bits), self.kernel.format))

    # Bits are reinterpreted on the host only: not every device can view one dtype as another.
    def _to_device(self, bits: Array) -> Any:
        format = self.kernel.format
        tensor = self.torch.from_numpy(bits.view(f"int{format.width}"))
        return tensor.view(getattr(self.torch, format.dtype_name)).to(self.device)

    def _to_host(self, tensor: Any, format: Format) -> Array:
        integers = tensor.detach().cpu().contiguous().view(getattr(self.torch, f"int{format.width}"))
        bits: Array = integers.numpy().view(format.bits_dtype)
        return bits

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        with npu.refusing_fallback(self.kernel) if self.kind == "npu" else contextlib.nullcontext():
            try:
                return Outputs(self._run(operands, view))
            except KernelError:
                raise
            except RuntimeError as error:  # a device reports a failed launch only at the next transfer
                raise KernelError(describe(error)) from error

    def _run(self, operands: Sequence[Array], view: slice) -> Array:
        tensors = [self._to_device(column.copy())[view] for column in operands]
        length = operands[0][view].size
        with self.torch.no_grad():
            result = self.call(tensors)
        if not isinstance(result, self.torch.Tensor):
            raise self.not_an_array(result)
        if result.device.type != self.kind:
            raise InputError(
                f"{self.kernel.label} returned a tensor on {result.device}, so this is no run on {self.device}."
            )
        self.check_shape(result.shape, length)
        if result.dtype == self.torch.bool:
            return self.checked_bits(result.cpu().numpy(), length)
        if result.dtype != getattr(self.torch, self.kernel.out_format.dtype_name):
            raise self.wrong_dtype(str(result.dtype).removeprefix("torch."))
        return self._to_host(result, self.kernel.out_format)


def _open_cuda(torch: Any, index: int) -> dict[str, str]:
    if not torch.cuda.is_available():
        raise InputError(f"torch {torch.__version__} finds no CUDA device. Check the driver and the build of torch.")
    if index >= (count := torch.cuda.device_count()):
        raise InputError(f"there is no cuda:{index}; the devices are cuda:0 to cuda:{count - 1}.")
    torch.cuda.set_device(index)
    driver = re.search(r"\d+\.\d+[.\d]*", _NVIDIA_DRIVER.read_text()) if _NVIDIA_DRIVER.exists() else None
    return {
        "device": torch.cuda.get_device_name(index),
        "driver": driver[0] if driver else "unknown",
        "cuda": str(torch.version.cuda),
    }


def open_runner(kernel: Kernel, function: Callable[..., Any]) -> Runner:
    return TorchRunner(kernel, function)
