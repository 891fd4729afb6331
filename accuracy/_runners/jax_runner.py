"""Python functions of JAX arrays."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from accuracy._formats import Format
from accuracy._runners.elements import array_of
from accuracy._runners.function import FunctionRunner
from accuracy._runners.gradients import JaxBackward
from accuracy._runners.runner import OWNS_PROCESS, WHOLE, Kernel, Outputs
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError, describe, import_extra
from accuracy._support.jax_fp64 import jax_with_fp64


class JaxRunner(FunctionRunner):
    name = "jax"
    rank = 3
    options = ("grad",)
    packages = ("jax", "jaxlib")
    array_module = "jax.numpy"
    variables_on_cpu = (("JAX_PLATFORMS", "cpu"),)  # JAX would open every backend that is installed.

    def __init__(self, kernel: Kernel, function: Callable[..., Any]) -> None:
        super().__init__(kernel, function)
        if kernel.grad:
            self.function = JaxBackward(function)
        self.jax = import_extra("jax", "jax")
        match = re.fullmatch(r"([a-zA-Z_]+)(?::(\d{1,4}))?", kernel.device or "cpu")
        if not match:
            raise InputError(f"the jax runner has no device {kernel.device!r}. Write one such as cpu, gpu:N or tpu:N.")
        if match[1] == "cpu" and OWNS_PROCESS.get():  # JAX would open every backend that is installed.
            self.jax.config.update("jax_platforms", "cpu")
        try:
            self.device = self.jax.devices(match[1])[int(match[2] or 0)]
        except Exception as error:
            raise InputError(f"JAX finds no device {kernel.device} ({describe(error)}).") from error
        self.check_operand_dtypes()
        self.environment["jax"] = self.jax.__version__
        if match[1] != "cpu":
            self.source, self.is_asynchronous, self.call_size = "device", True, 1 << 21
            self.environment |= {"device": self.device.device_kind, "driver": self.device.client.platform_version}

    def prepare(self, input_count: int) -> None:
        with _device_errors(), self._precision():
            for format in dict.fromkeys(self.kernel.formats):
                self.check_transfer(format, self._there_and_back)

    def _precision(self) -> contextlib.AbstractContextManager[Any]:
        is_wide = any(format.is_wide for format in (*self.kernel.formats, self.kernel.out_format))
        return jax_with_fp64() if is_wide else contextlib.nullcontext()

    def _there_and_back(self, elements: Array, format: Format) -> Array:
        return np.asarray(self.jax.device_put(elements.view(format.dtype), self.device)).view(elements.dtype)

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        with _device_errors(), self._precision(), self.jax.default_device(self.device):
            arrays = [
                self.jax.device_put(array_of(column[view].copy(), format), self.device)
                for column, format in self.with_formats(operands)
            ]
            length = arrays[0].size
            result = self.call(arrays)
            if not isinstance(result, self.jax.Array):
                raise self.not_an_array(result)
            if self.device not in result.devices():
                raise InputError(f"{self.kernel.label} returned an array on another device than {self.device}.")
            return Outputs(self.checked_bits(np.asarray(result), length))


@contextlib.contextmanager
def _device_errors() -> Iterator[None]:
    """Dispatch is asynchronous, so a failure shows at a later transfer."""
    try:
        yield
    except KernelError:
        raise
    except RuntimeError as error:
        raise KernelError(describe(error)) from error


RUNNER = JaxRunner
