"""Python functions of NumPy arrays."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from accuracy._runners.elements import array_of
from accuracy._runners.function import FunctionRunner, runner_advice
from accuracy._runners.runner import WHOLE, Kernel, Outputs
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError

_UFUNC_FACTOR = 2


class NumpyRunner(FunctionRunner):
    name = "numpy"
    rank = 1
    array_module = "numpy"

    def __init__(self, kernel: Kernel, function: Callable[..., Any]) -> None:
        if kernel.names_device:
            raise InputError(f"the numpy runner has no device {kernel.device}. Use --runner torch or --runner jax.")
        super().__init__(kernel, function)
        if isinstance(function, np.ufunc):  # It is quick and makes no temporary arrays, so Python's share is large.
            self.call_size *= _UFUNC_FACTOR

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        return self.run_on_spare([column.copy() for column in operands], view)

    def run_on_spare(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        arrays = [array_of(column, format)[view] for column, format in self.with_formats(operands)]
        length = arrays[0].size
        try:
            result = self.call(arrays)
        except KernelError as error:
            if library := _library_expected(error.__cause__):
                raise KernelError(f"{str(error).rstrip('.')}. {runner_advice(library)}") from error.__cause__
            raise
        if type(result) is np.ndarray:
            return Outputs(self.checked_bits(result, length))
        if np.ma.is_masked(result):
            raise InputError(
                f"{self.kernel.label} returned a masked array, whose masked entries have no value. "
                "Fill them in the kernel, as with .filled(np.nan)."
            )
        if not isinstance(result, np.ndarray | np.generic):
            raise self.not_an_array(result)
        return Outputs(self.checked_bits(np.asarray(result), length))


def _library_expected(error: BaseException | None) -> str | None:
    """The library whose arrays a kernel seems to want, going by how it failed on NumPy's."""
    if isinstance(error, AttributeError) and isinstance(error.obj, np.ndarray):
        if error.name in ("at", "block_until_ready"):
            return "jax"
        torch = sys.modules.get("torch")
        return "torch" if torch is None or hasattr(torch.Tensor, error.name or "") else None
    return "torch" if isinstance(error, TypeError) and re.search(r"Tensor|torch", str(error)) else None


RUNNER = NumpyRunner
