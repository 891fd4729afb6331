"""The fast path for every pair of two narrow operands, where the reference is one operation such as `add`.

In a row only the second operand changes. It is `plain`, with each group's estimate made on the spot, so that nothing
leaves the cache.
"""

from typing import Any

import numpy as np

from accuracy._formats import Encoding
from accuracy._formats.compiled_rounding import Rounder
from accuracy._graph.primitives import power_rows
from accuracy._graph.primitives.loops import one_odd_sum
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
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, use_widest_vectors

_OPERATIONS = ("add", "sub", "mul", "div", "pow", "max", "maximum", "min", "minimum")
_ADD, _SUB, _MUL, _DIV, _POW, _MAX, _MAXIMUM, _MIN, _MINIMUM = range(len(_OPERATIONS))
_SHORTEST_ROW, _LONGEST_ROW = 1 << 13, 1 << 16
"""Each row costs a call from Python, and the values of its second operand are kept."""
_GROUP = 1024
"""This is one binade of fp16. So no group holds both numbers and NaNs, which would keep it from the quickest loops."""

Terms = tuple[int, float, tuple[float, float], Array]
"""The operation, the first operand, its logarithm if that is needed, and the second operands."""


class Rows:
    @classmethod
    def of(cls, inputs: Inputs, block: Stretch, reference: Reference) -> "Rows | None":
        if type(reference) is not Formula or reference.result.op not in _OPERATIONS:
            return None
        is_plain = [(arg.op, arg.detail) for arg in reference.result.args] == [("input", 0), ("input", 1)]
        if not (is_plain and isinstance(inputs, Product) and inputs.arity == 2):
            return None
        is_fit = _SHORTEST_ROW <= inputs.spans[1].size <= _LONGEST_ROW
        return cls(inputs, block, _OPERATIONS.index(reference.result.op)) if is_fit else None

    def __init__(self, inputs: Product, block: Stretch, operation: int) -> None:
        self.operation, self.y = operation, values_of(inputs.last_values, inputs.formats[1])
        self.first_row = block[0] // self.y.size
        starts = np.arange(self.first_row * self.y.size, block[1], self.y.size)
        self.x: list[float] = values_of(inputs.at(starts)[0], inputs.formats[0]).tolist()

    def cut(self, start: int, stop: int) -> list[Stretch]:
        """The part of each row among these positions."""
        size = self.y.size
        return [(max(at, start), min(at + size, stop)) for at in range(start - start % size, stop, size)]

    def terms(self, start: int) -> Terms | None:
        """What `score_row` takes from this position on. A power of a special base is left to the reference."""
        row, place = divmod(start, self.y.size)
        x, logarithm = self.x[row - self.first_row], (0.0, 0.0)
        if self.operation == _POW:
            if not 0 < abs(x) < np.inf or abs(x) == 1:
                return None
            logarithm = power_rows.logarithm(abs(x))
        return self.operation, x, logarithm, self.y[place:]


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
    else:
        is_largest, keeps_nan = operation <= _MAXIMUM, operation in (_MAXIMUM, _MINIMUM)
        for i in range(y.size):
            values[i] = extreme(x, y[i], is_largest, keeps_nan)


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
    room: Group,
    desk: Desk,
    left: Array,
) -> int:
    (operation, x, logarithm, second), count = terms, 0
    for begin in range(0, outputs.size, _GROUP):
        size = min(_GROUP, outputs.size - begin)
        y, values, bounds = second[begin : begin + size], room.values[:size], room.bounds[:size]
        if operation == _POW:
            power_rows.fill_powers(x, y, logarithm, ORDINARY_BINADES, NEAR_ONE, values, bounds)
        else:
            _fill(operation, x, y, values)
        group = Group(outputs[begin : begin + size], values, bounds, room.is_flushable[:size])
        count = score_group(row, worst, worst_at, start + begin, group, encoding, rounder, ceiling, desk, left, count)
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
    """Counts the correct outputs that it can, of a part of one row. Returns the stretches that are left."""
    row, left = row_of(rows, borders, start), room_for_left(outputs.size, outputs.size // _GROUP + 1)
    room, desk = Group(outputs, np.empty(_GROUP), np.zeros(_GROUP), np.zeros(_GROUP, np.bool_)), new_desk(_GROUP)
    count = _score_groups(row, worst, worst_at, start, outputs, terms, encoding, rounder, ceiling, room, desk, left)
    return left[:count]
