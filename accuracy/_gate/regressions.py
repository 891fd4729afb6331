"""Comparing a sweep with its baseline, binade by binade."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from accuracy._formats.text import show_bits, show_ulp
from accuracy._gate.baseline import COLUMNS, Sweep, sweep_of
from accuracy._measure.tables import FAULTS, OUTCOMES
from accuracy._runs import bins
from accuracy._runs.intervals import Interval
from accuracy._runs.record import Record
from accuracy._support.arrays import Array

Row = dict[str, int]
_STEPS = ("steps_sum", "steps_max")
_GRAVE = ("no_result", "undecided", "wrong_nan", "wrong_inf")
# An outcome may gain the inputs that these worse ones lose.
_WORSE = {
    "no_result": (),
    "undecided": (),
    "wrong_nan": _GRAVE[:2],
    "wrong_inf": _GRAVE[:2],
    "wrong_zero_sign": _GRAVE,
    "misrounded": _GRAVE,
    "excused": _GRAVE,
}


@dataclass(frozen=True)
class Change:
    kind: str
    """worse, better, or changed: other bits at equal accuracy."""
    interval: Interval
    text: str
    gravity: tuple[bool, int]
    """Whether a count of faults moved, and the most steps."""


def verdict_on(old: Row, new: Row) -> tuple[str, tuple[str, ...]] | None:
    """The kind of change in one binade, and the figures that decide it."""
    lost = Counter({name: old[name] - new[name] for name in _WORSE if new[name] < old[name]})
    grown = []
    for name, worse in _WORSE.items():
        gain = max(new[name] - old[name], 0)
        # With the very same outputs, only a newly declared rule can have excused them.
        for source in tuple(lost) if name == "excused" and old["crc32"] == new["crc32"] else worse:
            moved = min(gain, lost[source])
            gain, lost[source] = gain - moved, lost[source] - moved
        grown += [name] * (gain > 0)
    # A NaN that became a number brings its steps along.
    if "misrounded" in grown or new["misrounded"] <= old["misrounded"]:
        grown += [name for name in _STEPS if new[name] > old[name]]
    if grown:
        return "worse", tuple(grown)
    if moved_figures := tuple(name for name in (*_WORSE, *_STEPS) if new[name] != old[name]):
        return "better", moved_figures
    return None if old["crc32"] == new["crc32"] else ("changed", ())


def changes(before: Sweep, record: Record) -> list[Change]:
    """Neighbouring binades with the same verdict are one change. The gravest comes first."""
    olds = {tuple(row[:2]): dict(zip(COLUMNS, row, strict=True)) for row in before.rows.tolist()}
    news = [dict(zip(COLUMNS, row, strict=True)) for row in sweep_of(record).rows.tolist()]
    pairs = [(olds[new["sign"], new["exponent"]], new) for new in news]
    found = []
    for (verdict, _), members in groupby(range(len(pairs)), lambda at: (verdict_on(*pairs[at]), news[at]["sign"])):
        if verdict:
            chosen = list(members)
            found.append(_describe(record, record.binades[chosen], [pairs[at] for at in chosen], *verdict))
    return sorted(found, key=lambda change: change.gravity, reverse=True)


def same_inputs(before: Sweep, after: Sweep) -> bool:
    places = [
        np.column_stack([rows[:, :2], rows[:, 2 : 2 + len(OUTCOMES)].sum(axis=1)]) for rows in (before.rows, after.rows)
    ]
    return bool(sorted(places[0].tolist()) == places[1].tolist())


def _describe(record: Record, rows: Array, pairs: list[tuple[Row, Row]], kind: str, figures: tuple[str, ...]) -> Change:
    format = record.format
    first, last = int(rows["bin"][0]) << format.fraction_bits, (int(rows["bin"][-1]) + 1 << format.fraction_bits) - 1
    if format.is_nan(last):
        last = last & format.sign_bit | format.top_bits
    interval = Interval(kind, format, first, last, int(rows["outcomes"].sum()))
    moves = []
    for name in figures:
        old, new = (
            (max if name == "steps_max" else sum)(row[name] for row in side) for side in zip(*pairs, strict=True)
        )
        moves += [f"{name} {old:,} -> {new:,}"]
    text = f"x from {interval}: {', '.join(moves) or 'other bits at equal accuracy'}"
    if kind == "worse":
        text += f"; worst input {_witness(record, bins.total(rows, 0), figures)}"
    return Change(kind, interval, text, (any(name in FAULTS for name in figures), int(rows["steps_max"].max())))


def _witness(record: Record, row: Array, grown: tuple[str, ...]) -> str:
    outcome = next((name for name in (*FAULTS, "excused") if name in grown), None)
    worst = bins.worst_of(row)
    if outcome or not worst:
        operands, remark = row["first"][OUTCOMES.index(outcome or "misrounded")], str(outcome)
    else:
        operands, remark = worst[0], f"{show_ulp(worst[1])} ULP"
    return f"{show_operands(record, operands)}, {remark}"


def show_operands(record: Record, operands: Array) -> str:
    return ", ".join(show_bits(bits, record.format) for bits in operands[: record.setup.arity].tolist())
