"""Where two runs differ, and which is nearer the truth there."""

from typing import Any

import numpy as np

from accuracy._formats.text import show_value
from accuracy._graph.formula import is_same_formula
from accuracy._results.intervals import Interval, largest, merged
from accuracy._results.record import Record
from accuracy._results.summary import SCHEMA, with_right_answer
from accuracy._scoring.tables import CORRECT, FAULTS, NO_RESULT, OUTCOMES, UNDECIDED, WORST_COUNT, as_keys
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError


def compare(a: Record, b: Record) -> dict[str, Any]:
    if (a.setup.golden or b.setup.golden) and _golden(a) != _golden(b):
        raise InputError("the runs cannot be compared: both must be scored against the same golden, or neither.")
    a, b = a.seeded, b.seeded  # Two searches have nothing else in common.
    if (a.setup.operand_formats, a.setup.out_format) != (b.setup.operand_formats, b.setup.out_format):
        shapes = [_shape(run) for run in (a, b)]
        raise InputError(f"the runs cannot be compared: one is {shapes[0]}, the other {shapes[1]}.")
    by_input = a.setup.keeps_outputs and b.setup.keeps_outputs
    compared, (off_a, off_b), intervals, examples = _by_input(a, b) if by_input else _by_bin(a, b)
    if not compared:
        raise InputError("the runs have no inputs in common. Sweep both with the same --range or --sample.")
    nearer = {"a": off_a < off_b, "b": off_b < off_a, "neither": off_a == off_b}
    return {
        "schema": SCHEMA,
        **{
            side: {"name": run.name, "source": run.setup.source, "inputs": run.setup.inputs, "complete": run.complete}
            for side, run in (("a", a), ("b", b))
        },
        "format": a.setup.format,
        "unit": "inputs" if by_input else "blocks",  # The first release called bins so, and scripts read this word.
        "compared": compared,
        "differ": off_a.size,
        "nearer": {side: int(flags.sum()) for side, flags in nearer.items()} if _share_a_truth(a, b) else None,
        "intervals": [interval.as_json() for interval in largest(intervals)],
        "interval_count": len(intervals),
        "examples": examples,
    }


def _golden(record: Record) -> tuple[Any, ...]:
    return record.setup.is_golden, record.setup.ref_fingerprint, record.setup.range


def _share_a_truth(a: Record, b: Record) -> bool:
    of_a, of_b = ((run.setup.is_gradient, run.setup.ref_params, run.setup.ref_fingerprint) for run in (a, b))
    return of_a == of_b and a.out_format == b.out_format and is_same_formula(a.setup.ref, b.setup.ref)


def _shape(record: Record) -> str:
    setup = record.setup
    count = "" if len(set(setup.operand_formats)) > 1 else f"{setup.arity} x "
    return f"{count}{setup.format} to {setup.out_format}"


_Found = tuple[int, tuple[Array, Array], list[Interval], list[dict[str, Any]]]


def _paired(a: Record, b: Record) -> tuple[int, Array, Array, Array]:
    """How many inputs the runs share, the places among them where the outputs differ, and each run's rows there."""
    rows_a, rows_b = a.kept, b.kept
    if a.setup.golden:  # One golden puts the elements in one order.
        places = np.flatnonzero(_differ(rows_a, rows_b))
        return rows_a.size, places, rows_a[places], rows_b[places]
    keys_a, keys_b = as_keys(rows_a["operands"]), as_keys(rows_b["operands"])
    common, first_a, first_b = np.intersect1d(keys_a, keys_b, return_indices=True)
    # A dump may hold an input twice. Its outputs are sorted, so the first and the last show any disagreement.
    last_a, last_b = (keys.searchsorted(common, "right") - 1 for keys in (keys_a, keys_b))
    at_first = _differ(rows_a.take(first_a), rows_b.take(first_b))
    places = np.flatnonzero(at_first | _differ(rows_a.take(last_a), rows_b.take(last_b)))
    rows_a, rows_b = (
        rows_a[np.where(at_first, first_a, last_a)[places]],
        rows_b[np.where(at_first, first_b, last_b)[places]],
    )
    return common.size, places, rows_a, rows_b


def _by_input(a: Record, b: Record) -> _Found:
    common, places, rows_a, rows_b = _paired(a, b)
    x = rows_a["operands"][:, 0]
    examples = []
    for row_a, row_b in zip(rows_a[:WORST_COUNT], rows_b[:WORST_COUNT], strict=True):
        case, other = with_right_answer(a, row_a), b.case(row_b)
        examples.append(
            {"a_bits": case.pop("y_bits"), "a": case.pop("y"), "b_bits": other["y_bits"], "b": other["y"]} | case
        )
    distances = _distance(a, rows_a, rows_a["exact"]), _distance(b, rows_b, rows_a["exact"])
    return common, distances, merged("differ", a.format, x, x, np.ones(x.size, np.int64), places), examples


def _differ(a: Array, b: Array) -> Array:
    return np.asarray((a["y"] != b["y"]) | ((a["outcome"] == NO_RESULT) != (b["outcome"] == NO_RESULT)))


def _distance(record: Record, rows: Array, exact: Array) -> Array:
    """Orders outputs: right, a zero's sign, by steps from the right one, a wrong infinity or NaN, none."""
    format = record.out_format
    right = format.encode(exact)
    steps = format.steps(rows["y"], right) + 0.5
    steps[~(np.isfinite(format.decode(rows["y"])) & np.isfinite(format.decode(right)))] = 2.0**64
    steps[(rows["y"] == right) | np.isin(rows["outcome"], (CORRECT, UNDECIDED))] = 0
    steps[rows["outcome"] == NO_RESULT] = np.inf
    return np.asarray(steps)


def _by_bin(a: Record, b: Record) -> _Found:
    chosen = [(run.setup.range, run.setup.sample, run.setup.seed) for run in (a, b) if run.setup.source != "dump"]
    same_size = (a.setup.inputs, a.setup.bin_shift) == (b.setup.inputs, b.setup.bin_shift)
    if not same_size or chosen[:1] != chosen[-1:]:
        raise InputError("a large run keeps only checksums of its outputs, so both runs must have the same inputs.")
    _, in_a, in_b = np.intersect1d(a.bins["bin"], b.bins["bin"], return_indices=True)
    alike = a.bins["outcomes"][in_a].sum(axis=1) == b.bins["outcomes"][in_b].sum(axis=1)
    rows_a, rows_b = a.bins[in_a[alike]], b.bins[in_b[alike]]
    lacking = rows_a["outcomes"][:, NO_RESULT] != rows_b["outcomes"][:, NO_RESULT]
    places = np.flatnonzero((rows_a["crc"] != rows_b["crc"]) | lacking)
    faults_a, faults_b = (
        rows["outcomes"][places][:, [OUTCOMES.index(fault) for fault in FAULTS]].sum(axis=1)
        for rows in (rows_a, rows_b)
    )
    tied = faults_a == faults_b
    off = np.where(tied, rows_a["steps_sum"][places], faults_a), np.where(tied, rows_b["steps_sum"][places], faults_b)
    first, last = a.bin_ends(rows_a[places])
    examples = [
        {"x_bits": a.format.hex(bits), "x": show_value(bits, a.format)} for bits in first[:WORST_COUNT].tolist()
    ]
    return rows_a.size, off, merged("differ", a.format, first, last, np.ones(first.size, np.int64), places), examples
