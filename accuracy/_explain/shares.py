"""Splitting a model's error between its algorithm and each of its roundings.

Let F(k) be the result if the first k steps round as they do and the rest are exact. F(0) is the algorithm in exact
arithmetic, the last F is the output, and step k's share is F(k) - F(k - 1). So the shares add up, however large.
Choices, roundings to integers and bit operations keep the values that they really had.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accuracy._explain.tape import Step, record_tape
from accuracy._formats import Format
from accuracy._references.arbiter import Exact, context
from accuracy._support.errors import InputError
from accuracy._support.loading import PACKAGE, source_line
from accuracy.emulation._graph import Graph

MAX_STEPS = 1000
_PRECISION = 640  # holds a sum of any two fp32 products exactly
_CANCELLATION_BITS = 3


def explain_model(graph: Graph, operands: Sequence[int], exact: Exact, ulp: float) -> dict[str, Any]:
    """`algorithm_ulp`, `rounding_ulp` and `steps`, with None wherever NaN or infinity leaves no figure."""
    tape = record_tape(graph, operands)
    if len(tape.steps) > MAX_STEPS:
        raise InputError(f"this input takes {len(tape.steps):,} steps; explain handles up to {MAX_STEPS:,}.")
    mp = context()
    with mp.workprec(_PRECISION):
        actual = {step: mp.mpf(step.value) for step in tape.steps}
        own = {step: actual[step] - _exactly(mp, step, actual) for step in tape.steps}
        result = algorithm = _finish(mp, tape.steps, 0, actual)
        listed = []
        for index, step in enumerate(tape.steps):
            before, result = result, result if own[step] == 0 else _finish(mp, tape.steps, index + 1, actual)
            if not step.is_given and step.node.op != "bits":
                share = None if tape.stuck else 0.0 if own[step] == 0 else _finite((result - before) / ulp)
                listed.append(_describe(step, own[step], share, step in tape.stuck))
        return {
            "algorithm_ulp": None if tape.stuck else _finite((algorithm - exact.precise) / ulp),
            "rounding_ulp": None if tape.stuck else _finite((result - algorithm) / ulp),
            "steps": listed,
        }


def _finite(number: Any) -> float | None:
    return float(number) if math.isfinite(float(number)) else None


def _finish(mp: Any, steps: list[Step], rounded: int, actual: dict[Step, Any]) -> Any:
    values = dict(actual)
    for step in steps[rounded:]:
        values[step] = _exactly(mp, step, values)
    return values[steps[-1]]


def _exactly(mp: Any, step: Step, values: dict[Step, Any]) -> Any:
    a, b, c = [values[arg] for arg in step.args] + [None] * (3 - len(step.args))
    match step.node.op if step.is_float else "":
        case "add":
            return a + b
        case "sub":
            return a - b
        case "mul":
            return a * b
        case "fma":
            return a * b + c
        case "div" if b != 0:
            return a / b
        case "sqrt" if a >= 0:
            return mp.sqrt(a)
        case "log" if a > 0:
            return mp.log(a) / (1 if step.node.detail == -1 else mp.log(step.node.detail))
        case "neg":
            return -a
        case "abs":
            return abs(a)
        case "cast" | "flush" | "to_float":
            return a
        case "from_bits" if source := _same_significand(step):
            return values[source] * (mp.mpf(step.value) / source.value)
    return mp.mpf(step.value)


def _same_significand(step: Step) -> Step | None:
    """The float that bit operations only rescaled to give this one, as when they take out its exponent."""
    waiting, seen = list(step.args), set()
    while waiting:
        if (earlier := waiting.pop()) in seen:
            continue
        seen.add(earlier)
        if not earlier.is_float:
            waiting += earlier.args
        elif 0 < abs(step.value) < math.inf and abs(math.frexp(earlier.value)[0]) == abs(math.frexp(step.value)[0]):
            return earlier
    return None


def _cancelled_bits(step: Step) -> int:
    terms = [arg.value for arg in step.args]
    if not step.is_float or step.node.op not in ("add", "sub", "fma") or not all(map(math.isfinite, terms)):
        return 0
    largest = max(map(abs, [terms[0] * terms[1], terms[2]] if step.node.op == "fma" else terms))
    if not largest or not math.isfinite(step.value):
        return 0
    kind: Any = step.node.kind
    lost = int(math.log2(largest / abs(step.value))) if step.value else kind.precision
    return lost if lost >= _CANCELLATION_BITS else 0


def _describe(step: Step, own_error: Any, share: float | None, is_stuck: bool) -> dict[str, Any]:
    node, kind = step.node, step.node.kind
    file, line = node.place or (None, None)
    is_new_infinity = math.isinf(step.value) and all(math.isfinite(arg.value) and arg.value for arg in step.args)
    return {
        "op": node.op if node.op != "integer" else f"integer {node.detail}",
        "file": file and _short_path(file),
        "line": line,
        "source": source_line(*node.place) if node.place else "(rounding to the output format)",
        "turn": step.turn,
        "format": str(kind),
        "operands": [_number(arg.value) for arg in step.args],
        "value": _number(step.value),
        "own_ulp": _finite(own_error / float(kind.ulp(float(step.value - own_error))))
        if isinstance(kind, Format)
        else 0.0,
        "share_ulp": share,
        "cancelled_bits": _cancelled_bits(step),
        "flushed": node.op == "flush",
        "overflowed": is_new_infinity,
        "no_progress": is_stuck,
    }


def _number(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _short_path(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(PACKAGE.parent)) if path.is_relative_to(PACKAGE) else path.name
