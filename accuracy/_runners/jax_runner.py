"""Python functions of JAX arrays."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from accuracy._runners.numpy_runner import FunctionRunner
from accuracy._runners.runner import WHOLE, Kernel, Outputs, Runner
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError, describe, import_extra


class JaxRunner(FunctionRunner):
    call_size = 1 << 18  # JAX is slow to dispatch

    def __init__(self, kernel: Kernel, function: Callable[..., Any]) -> None:
        super().__init__(kernel, function)
        self.jax = import_extra("jax", "jax")
        match = re.fullmatch(r"(cpu|cuda)(?::(\d{1,4}))?", kernel.device or "cpu")
        if not match:
            raise InputError(f"the jax runner has no device {kernel.device!r}. Write cpu or cuda:N.")
        try:
            self.device = self.jax.devices(match[1])[int(match[2] or 0)]
        except (RuntimeError, IndexError) as error:
            raise InputError(f"JAX finds no device {kernel.device} ({describe(error)}).") from error
        self.environment["jax"] = self.jax.__version__
        if match[1] != "cpu":
            self.source, self.call_size = "device", 1 << 21
            self.environment |= {"device": self.device.device_kind, "driver": self.device.client.platform_version}

    def prepare(self, input_count: int) -> None:
        self.check_transfer(lambda bits: np.asarray(self._to_device(bits)).view(bits.dtype))

    def _to_device(self, bits: Array) -> Any:
        return self.jax.device_put(bits.view(self.kernel.format.dtype), self.device)

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        arrays = [self._to_device(column[view].copy()) for column in operands]
        length = arrays[0].size
        result = self.call(arrays)
        if not isinstance(result, self.jax.Array):
            raise self.not_an_array(result)
        try:
            on_host = np.asarray(result)
        except RuntimeError as error:  # dispatch is asynchronous
            raise KernelError(describe(error)) from error
        return Outputs(self.checked_bits(on_host, length))


def open_runner(kernel: Kernel, function: Callable[..., Any]) -> Runner:
    return JaxRunner(kernel, function)
