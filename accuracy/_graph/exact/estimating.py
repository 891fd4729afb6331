"""A formula's value for arrays of operands of at most 24 bits. Each enclosure takes what the one before leaves."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from accuracy._formats import Format
from accuracy._formats.exact import HUGE, TINY
from accuracy._graph.building import is_number
from accuracy._graph.nodes import Node
from accuracy._graph.primitive import Estimate, certain
from accuracy._graph.primitives import PRIMITIVES
from accuracy._support.arrays import Array
from accuracy._support.multiprecision import arb_precision

_GOOD = 2.0**-40  # In fp32 this relative bound is 2^-16 ULP, so few inputs lie within it of a tie.
_WORTH_ANOTHER_TRY = 16  # Fewer inputs cost less in the arbiter.
_FEW = 2
_MOST_REBALANCINGS = 6
_SAMPLE_BITS = 512  # These resolve exp(x*x) for the largest fp32 x.


def is_unsigned_zero(values: Array, bounds: Array) -> Array:
    """Where the result certainly underflows but its sign cannot be shown, so that both zeros are correct."""
    return np.asarray((values == 0) & (bounds == TINY))


def is_one_primitive(result: Node) -> bool:
    """Not x - x or x/x: they have limits, which a primitive's shortcut does not know."""
    are_distinct = len(set(result.args)) == len(result.args) > 0
    return (are_distinct or result.op == "mul") and all(map(_is_short, result.args))


def estimate(result: Node, columns: Sequence[Array]) -> Estimate:
    """Quick, and mostly good to a relative 2^-40. Where nothing is known the bound is infinite."""
    with np.errstate(all="ignore"):
        result = common_branch(result, columns)
        shortcut = _shortcut_of(result)
        return (shortcut and shortcut(*columns)) or _by_bounds(result, columns, is_quick=True)


def estimate_plainly(result: Node, columns: Sequence[Array]) -> Estimate:
    """The same without any hand-written shortcut."""
    with np.errstate(all="ignore"):
        return _by_bounds(result, columns, is_quick=False)


def common_branch(result: Node, columns: Sequence[Array]) -> Node:
    """The part of a formula that all these inputs take, as far as comparing operands with constants shows it."""
    while result.op == "select" and columns[0].size and _is_plain_comparison(condition := result.args[0]):
        sides = [columns[arg.detail] if arg.op == "input" else float(arg.detail) for arg in condition.args]
        holding = np.count_nonzero(PRIMITIVES[condition.op].float64(*sides))  # type: ignore[misc]
        if 0 < holding < columns[0].size:
            break
        result = result.args[1 if holding else 2]
    return result


def _is_plain_comparison(node: Node) -> bool:
    return node.op in ("lt", "le") and all(arg.op == "input" or _is_double(arg) for arg in node.args)


def _is_double(node: Node) -> bool:
    return node.op == "constant" and abs(node.detail) < HUGE and node.detail == float(node.detail)


@lru_cache(maxsize=1000)
def _shortcut_of(result: Node) -> Callable[..., Estimate | None] | None:
    """A function of all the operands."""
    if is_one_primitive(result) and (shortcut := PRIMITIVES[result.op].shortcut):
        return lambda *columns: shortcut(
            *(np.ones(columns[0].size) if arg.op == "constant" else columns[arg.detail] for arg in result.args)
        )
    if result.op == "mul":
        from accuracy._graph.exact.multiples import multiples, parts_of_factor

        if factor := parts_of_factor(result):
            operand = next(arg.detail for arg in result.args if arg.op == "input")
            return lambda *columns: certain(multiples(columns[operand], factor))
    return None


def _by_bounds(result: Node, columns: Sequence[Array], is_quick: bool) -> Estimate:
    from accuracy._graph.exact.bounded import Bounded, BoundedAlgebra, QuickAlgebra  # They load Numba.
    from accuracy._graph.exact.bounded_arithmetic import count_poor

    algebra = QuickAlgebra() if is_quick else BoundedAlgebra()
    found = algebra.evaluate(result, [Bounded(_shortened(column)) for column in columns])
    values = _as_column(found.values, columns)
    if found.bounds is None:
        return certain(values)
    bounds = _as_column(found.bounds, columns)
    if count_poor(values, bounds, _GOOD) and (rows := np.flatnonzero(_is_poor(values, bounds))).size:
        values[rows], bounds[rows] = _with_care(result, [column[rows] for column in columns], _is_poor)
    return values, bounds


def settle_all(result: Node, columns: Sequence[Array], format: Format) -> Estimate:
    """Slow, and with a bound of 0 unless even the highest precision leaves the value open."""
    from accuracy._graph.exact.arbiter import PRECISIONS, settle

    if 0 < columns[0].size <= _FEW and is_one_primitive(result):  # Split numbers take a millisecond, however few.
        rows = zip(*(column.tolist() for column in columns), strict=True)
        found = [settle(result, row, format, PRECISIONS[:1]) for row in rows]
        if all(TINY < abs(exact.value) < HUGE and not exact.bound for exact in found):
            return certain(np.array([exact.value for exact in found]))
    with np.errstate(all="ignore"):
        values, bounds = _with_care(result, columns, is_open)
    for row in np.flatnonzero(is_open(values, bounds)).tolist():
        exact = settle(result, [float(column[row]) for column in columns], format)
        values[row], bounds[row] = exact.value, exact.bound
    return values, bounds


def correctly_rounded(result: Node, columns: Sequence[Array], format: Format) -> Array:
    values, bounds = estimate(result, columns)
    is_hard = np.isfinite(values) & (bounds > 0) & (format.encode(values - bounds) != format.encode(values + bounds))
    if (rows := np.flatnonzero(is_hard)).size:
        distinct, back = np.unique(np.column_stack(columns)[rows].view(np.int64), axis=0, return_inverse=True)
        values[rows] = settle_all(result, list(distinct.view(np.float64).T), format)[0][back.ravel()]
    return format.round(values)


def _is_short(node: Node) -> bool:
    return node.op == "input" or is_number(node, 1)


def _is_poor(values: Array, bounds: Array) -> Array:
    return np.asarray(~((bounds < np.abs(values) * _GOOD) | (bounds == 0) | is_unsigned_zero(values, bounds)))


def is_open(values: Array, bounds: Array) -> Array:
    return np.asarray((bounds != 0) & ~is_unsigned_zero(values, bounds))


def _shortened(column: Array) -> Array:
    """One value for a column of equal ones, as the first operand is in a sweep of pairs. It is then used only once."""
    bits = column.view(np.int64)
    return column[:1] if bits.size > 1 and bits[0] == bits[-1] and (bits == bits[0]).all() else column


def _as_column(array: Array, columns: Sequence[Array]) -> Array:
    """With an entry for each input, and free to be changed."""
    is_fresh = array.flags.owndata and array.shape == columns[0].shape and all(array is not each for each in columns)
    return array if is_fresh else np.array(np.broadcast_to(array, columns[0].shape))


def rebalanced_at(result: Node, operands: Sequence[float]) -> Node:
    from accuracy._graph.exact.balls import from_number
    from accuracy._graph.exact.rebalancing import rebalanced

    with arb_precision(_SAMPLE_BITS):
        return rebalanced(result, [from_number(float(operand)) for operand in operands])


def by_splitting(result: Node, columns: Sequence[Array]) -> Estimate:
    from accuracy._graph.exact.split import SplitAlgebra, exactly

    algebra = SplitAlgebra(columns[0].size)
    return algebra.estimate(algebra.evaluate(result, [exactly(_shortened(column)) for column in columns]))


def _with_symbolic_operand(result: Node, x: Array) -> Estimate:
    """Then a + b*x is exact and not only one float64, as exp(x) - 1 - x needs."""
    from accuracy._graph.exact.split import SplitAlgebra

    algebra = SplitAlgebra(x.size, np.column_stack([x, x]))
    return algebra.estimate(algebra.without_slope(algebra.evaluate(result, [algebra.stretch_operand()])))


def _with_care(result: Node, columns: Sequence[Array], is_wanting: Callable[[Array, Array], Array]) -> Estimate:
    """Split numbers, and then the same on the formula as rebalanced for one of the inputs that are left."""
    values, bounds = by_splitting(result, columns)
    untried = np.logical_and.reduce([np.isfinite(column) for column in columns])

    def improve(rows: Array, better: Array, tighter: Array) -> None:
        gains = (tighter < bounds[rows]) & np.isfinite(better) & (better != 0)
        values[rows[gains]], bounds[rows[gains]] = better[gains], tighter[gains]

    rows = np.flatnonzero(untried & is_wanting(values, bounds) & (columns[0] != 0))
    if len(columns) == 1 and rows.size >= _WORTH_ANOTHER_TRY:
        improve(rows, *_with_symbolic_operand(result, columns[0][rows]))
    for _ in range(_MOST_REBALANCINGS):
        if (rows := np.flatnonzero(untried & is_wanting(values, bounds))).size < _WORTH_ANOTHER_TRY:
            break
        sample = rows[np.max([np.abs(column[rows]) for column in columns], axis=0).argmax()]
        if (rewritten := rebalanced_at(result, [column[sample] for column in columns])) is not result:
            improve(rows, *by_splitting(rewritten, [column[rows] for column in columns]))
        if is_wanting(values, bounds)[sample]:  # Inputs with the same signs would fare no better.
            untried &= np.logical_or.reduce([np.signbit(column) != np.signbit(column[sample]) for column in columns])
    return values, bounds
