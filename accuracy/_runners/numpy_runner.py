"""Python functions of NumPy arrays."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from accuracy._runners.runner import WHOLE, Kernel, Outputs, Runner
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError, describe


class FunctionRunner(Runner):
    """The part that NumPy, torch and JAX share: calling a Python function."""

    def __init__(self, kernel: Kernel, function: Callable[..., Any]) -> None:
        super().__init__(kernel)
        self.function = function
        if inspect.isfunction(function):
            try:
                inspect.signature(function).bind_partial(**kernel.params)
            except TypeError as error:
                raise InputError(f"{kernel.label} {error}. Use --ref-param for the reference alone.") from error

    def call(self, arrays: Sequence[Any]) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self.function(*arrays, **self.kernel.params)
        except (Exception, SystemExit) as error:
            raise KernelError(describe(error)) from error

    def not_an_array(self, result: object) -> InputError:
        return InputError(
            f"{self.kernel.label} returned a {type(result).__name__}. "
            f"It must return an array of {self.kernel.out_format.dtype_name}, of the kind that it was given."
        )


class NumpyRunner(FunctionRunner):
    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        arrays = [column.copy().view(self.kernel.format.dtype)[view] for column in operands]
        length = arrays[0].size
        result = self.call(arrays)
        if not isinstance(result, np.ndarray | np.generic):
            raise self.not_an_array(result)
        return Outputs(self.checked_bits(np.asarray(result), length))


def open_runner(kernel: Kernel, function: Callable[..., Any]) -> Runner:
    if kernel.device not in (None, "cpu"):
        raise InputError(f"the numpy runner has no device {kernel.device}. Use --runner torch or --runner jax.")
    return NumpyRunner(kernel, function)
