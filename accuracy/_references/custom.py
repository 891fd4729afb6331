"""A user's own reference: one mpmath function."""

import inspect
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from accuracy._references.arbiter import DefinitionError, context
from accuracy._references.reference import Estimate, Reference
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, describe

_GLOBAL_PRECISION = threading.Lock()
_TRIAL_INPUTS = (0.75, 1.5, -0.25, 3.0, 100.0)


def operand_count(function: Callable[..., Any], params: Mapping[str, Any]) -> int:
    """The number of positional parameters that have neither a default nor a value in `params`."""
    parameters = inspect.signature(function).parameters.values()
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return max(1, sum(each.default is each.empty and each.name not in params for each in positional))


def custom_reference(name: str, function: Callable[..., Any], params: Mapping[str, Any]) -> Reference:
    import mpmath

    def definition(mp: Any, *operands: float) -> Any:
        # Users call mpmath.exp and its kin, which work at the global precision.
        with _GLOBAL_PRECISION, mpmath.workprec(mp.prec):
            try:
                result = function(*map(mpmath.mpf, operands), **params)
            except Exception as error:
                raise DefinitionError(describe(error)) from error
        if isinstance(result, mpmath.mpc):
            return mp.nan if result.imag else mp.mpf(result.real)
        if isinstance(result, float) and not (result.is_integer() or result in operands or not np.isfinite(result)):
            raise InputError(f"the reference {name} returned a float, which is not exact. Compute it with mpmath.")
        if not isinstance(result, int | float) and not hasattr(result, "_mpf_"):
            raise InputError(f"the reference {name} returned a {type(result).__name__}, not an mpmath number.")
        return mp.mpf(result)

    def screen(*operands: Array) -> Estimate:
        is_nan = np.logical_or.reduce([np.isnan(column) for column in operands])
        return np.where(is_nan, np.nan, 1.0), np.full(is_nan.shape, np.inf)

    arity = operand_count(function, params)
    if arity > 3:
        raise InputError(f"the reference {name} takes {arity} operands; the limit is 3.")
    _try_out(name, definition, arity)
    return Reference(name, definition, screen, arity=arity, is_custom=True)


def _try_out(name: str, definition: Callable[..., Any], arity: int) -> None:
    for x in _TRIAL_INPUTS:
        try:
            definition(context(), *[x] * arity)
        except DefinitionError as error:
            failure = error
        else:
            return
    raise InputError(f"the reference {name} fails on every input tried: {failure}")
