"""The golden.py files of CANN's operator tests, called as the vendor's test kit calls them."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from accuracy._runners.runner import Kernel
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError
from accuracy._support.loading import find_function

_CHIP = {"short_soc_version": "Ascend950", "full_soc_version": "Ascend950"}


def as_kernel(module: ModuleType, place: str, name: str, kernel: Kernel) -> tuple[Callable[..., Any], str] | None:
    """The golden that `name` means (an operator, its function, or "" for the only one), and its operator."""
    declared = getattr(module, "__golden__", None)
    if declared is None:
        return None
    goldens = declared.get("kernel") if isinstance(declared, dict) else None
    if not isinstance(goldens, dict) or not all(isinstance(function, str) for function in goldens.values()):
        raise InputError(f'__golden__ in {place} must look like {{"kernel": {{"log": "log_golden"}}}}.')
    operators = [operator for operator, function in goldens.items() if name in ("", operator, function)]
    if not name and len(operators) != 1:
        raise InputError(f"{place} has the goldens {', '.join(goldens)}. Name one, as in {place}:OPERATOR.")
    if not operators:
        return None
    golden = find_function(module, place, goldens[operators[0]])

    def call(*arrays: Array, **attributes: Any) -> Any:
        keywords: dict[str, Any] = {**_CHIP, "testcase_name": f"{operators[0]}_{kernel.format}"}
        for side, format, count in (("input", kernel.format, len(arrays)), ("output", kernel.out_format, 1)):
            keywords[f"{side}_dtypes"] = (format.dtype_name,) * count
            keywords[f"{side}_ori_shapes"] = (arrays[0].shape,) * count
            keywords[f"{side}_formats"] = keywords[f"{side}_ori_formats"] = ("ND",) * count
        result = golden(*arrays, **keywords | attributes)
        return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result

    return call, operators[0]
