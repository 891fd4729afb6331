"""Acceptance standards of others, each with its own definition of error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from accuracy._formats.text import show_ulp
from accuracy._measure.samples import vendor_draw
from accuracy._measure.tables import NO_RESULT, TOLERANCE, UNDECIDED
from accuracy._runs.record import Record
from accuracy._support.arrays import Array
from accuracy._support.text import counted

_FEWEST_DRAWS = 1000
_DRAW_LIMIT = 5


@dataclass(frozen=True)
class Verdict:
    standard: str
    passed: bool
    figures: str
    inputs: str
    """Those that the standard was applied to."""


def _mixed(off: Array, size: Array, rtol: float, atol: float, cap: float) -> tuple[bool, str]:
    share = (off <= atol + rtol * size).mean()
    figures = f"{share:.2%} within tolerance (needs 99%), largest difference {off.max():.3g} (cap {cap:g})"
    return share >= 0.99 and off.max() <= cap, figures


def _mere_mare(off: Array, size: Array, limit: float) -> tuple[bool, str]:
    errors = off / (size + 1e-7)
    figures = f"mean relative error {errors.mean():.3g} (limit {limit:.3g}), max {errors.max():.3g} ({10 * limit:.3g})"
    return errors.mean() < limit and errors.max() < 10 * limit, figures


def _close(off: Array, size: Array, tolerance: float) -> tuple[bool, str]:
    share = (off > 1e-8 + tolerance * size).mean()
    return share <= tolerance, f"{share:.3%} not close (limit {tolerance:.2%})"


# Rules on |device - golden| and |golden|, with their constants by output format.
_CANN: dict[str, tuple[Callable[..., tuple[bool, str]], Mapping[str, tuple[float, ...]]]] = {
    "cann-mixed": (_mixed, {"fp16": (2**-9, 2**-9, 0.1), "bf16": (2**-6, 2**-6, 1), "fp32": (2**-10, 2**-16, 0.01)}),
    "cann-mere-mare": (_mere_mare, {"fp16": (2**-10,), "bf16": (2**-7,), "fp32": (2**-13,)}),
    "ttk-close": (_close, {"fp16": (1e-3,), "bf16": (1e-3,), "fp32": (1e-4,)}),
}
# Limits by output format and function. OpenCL's are in ULP from the exact result, CUDA's in steps from the rounded one.
_LIMITS: dict[str, Mapping[str, Mapping[str, float]]] = {
    "opencl": {
        "fp32": {"log": 3, "log2": 3, "log10": 3, "exp": 3, "sin": 4, "cos": 4, "tan": 5, "erf": 16},
        "fp16": {"log": 2, "log2": 2, "log10": 2, "exp": 2, "sin": 2, "cos": 2, "tan": 2.5, "erf": 4},
    },
    "cuda": {"fp32": {"log": 1, "log2": 1, "log10": 2, "exp": 2, "tan": 4, "erf": 2}},
}
STANDARDS = (*_CANN, *_LIMITS)


def judge(record: Record, standard: str) -> Verdict | None:
    """None if the standard says nothing about this function and format."""
    return next((verdict for verdict in verdicts(record) if verdict.standard == standard), None)


def verdicts(record: Record) -> list[Verdict]:
    return [*_by_tolerances(record), *(verdict for standard in _LIMITS if (verdict := _by_limit(record, standard)))]


def _by_tolerances(record: Record) -> list[Verdict]:
    rows, inputs = _vendor_inputs(record)
    if not rows.size:
        return []
    device, golden = record.out_format.decode(rows["y"]), record.out_format.round(rows["exact"])
    with np.errstate(all="ignore"):
        matches = (device == golden) | (np.isnan(device) & np.isnan(golden))
        off = np.where(matches, 0.0, np.where(np.isfinite(device - golden), np.abs(device - golden), np.inf))
        off[rows["outcome"] == NO_RESULT] = np.inf
        sizes, format = np.where(np.isfinite(golden), np.abs(golden), 0), record.setup.out_format
        found = {name: rule(off, sizes, *given[format]) for name, (rule, given) in _CANN.items() if format in given}
    return [Verdict(name, bool(passed), figures, inputs) for name, (passed, figures) in found.items()]


def _vendor_inputs(record: Record) -> tuple[Array, str]:
    """The vendor's tolerances are meant for random inputs in [-5, 5], not for every bit pattern."""
    kept = record.tables["kept"][record.tables["kept"]["outcome"] != UNDECIDED]
    x = kept["operands"][:, 0]
    if record.setup.arity == 1 and record.setup.sample is None and x.size:
        places = np.minimum(x.searchsorted(draw := vendor_draw(record.format)), x.size - 1)
        places = places[x[places] == draw]
        if places.size == draw.size:
            return kept[places], f"{places.size:,} seeded draws, uniform on [-5, 5]"
        if places.size >= _FEWEST_DRAWS and record.setup.source != "dump":
            return kept[places], f"the {places.size:,} of {draw.size:,} seeded draws on [-5, 5] that were measured"
    inside = (kept["operands"] & record.format.sign_bit - 1 <= record.format.encode(_DRAW_LIMIT)).all(axis=1)
    which = "measured" if record.setup.keeps_outputs else "evenly spaced"
    if inside.any():
        return kept[inside], f"{counted(int(inside.sum()), f'{which} input')} within [-5, 5]"
    return kept, f"{counted(kept.size, f'{which} input')}, none within [-5, 5]"


def _by_limit(record: Record, standard: str) -> Verdict | None:
    limit = (
        _LIMITS[standard]
        .get(record.setup.out_format, {})
        .get(_plain_function(record.setup.ref, record.setup.ref_params))
    )
    if limit is None:
        return None
    if standard == "cuda":
        reached = float(record.total["steps_max"])
        figures = f"{counted(int(reached), 'step')} from the correctly rounded result (limit {limit:g})"
    else:
        reached, figures = record.max_ulp or 0.0, f"{show_ulp(record.max_ulp)} ULP (limit {limit:g})"
    wrong = sum(record.outcomes[fault] for fault in ("no_result", "wrong_nan", "wrong_inf", "undecided"))
    figures += f", and {counted(wrong, 'input')} with no such figure" if wrong else ""
    judged = sum(record.outcomes.values()) - record.outcomes["excused"]
    inputs = f"all {judged:,} inputs measured" + (" and not excused" if record.outcomes["excused"] else "")
    return Verdict(standard, reached <= limit * (1 + TOLERANCE) and not wrong, figures, inputs)


def _plain_function(ref: str, params: Mapping[str, Any]) -> str:
    if ref != "log" or (params.get("scale", 1), params.get("shift", 0)) != (1, 0):
        return "" if params else ref
    return {-1: "log", 2: "log2", 10: "log10"}.get(params.get("base", -1), "")
