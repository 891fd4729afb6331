"""A run's failures in groups, the most harmful first."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from accuracy._results.bins import class_counts
from accuracy._results.record import Record
from accuracy._scoring.failures import (
    DEFECT,
    EVERYDAY,
    EXTREME,
    INFINITE,
    NAN,
    OUTSIDE_DOMAIN,
    STANDINGS,
    SYMPTOMS,
    domain_of,
    symptoms_of,
    traits_of,
    zones_of,
)
from accuracy._scoring.tables import CLASSES, FAULTS, OUTCOMES, TOLERANCE, as_columns, as_values
from accuracy._support.arrays import Array

_GRAVE_IN = {EVERYDAY: "grave on everyday inputs", EXTREME: "grave on extreme inputs", NAN: "grave on NaN"}
HARMS = (
    "incomplete",
    "no_result",
    *_GRAVE_IN.values(),
    "small error",
    "wrong_zero_sign",
    "undecided",
    "other",
    "at infinity",
)
GRAVE_ULP = 16
"""An error above this is as grave as a wrong NaN or infinity."""
_ZONES_OF = {"finite": (EVERYDAY, EXTREME), "infinite": (INFINITE,), "nan": (NAN,)}
_SYMPTOMS_OF = {"wrong_nan": ("gives_nan", "misses_nan"), "wrong_inf": ("gives_inf", "misses_inf")}

Order = tuple[int, int, float]


@dataclass(frozen=True, eq=False)
class Group:
    """The failures that one finding tells of."""

    record: Record
    standing: int
    symptom: str
    operands: str
    """finite: all are. infinite: one is, and none is NaN. nan: one is."""
    rows: Array

    @property
    def count(self) -> int:
        return int(self.rows["count"].sum())

    @property
    def example(self) -> Array:
        """The row of the largest error. For a fault, that of the first everyday input, or else of the first."""
        rows = self.rows
        gravity = -np.abs(rows["error"]) if self.symptom == "over_1_ulp" else rows["zone"]
        chosen: Array = rows[np.lexsort((*rows["operands"].T[::-1], gravity))[0]]
        return chosen

    def members(self) -> Array:
        """The kept outputs with this symptom and this kind of operands, of any standing."""
        record, kept = self.record, self.record.kept
        is_over = np.abs(kept["error"]) > 1 + TOLERANCE
        rows = kept[is_over | np.isin(kept["outcome"], [OUTCOMES.index(fault) for fault in FAULTS])]
        is_alike = symptoms_of(rows["outcome"], record.out_format.decode(rows["y"])) == SYMPTOMS.index(self.symptom)
        zones = zones_of(as_values(rows["operands"], record.setup.operand_formats))
        return np.asarray(rows[is_alike & np.isin(zones, _ZONES_OF[self.operands])])

    @property
    def max_ulp(self) -> float | None:
        if self.symptom != "over_1_ulp":
            return None
        settled = {tuple(case["operands_bits"]): case["ulp"] for case in self.record.worst}
        example = self.example
        return abs(float(settled.get(tuple(self.record.hex_operands(example["operands"])), example["error"])))

    @property
    def harm(self) -> str:
        if self.symptom == "no_result":  # One input that hangs stops the whole launch, even an infinite one.
            return self.symptom
        if self.record.setup.golden and self.operands != "finite":  # The operator's inputs may be ordinary there.
            return _GRAVE_IN[EVERYDAY]
        if self.operands == "infinite":
            return "at infinity"
        if self.symptom in HARMS:
            return self.symptom
        zones = self._grave_rows["zone"]
        return _GRAVE_IN[zones.min()] if zones.size else "small error"

    @property
    def _grave_rows(self) -> Array:
        return self.rows[np.abs(self.rows["error"]) > GRAVE_ULP] if self.symptom == "over_1_ulp" else self.rows

    @property
    def order(self) -> Order:
        """Of equal harm, faults come first, by their share of the inputs, and then errors, by their relative size."""
        if self.symptom != "over_1_ulp":
            return HARMS.index(self.harm), 0, -self.count / self.record.setup.inputs
        grave = self._grave_rows
        rows = grave[grave["zone"] == grave["zone"].min()] if grave.size else self.rows
        return HARMS.index(self.harm), 1, -float(np.abs(rows["error"]).max()) / 2**self.record.out_format.precision

    def as_json(self) -> dict[str, Any]:
        return {
            "standing": STANDINGS[self.standing],
            "kind": self.symptom,
            "operands": self.operands,
            "count": self.count,
            "example_bits": self.record.hex_operands(self.example["operands"]),
            **self.record.place_of(self.example),
        }


def groups_of(record: Record) -> list[Group]:
    """Defects come first, then documented behaviour, then what lies outside the domain."""
    rows = np.concatenate([_rows_of(record, kind) for kind in (*FAULTS, "over_1_ulp")])
    symptoms = sorted(set(rows["symptom"].tolist()))
    groups = []
    for standing, symptom, (operands, zones) in product(range(len(STANDINGS)), symptoms, _ZONES_OF.items()):
        members = rows[(rows["standing"] == standing) & (rows["symptom"] == symptom) & np.isin(rows["zone"], zones)]
        if members.size:
            groups.append(Group(record, standing, SYMPTOMS[symptom], operands, members))
    return sorted(groups, key=lambda group: (group.standing, group.order))


def defects_of(record: Record) -> list[Group]:
    return [group for group in groups_of(record) if group.standing == DEFECT]


def _rows_of(record: Record, kind: str) -> Array:
    """A block has all its failures of one kind in the table, or none of them."""
    rows = record.tables["failures"]
    rows = rows[np.isin(rows["symptom"], [SYMPTOMS.index(name) for name in _SYMPTOMS_OF.get(kind, (kind,))])]
    if rows["count"].sum() == (record.over_1_ulp if kind == "over_1_ulp" else record.outcomes[kind]):
        return rows
    if record.setup.keeps_outputs:
        return rows_from_outputs(record, kind)
    bins = record.tables["bins"]
    return np.concatenate([rows, _rows_from_bins(record, kind, bins[~np.isin(bins["block"], rows["block"])])])


def rows_from_outputs(record: Record, kind: str) -> Array:
    """For a small run of the first release: a row for each failure."""
    kept, formats = record.tables["kept"], record.setup.operand_formats
    is_fault = kind in FAULTS
    cases = kept[kept["outcome"] == OUTCOMES.index(kind) if is_fault else np.abs(kept["error"]) > 1 + TOLERANCE]
    rows, values = np.zeros(cases.size, record.tables["failures"].dtype), as_values(cases["operands"], formats)
    for name in ("operands", "y", "error"):
        rows[name] = cases[name]
    rows["symptom"] = symptoms_of(cases["outcome"], record.out_format.decode(cases["y"]))
    rows["zone"], rows["is_negative"], rows["count"] = zones_of(values), np.signbit(values[0]), 1
    rows["traits"] = traits_of(formats, as_columns(cases["operands"], formats), values)
    sizes = np.abs(np.column_stack([*values, np.fmax.reduce(np.abs(values), initial=0)]))
    rows["least"], rows["most"] = np.fmin(sizes, np.inf), np.fmax(sizes, 0)
    return rows


def _rows_from_bins(record: Record, kind: str, bins: Array) -> Array:
    """For the errors of a large sweep, and for a large run of the first release. Bins know only the first operand."""
    column = CLASSES.index(kind)
    bins = bins[class_counts(bins)[:, column] > 0]
    rows = np.zeros(bins.size, record.tables["failures"].dtype)
    rows["symptom"], rows["count"] = SYMPTOMS.index(kind), class_counts(bins)[:, column]
    first, last = (record.format.decode(bins[end][:, column, 0]) for end in ("first", "last"))
    rows["zone"], rows["is_negative"], rows["most"] = zones_of([last]), np.signbit(first), np.inf
    rows["operands"], rows["error"] = bins["first"][:, column], np.nan
    if domain := domain_of(record.setup):
        rows["standing"] = np.where((domain[0][0] <= first) & (first <= domain[0][1]), DEFECT, OUTSIDE_DOMAIN)
    if record.setup.arity == 1:
        rows["least"][:, 0], rows["most"][:, 0] = np.abs(first), np.fmin(np.abs(last), np.inf)
    else:
        rows["zone"] = EVERYDAY
    if kind == "over_1_ulp":
        is_low = -bins["low"] > bins["high"]
        rows["error"] = np.where(is_low, bins["low"], bins["high"])
        rows["operands"] = np.where(is_low[:, None], bins["low_at"], bins["high_at"])
    return rows
