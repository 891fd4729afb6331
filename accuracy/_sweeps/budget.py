"""What a suite's entry demands of its sweeps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from accuracy._formats import Format
from accuracy._formats.text import parse_range
from accuracy._measure.job import Limit
from accuracy._measure.tables import FAULTS
from accuracy._support.errors import InputError, unknown
from accuracy._sweeps.request import expect, expect_number, listed

_LIMIT_KEYS = ("max_ulp", "max_abs", "correctly_rounded")
BUDGET_KEYS = (*_LIMIT_KEYS, "budget", "standard", "waive")
_MOST_LIMITS = 100


@dataclass(frozen=True)
class Budget:
    limits: tuple[Limit, ...] = ()
    standards: tuple[str, ...] = ()
    waive: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.limits or self.standards)


def read_budget(keys: Mapping[str, Any], format: Format) -> Budget:
    limits = _limits(keys, (-math.inf, math.inf))
    for ranged in listed(keys.get("budget", [])):
        expect("budget", ranged, Mapping, "a table with range and max_ulp")
        for key in ranged.keys() - {"range", *_LIMIT_KEYS}:
            raise unknown("key of a budget", key, ("range", *_LIMIT_KEYS))
        expect("range", ranged.get("range"), list | tuple, "two bounds, low and high")
        if not (found := _limits(ranged, parse_range(ranged.get("range", ("-inf", "inf")), format))):
            raise InputError("a budget needs max_ulp, or correctly_rounded = true.")
        limits += found
    if len(limits) > _MOST_LIMITS:
        raise InputError(f"a sweep may have {_MOST_LIMITS} budgets, not {len(limits)}.")
    for fault in listed(keys.get("waive", [])):
        if fault not in FAULTS:
            raise unknown("outcome to waive", fault, FAULTS)
    budget = Budget(
        tuple(limits), tuple(map(str, listed(keys.get("standard", [])))), tuple(listed(keys.get("waive", [])))
    )
    if budget.waive and not budget:
        raise InputError("waive belongs to a budget. Add max_ulp, correctly_rounded or standard, or remove it.")
    return budget


def _limits(keys: Mapping[str, Any], bounds: tuple[float, float]) -> list[Limit]:
    max_ulp, max_abs, is_strict = (keys.get(key) for key in _LIMIT_KEYS)
    expect_number("max_ulp", max_ulp, 0, math.inf)
    expect_number("max_abs", max_abs, 0, math.inf)
    expect("correctly_rounded", is_strict, bool, "true or false")
    if max_abs is not None and max_ulp is None:
        raise InputError("max_abs is an allowance within max_ulp. Give max_ulp too.")
    strict = [Limit(*bounds, None)] if is_strict else []
    return strict + ([] if max_ulp is None else [Limit(*bounds, float(max_ulp), float(max_abs or 0))])
