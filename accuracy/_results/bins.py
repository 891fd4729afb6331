"""Joining rows of the bins table into coarser ones: whole bins, binades, or the whole sweep."""

import numpy as np
from zlib_ng import zlib_ng

from accuracy._scoring.tables import CLASSES, FIRST_BUCKET_OVER_1, SUMMED
from accuracy._support.arrays import Array


def class_counts(rows: Array) -> Array:
    """One column for each of CLASSES."""
    return np.column_stack([rows["outcomes"], rows["histogram"][:, FIRST_BUCKET_OVER_1:].sum(axis=1)])


def group_starts(keys: Array) -> Array:
    return np.flatnonzero(np.concatenate([np.ones(min(keys.size, 1), np.bool_), keys[1:] != keys[:-1]]))


def first_largest(values: Array, starts: Array) -> Array:
    """Where each group first has its largest value."""
    largest = np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=values.size))
    return np.asarray(np.minimum.reduceat(np.where(values == largest, np.arange(values.size), values.size), starts))


def join(rows: Array, keys: Array, output_bytes: int) -> Array:
    """One row for each run of equal keys, with the key as its `bin`. The rows are in the order of their inputs."""
    starts = group_starts(keys)
    joined = rows.take(starts)
    joined["bin"] = keys[starts]
    if starts.size == rows.size:
        return joined
    for name in SUMMED:
        joined[name] = np.add.reduceat(rows[name], starts)
    for name in ("abs_max", "rel_max"):
        joined[name] = np.maximum.reduceat(rows[name], starts)
    for name, witness, sign in (("low", "low_at", -1), ("high", "high_at", 1), ("steps_max", "steps_at", 1)):
        chosen = first_largest(sign * rows[name], starts)
        joined[name], joined[witness] = rows[name][chosen], rows[witness][chosen]
    has_members, order = class_counts(rows) > 0, np.arange(rows.size)[:, None]
    classes = np.arange(len(CLASSES))
    joined["first"] = rows["first"][np.minimum.reduceat(np.where(has_members, order, rows.size - 1), starts), classes]
    joined["last"] = rows["last"][np.maximum.reduceat(np.where(has_members, order, 0), starts), classes]
    checksums, lengths = rows["crc"].tolist(), (rows["outcomes"].sum(axis=1) * output_bytes).tolist()
    for index, (start, stop) in enumerate(zip(starts.tolist(), [*starts[1:].tolist(), rows.size], strict=True)):
        checksum = checksums[start]
        for at in range(start + 1, stop):
            checksum = zlib_ng.crc32_combine(checksum, checksums[at], lengths[at])
        joined["crc"][index] = checksum
    return joined


def overlay(rows: Array, output_bytes: int) -> Array:
    """One row for each bin, from rows whose inputs are in no order, as those of a search's blocks are."""
    if not rows.size:
        return rows
    rows = rows[np.argsort(rows["bin"], kind="stable")]
    joined, starts = join(rows, rows["bin"], output_bytes), group_starts(rows["bin"])
    for index, has_members in enumerate((class_counts(rows) > 0).T):
        for end, turned in (("first", np.positive), ("last", np.invert)) if has_members.any() else ():
            operands = rows[end][:, index]
            joined[end][:, index] = operands[np.lexsort((*turned(operands).T[::-1], ~has_members, rows["bin"]))[starts]]
    return joined


def total(rows: Array, output_bytes: int) -> Array:
    """All rows as one."""
    whole: Array = (join(rows, np.zeros(rows.size, np.uint32), output_bytes) if rows.size else np.zeros(1, rows.dtype))[
        0
    ]
    return whole


def worst_of(row: Array) -> tuple[Array, float] | None:
    """The operands and the signed error of a row's worst input."""
    if not row["histogram"].any():
        return None
    side = "low" if -row["low"] > row["high"] else "high"
    return row[f"{side}_at"], float(row[side])
