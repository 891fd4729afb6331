"""A run's errors as few enough points to draw, chosen so that no spike vanishes."""

import bisect

import numpy as np

from accuracy._results.bins import first_largest, group_starts
from accuracy._results.record import Record
from accuracy._support.arrays import Array


def error_points(record: Record, most: int) -> tuple[Array, Array]:
    """First operands, as bits, and signed errors: the lowest and the highest of each stretch of inputs."""
    if record.setup.keeps_outputs:
        rows = record.tables["kept"].compress(~np.isnan(record.tables["kept"]["error"]))
        x, errors = rows["operands"][:, 0], rows["error"]
    else:
        rows = record.bins[record.bins["histogram"].any(axis=1)]
        x = np.column_stack([rows["low_at"][:, 0], rows["high_at"][:, 0]]).ravel()
        errors = np.column_stack([rows["low"], rows["high"]]).ravel()
    chosen = outline(x, errors, most)
    return x[chosen], errors[chosen]


def outline(x: Array, errors: Array, most: int) -> Array:
    """The places of at most so many points: the lowest and highest error of each stretch of the sorted patterns."""
    if x.size <= most:
        return np.arange(x.size)
    # Two neighbours fall into different stretches if they differ in a bit above the lowest few.
    differences = x[1:] ^ x[:-1]
    shifts = range(8 * x.itemsize)

    def fits(shift: int) -> bool:
        return 2 + 2 * int(np.count_nonzero(differences >> shift)) <= most

    shift = bisect.bisect_left(shifts, True, key=fits)
    if shift == len(shifts):
        return np.array([np.abs(errors).argmax()])[:most]
    starts = group_starts(x >> shift)
    return np.union1d(first_largest(errors, starts), first_largest(-errors, starts))


def rounded(errors: Array) -> list[float]:
    return [float(f"{error:.4g}") if abs(error) >= 1 else round(error, 3) + 0.0 for error in errors.tolist()]
