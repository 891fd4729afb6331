"""What measuring a block yields: a few small tables. Tables merge by being put in block order."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from accuracy._formats import Format
from accuracy._options import RULES
from accuracy._scoring.setup import Formats
from accuracy._support.arrays import Array, stacked

OUTCOMES = ("correct", "misrounded", "wrong_zero_sign", "wrong_nan", "wrong_inf", "no_result", "excused", "undecided")
CORRECT, MISROUNDED, WRONG_ZERO_SIGN, WRONG_NAN, WRONG_INF, NO_RESULT, EXCUSED, UNDECIDED = range(8)
FAULTS = ("no_result", "wrong_nan", "wrong_inf", "wrong_zero_sign", "undecided")
"""The outcomes that no figure in ULP shows, worst first."""
OVER_1_ULP = 8
CLASSES = (*OUTCOMES, "over_1_ulp")
"""The sets of inputs whose first and last member each bin records. For speed, `correct` has none."""

FLUSH_INPUTS, FLUSH_OUTPUTS, SATURATE, ZERO_SIGN = (
    1 << RULES.index(rule) for rule in ("flush-inputs", "flush-outputs", "saturate", "zero-sign")
)

TOLERANCE = 1e-6
"""Errors in ULP are good to this, or to this share of an error above 1."""
HALF_ULP = 0.5
"""The largest error of an output that is rounded to nearest."""
RESOLUTION = 2.0**-45
"""An estimate that stands for "just beside v" may be off by a relative 2^-46. An error must be twice as large."""
NEGLIGIBLE = 2.0**-300
"""This lies far below every format's values, and far above TINY, which stands for a result that underflows."""
MOST_STEPS_SUMMED = 1 << 32
"""An input adds at most so much to a sum of steps, which would otherwise overflow in fp64."""
HISTOGRAM_EDGES = (0.25, HALF_ULP, 1 + TOLERANCE, 2.0, 4.0, 16.0, 256.0, 65536.0)
"""These are the buckets' upper ends, inclusive. One more bucket holds the rest."""
FIRST_BUCKET_OVER_1 = 3
WORST_COUNT = 20

LIMIT, LAYOUT = "limit:", "layout:"
"""These start the mark of the inputs that break a budget's limit, and of those whose output changes with a layout."""
ADDED = "added:"
"""This and an edition mark every input that the edition added."""
CHECKSUM = "checksum:"
"""This and an edition mark a binade's part of a block. `other_y` is the checksum of that edition's outputs."""

BIAS_SUMS = ("signed_sum", "outward_sum")
"""The errors added with their signs, and with the sign turned where the result is negative. NaN means unknown."""
SUMMED = ("outcomes", "fits", "excused", "histogram", "ulp_sum", *BIAS_SUMS, "steps_sum", "arbitrated")
WITNESSES = ("low_at", "high_at", "steps_at", "first", "last")


def _bin_dtype(label: str, kind: str, shape: tuple[int, ...]) -> np.dtype[Any]:
    fields = [
        ("block", "u4"),
        ("bin", label),  # It is the first operand's pattern without the lowest few bits.
        ("crc", "u4"),
        ("outcomes", "i8", (len(OUTCOMES),)),
        ("fits", "i8", (len(RULES),)),  # Each rule explains so many failures, declared or not.
        ("excused", "i8", (len(RULES),)),
        ("histogram", "i8", (len(HISTOGRAM_EDGES) + 1,)),
        *[(name, "i8") for name in ("steps_sum", "steps_max", "arbitrated")],
        *[(name, "f8") for name in ("ulp_sum", *BIAS_SUMS, "abs_max", "rel_max", "low", "high")],
        *[(name, kind, shape) for name in ("low_at", "high_at", "steps_at")],
        *[(name, kind, (len(CLASSES), *shape)) for name in ("first", "last")],
    ]
    return np.dtype(fields, align=True)


TALLY = _bin_dtype("u8", "i8", ())
"""A bin while it is being counted, with witnesses as positions in the input set."""
LIMIT_TALLY = np.dtype(
    [
        *[("limit", "i8"), ("start", "i8"), ("stop", "i8"), ("is_strict", "?")],
        *[(name, "f8") for name in ("max_ulp", "max_abs", "atol", "rtol")],
        *[("broken", "i8"), ("worst", "f8"), ("worst_at", "i8")],
    ],
    align=True,
)
"""A limit of a budget over one stretch of positions, while the fast paths count the inputs that break it."""
NO_LIMITS = np.zeros(0, LIMIT_TALLY)

Tables = dict[str, Array]


def pattern_type(*formats: Format) -> str:
    """The type in which the scorer and its tables hold the patterns of these formats."""
    return "u8" if any(format.width > 32 for format in formats) else "u4"


@cache
def dtypes_for(formats: Formats) -> dict[str, np.dtype[Any]]:
    """The type of each table of a sweep."""
    pattern, output, shape = pattern_type(*formats.operands), pattern_type(formats.out), (len(formats.operands),)
    block, operands = ("block", "u4"), ("operands", pattern, shape)
    case = [block, operands, ("y", output), ("outcome", "u1"), ("exact", "f8"), ("error", "f8")]
    return {
        "blocks": np.dtype([block, ("whole", "?")]),
        "bins": _bin_dtype(pattern, pattern, shape),
        "worst": np.dtype([block, operands, ("y", output), ("error", "f8")]),
        "kept": np.dtype(case),
        # A mark names a set of inputs, and its rows are examples. Their counts add up to the size of the set.
        "marks": np.dtype([*case, ("mark", "S32"), ("count", "i8"), ("other_y", output)]),
        # A block's first and last input show whether outputs are monotonic across its borders.
        "edges": np.dtype([*case, ("bound", "f8")]),
        # Against a golden, these give the place in the tensor of each kept output, or of each case that is named.
        "elements": np.dtype([block, operands, ("y", output), ("index", "u8")]),
        "guilty": np.dtype([block, operands, ("cause", "U300")]),
        # The failures of two operands are counted by the leading byte of each.
        "heat": np.dtype([block, ("cell", "u2"), ("wrong", "i8")]),
        # A row is a group of failures, with one example. `failures.py` tells what the groups are. `least` and `most`
        # bound the magnitude of each operand, and then that of the largest operand.
        "failures": np.dtype(
            [
                *[block, operands, ("y", output), ("error", "f8")],
                *[("standing", "u1"), ("symptom", "u1"), ("zone", "u1"), ("is_negative", "?")],
                *[("count", "i8"), ("traits", "i8"), *[(name, "f8", (shape[0] + 1,)) for name in ("least", "most")]],
            ]
        ),
    }


def empty_tables(formats: Formats) -> Tables:
    return {name: np.zeros(0, dtype) for name, dtype in dtypes_for(formats).items()}


def merge(parts: Sequence[Tables]) -> Tables:
    """The first part has every table. The result is the same whatever the order of the others."""
    merged = {}
    for name, first in parts[0].items():
        filled = [part[name] for part in parts if name in part and part[name].size] or [first]
        rows = filled[0] if len(filled) == 1 else stacked([first[:0], *filled])
        in_order = (rows["block"][1:] >= rows["block"][:-1]).all()
        merged[name] = rows if in_order else rows.take(np.argsort(rows["block"], kind="stable"))
    return merged


def only_blocks(tables: Tables, blocks: Iterable[int]) -> Tables:
    chosen = list(blocks)
    return {name: rows[np.isin(rows["block"], chosen)] for name, rows in tables.items()}


def pack_grade(grade: float) -> int:
    """A limit's mark keeps the upper half of this float64 in `other_y`. Such halves sort as the grades do."""
    return int(np.float64(grade).view(np.uint64)) >> 32


def unpack_grade(packed: int) -> float:
    return float(np.uint64(packed << 32).view(np.float64))


def as_operands(columns: Iterable[Array]) -> Array:
    """Columns of patterns as an array whose last axis runs over the operands."""
    return np.stack(list(columns), axis=-1)


def as_columns(operands: Array, formats: Sequence[Format]) -> list[Array]:
    """The inverse of `as_operands`, with each column in the type of its format."""
    return [operands[..., index].astype(format.bits_dtype) for index, format in enumerate(formats)]


def as_values(operands: Array, formats: Sequence[Format]) -> list[Array]:
    """A column of float64 values for each operand."""
    return [format.decode(operands[..., index]) for index, format in enumerate(formats)]


def as_keys(operands: Array) -> Array:
    """One value for each row of operands. The values sort as the rows do, because their bytes are big-endian."""
    big_endian = operands.astype(operands.dtype.newbyteorder(">"), order="C")
    return big_endian.view(f"S{operands.itemsize * operands.shape[1]}").ravel()
