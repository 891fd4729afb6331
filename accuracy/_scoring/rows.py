"""The fast path for every pair of two narrow operands, where the reference is one operation such as `add`.

In a row only the second operand changes. It is `plain`, with each group's estimate made on the spot, so that nothing
leaves the cache.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled_rounding import Rounder
from accuracy._formats.patterns import leading_byte
from accuracy._graph.primitives import power_rows
from accuracy._graph.primitives.loops import one_odd_sum
from accuracy._graph.primitives.power_rows import fill_even_powers, fill_powers
from accuracy._graph.primitives.powers import NEAR_ONE, ORDINARY_BINADES
from accuracy._graph.rounded.scalars import extreme
from accuracy._inputs.sets import Inputs, Product, Stretch
from accuracy._references.formulas import Formula
from accuracy._references.reference import Reference
from accuracy._scoring.classify import values_of
from accuracy._scoring.counting import row_of
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Desk, Group, new_desk
from accuracy._scoring.plain import room_for_left, score_group
from accuracy._scoring.tables import MISROUNDED
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, use_widest_vectors

_OPERATIONS = ("add", "sub", "mul", "div", "pow", "max", "maximum", "min", "minimum")
_ADD, _SUB, _MUL, _DIV, _POW, _MAX, _MAXIMUM, _MIN, _MINIMUM = range(len(_OPERATIONS))
_SHORTEST_ROW, _LONGEST_ROW = 1 << 13, 1 << 16
"""Each row costs a call from Python, and the values of its second operand are kept."""
_GROUP = 1024
"""This is one binade of fp16. So no group holds both numbers and NaNs, which would keep it from the quickest loops."""


class Terms(NamedTuple):
    """What there is to know about one row, from some place in it on."""

    operation: int
    x: float
    logarithm: tuple[float, float]
    """That of x, for a power."""
    y: Array
    is_flushable: Array
    leading_bytes: Array
    """Those of y."""
    cells: Array
    """The number of wrong outputs so far, for the leading byte of x and each of y."""


@lru_cache(maxsize=1)
def _seconds_of(inputs: Product) -> tuple[Array, Array, Array]:
    """The values and their leading bytes. Then whether each pair has a subnormal, in a row without one and with one."""
    format, bits = inputs.formats[1], inputs.last_values
    is_flushable = np.stack([format.is_subnormal(bits), np.ones(bits.size, np.bool_)])
    return values_of(bits, format), leading_byte(format, bits).astype(np.uint8), is_flushable


class Rows:
    @classmethod
    def of(cls, inputs: Inputs, block: Stretch, reference: Reference, cells: Array) -> "Rows | None":
        if type(reference) is not Formula or reference.result.op not in _OPERATIONS:
            return None
        is_plain = [(arg.op, arg.detail) for arg in reference.result.args] == [("input", 0), ("input", 1)]
        if not (is_plain and isinstance(inputs, Product) and inputs.arity == 2):
            return None
        is_fit = _SHORTEST_ROW <= inputs.spans[1].size <= _LONGEST_ROW
        return cls(inputs, block, _OPERATIONS.index(reference.result.op), cells) if is_fit else None

    def __init__(self, inputs: Product, block: Stretch, operation: int, cells: Array) -> None:
        self.operation, self.cells = operation, cells
        self.y, self.leading_bytes, self.is_flushable = _seconds_of(inputs)
        self.first_row = block[0] // self.y.size
        format, bits = inputs.formats[0], inputs.at(np.arange(self.first_row * self.y.size, block[1], self.y.size))[0]
        columns = values_of(bits, format), leading_byte(format, bits), format.is_subnormal(bits)
        self.firsts: list[tuple[float, int, bool]] = list(zip(*(each.tolist() for each in columns), strict=True))

    def cut(self, start: int, stop: int) -> list[Stretch]:
        """The part of each row among these positions."""
        size = self.y.size
        return [(max(at, start), min(at + size, stop)) for at in range(start - start % size, stop, size)]

    def terms(self, start: int) -> Terms | None:
        """What `score_row` takes from this position on. A power of a special base is left to the reference."""
        row, place = divmod(start, self.y.size)
        (x, byte, is_subnormal), logarithm = self.firsts[row - self.first_row], (0.0, 0.0)
        if self.operation == _POW and not math.isnan(x):
            if abs(x) in (0, 1, math.inf):
                return None
            logarithm = power_rows.logarithm(abs(x))
        seconds = self.y[place:], self.is_flushable[int(is_subnormal), place:], self.leading_bytes[place:]
        return Terms(self.operation, x, logarithm, *seconds, self.cells[byte])


@borrowing
def _fill(operation: int, x: float, y: Array, values: Array) -> None:
    """For the operations whose estimate needs no bound."""
    use_widest_vectors()
    if operation <= _SUB:
        sign = 1.0 if operation == _ADD else -1.0
        for i in range(y.size):
            values[i] = one_odd_sum(x, sign * y[i])
    elif operation == _MUL:
        for i in range(y.size):
            values[i] = x * y[i]
    elif operation == _DIV:
        for i in range(y.size):
            values[i] = x / y[i]
    elif operation == _POW:  # The base is NaN.
        for i in range(y.size):
            values[i] = x if y[i] else 1.0
    else:
        is_largest, keeps_nan = operation <= _MAXIMUM, operation in (_MAXIMUM, _MINIMUM)
        for i in range(y.size):
            values[i] = extreme(x, y[i], is_largest, keeps_nan)


@borrowing
def _add_to_cells(steps: Array, leading_bytes: Array, cells: Array) -> None:
    use_widest_vectors()
    for byte in range(leading_bytes[0], leading_bytes[-1] + 1):
        count = np.int32(0)
        for i in range(leading_bytes.size):
            count = np.int32(count + ((steps[i] != 0) & (leading_bytes[i] == byte)))
        cells[byte] += count


@borrowing
def _score_groups(
    row: Any,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    terms: Terms,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
    room: Array,
    desk: Desk,
    left: Array,
) -> int:
    count = 0
    for begin in range(0, outputs.size, _GROUP):
        size = min(_GROUP, outputs.size - begin)
        part, values, bounds = slice(begin, begin + size), room[:size], room[_GROUP : _GROUP + size]
        if terms.operation == _POW and terms.x == terms.x:
            x, y, logarithm = terms.x, terms.y[part], terms.logarithm
            if not fill_even_powers(x, y, logarithm, ORDINARY_BINADES, NEAR_ONE, values, bounds):
                fill_powers(x, y, logarithm, ORDINARY_BINADES, NEAR_ONE, values, bounds)
        else:
            _fill(terms.operation, terms.x, terms.y[part], values)
        group, misrounded = Group(outputs[part], values, bounds, terms.is_flushable[part]), row.outcomes[MISROUNDED]
        count = score_group(row, worst, worst_at, start + begin, group, encoding, rounder, ceiling, desk, left, count)
        if row.outcomes[MISROUNDED] > misrounded:
            _add_to_cells(desk.steps, terms.leading_bytes[part], terms.cells)
    return count


@compiled
def score_row(
    rows: Array,
    borders: Array,
    worst: Array,
    worst_at: Array,
    start: int,
    outputs: Array,
    terms: Terms,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of a part of one row. Returns the stretches that are left."""
    row, left = row_of(rows, borders, start), room_for_left(outputs.size, outputs.size // _GROUP + 1)
    room, desk = np.zeros(2 * _GROUP), new_desk(_GROUP, True)
    count = _score_groups(row, worst, worst_at, start, outputs, terms, encoding, rounder, ceiling, room, desk, left)
    return left[:count]
