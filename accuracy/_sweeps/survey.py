"""The second built-in suite: NumPy, torch and JAX on the CPU, over every 16-bit input."""

import logging
from importlib.util import find_spec
from typing import Any

from accuracy._sweeps.request import Request
from accuracy._sweeps.suite import Entry

log = logging.getLogger("accuracy")
_IN_ALL = """
    sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh exp exp2 expm1 log log2 log10 log1p sqrt
    reciprocal floor ceil trunc round sign isnan isinf
"""
_FUNCTIONS = {
    "numpy": f"{_IN_ALL} cbrt rint",
    "torch": f"{_IN_ALL} rsqrt erf erfc erfinv lgamma digamma sigmoid",
    "torch.nn.functional": "silu softplus gelu",
    "jax.numpy": f"{_IN_ALL} cbrt rint",
    "jax.lax": "rsqrt",
    "jax.scipy.special": "erf erfc erfinv gammaln gamma digamma",
    "jax.nn": "sigmoid silu softplus gelu",
}
_VARIANTS = (
    ("torch.nn.functional:gelu", "gelu_tanh", {"approximate": "tanh"}),
    ("jax.nn:gelu", "gelu", {"approximate": False}),
)


def survey_suite() -> list[Entry]:
    missing = [library for library in ("torch", "jax") if not find_spec(library)]
    for library in missing:
        log.warning(
            "Skipping %s, which is not installed. Add it with: pip install 'kernel-accuracy[%s]'", *[library] * 2
        )
    plain: list[Any] = [
        (f"{module}:{name}", None, {}) for module, names in _FUNCTIONS.items() for name in names.split()
    ]
    return [
        Entry(Request(kernel=kernel, format=format, ref=ref, params=params), place=kernel, is_optional=True)
        for kernel, ref, params in (*plain, *_VARIANTS)
        if not kernel.startswith(tuple(missing))
        for format in ("fp16", "bf16")
    ]
