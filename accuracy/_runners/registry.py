"""Opening the runner of a kernel."""

import dataclasses
from typing import Any

from accuracy._references.names import released_inference
from accuracy._runners.function import FunctionRunner
from accuracy._runners.identity import Identity, identify_function
from accuracy._runners.kinds import RUNNERS, expected_runner, runner_of_function
from accuracy._runners.model import ModelRunner
from accuracy._runners.offered import KERNEL_FILES, MODELS, DeclaredKernel
from accuracy._runners.runner import Kernel, Runner
from accuracy._runners.via import ViaRunner
from accuracy._support.errors import InputError, unknown
from accuracy._support.loading import find_function, load_module, split_name
from accuracy.emulation import Model


def runner_names() -> list[str]:
    return list(RUNNERS)


def open_runner(kernel: Kernel) -> Runner:
    if kernel.via:
        inner = dataclasses.replace(kernel, formats=(kernel.via,), out_format=kernel.via, via=None)
        return ViaRunner(kernel, open_runner(inner))
    if kernel.grad and kernel.out_format.dtype_name != kernel.format.dtype_name:
        raise InputError(
            f"a gradient has the format of the first operand, {kernel.format}, whatever the kernel returns. "
            f"Leave --out-format out, or add --via to compute it in a wider format and round it to {kernel.out_format}."
        )
    expected = expected_runner(kernel)
    if expected is None or issubclass(expected, FunctionRunner):
        return _open_python(kernel, expected)
    if not isinstance(kernel.what, str):
        raise InputError(f"the {expected.name} runner takes the kernel as text, not a Python function.")
    return expected(kernel)


def _open_python(kernel: Kernel, expected: type[FunctionRunner] | None) -> Runner:
    """Opens the runner of a model or a function, which may be given by name."""
    place, name = split_name(kernel.label)
    function, name = _find(kernel.what, kernel) if isinstance(kernel.what, str) else (kernel.what, name or place)
    if isinstance(function, Model):
        runner: Runner = ModelRunner(kernel, function)
    elif callable(function):
        runner = (expected or runner_of_function(kernel, function))(kernel, function)
    else:
        raise InputError(f"a kernel is a name or a function, not a {type(function).__name__}.")
    if isinstance(function, DeclaredKernel):
        runner.arity = function.operand_count()
    identity = _identify(kernel, function, name)
    runner.identity = dataclasses.replace(identity, released_ref=released_inference(place, name))
    return runner


def _identify(kernel: Kernel, function: Any, name: str) -> Identity:
    if isinstance(function, Model):
        return Identity(name)
    for kind in KERNEL_FILES.values():
        if identity := kind.identify(function, kernel):
            return identity
    return identify_function(function, name if isinstance(kernel.what, str) else None)


def _find(text: str, kernel: Kernel) -> tuple[Any, str]:
    if ":" not in text and text in MODELS:  # Looking among them loads them all.
        return MODELS[text], text
    place, name = split_name(text)
    if not name and not place.endswith(".py"):
        nearest = unknown("kernel", text, MODELS)
        raise InputError(f"{nearest} Or give module:function, file.py:function, file.c:function or library.so:symbol.")
    module = load_module(place, kernel.folder)
    for kind in KERNEL_FILES.values():
        if declared := kind.find(module, place, name, kernel):
            return declared, declared.operator
    if not name:
        raise InputError(f"name the function too, as in {place}:my_kernel.")
    return find_function(module, place, name), name
