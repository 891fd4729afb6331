"""Arithmetic, comparisons and choices.

A quotient of 24-bit numbers is on a 25-bit boundary or at least a relative 2^-51 away from it, so float64's correctly
rounded result lies on the right side.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from accuracy._formats import FP32, Rounding
from accuracy._formats.exact import odd_sum
from accuracy._graph.nodes import BOOL, INT, Node
from accuracy._graph.primitive import Estimate, Float64, Primitive, certain
from accuracy._graph.primitives.common import as_columns
from accuracy._support.arrays import Array


def _constant(node: Node) -> Array:
    return np.array([node.detail], {INT: np.int32, BOOL: np.bool_}.get(str(node.kind), np.float64))


def _compiled_constant(node: Node) -> str:
    if node.kind in (INT, BOOL):
        return repr(node.detail)
    return f"np.float32({repr(node.detail).replace('inf', 'np.inf').replace('nan', 'np.nan')})"


def _comparison(name: str, relation: Callable[..., Array], sign: str) -> Primitive:
    return Primitive(
        name=name,
        arity=2,
        float64=relation,
        compiled=f"{{0}} {sign} {{1}}",
        exact=lambda algebra, _, x, y: algebra.compare(relation, x, y),
        derivatives=("0", "0"),
        keeps_order=name in ("lt", "le"),
    )


def _extreme(name: str, is_largest: bool, keeps_nan: bool) -> Primitive:
    """IEEE 754's maximum and minimum, or maximumNumber and minimumNumber. In all four, +0 is above -0."""

    def float64(x: Array, y: Array) -> Array:
        from accuracy._graph.primitives.loops import extreme

        x, y = as_columns(x, y)
        return extreme(x, y, is_largest, keeps_nan)

    x_wins = "x > y" if is_largest else "x < y"
    tied = "where(signbit(x), y, x)" if is_largest else "where(signbit(x), x, y)"
    x_for_nan = "x != x" if keeps_nan else "y != y"
    share = f"where({x_wins} or {x_for_nan}, 1, where(x == y, 0.5, 0))"
    return Primitive(
        name=name,
        arity=2,
        float64=float64,
        compiled=f"extreme({{0}}, {{1}}, {is_largest}, {keeps_nan})",
        mpmath=lambda _, x, y: (max if is_largest else min)(x, y) if x == x and y == y else None,
        exact=f"where({x_wins} or {x_for_nan}, x, where(x == y, {tied}, y))",
        derivatives=(share, f"1 - {share}"),
        shortcut=lambda x, y: certain(float64(x, y)),
    )


def _sum(x: Array, y: Array, sign: float = 1.0) -> Estimate:
    from accuracy._graph.primitives import loops

    x, y = as_columns(x, y)
    return certain(loops.odd_sum(x, y, sign))


def _fmod(mp: Any, x: Any, y: Any) -> Any:
    return mp.sign(x) * mp.fmod(abs(x), abs(y))


ENTRIES = (
    Primitive(
        name="constant",
        arity=0,
        eager=_constant,
        compiled=_compiled_constant,
        exact=lambda algebra, node: algebra.constant(node.detail),
        derivatives=(),
    ),
    Primitive(
        name="add",
        arity=2,
        float64=np.add,
        quality=Float64.ROUNDS_ALIKE,
        compiled="{0} + {1}",
        mpmath=lambda _, x, y: x + y,
        exact=lambda algebra, _, x, y: algebra.add(x, y),
        derivatives=("1", "1"),
        shortcut=_sum,
        keeps_order=True,
    ),
    Primitive(
        name="sub",
        arity=2,
        float64=np.subtract,
        quality=Float64.ROUNDS_ALIKE,
        compiled="{0} - {1}",
        mpmath=lambda _, x, y: x - y,
        exact=lambda algebra, _, x, y: algebra.add(x, algebra.neg(y)),
        derivatives=("1", "-1"),
        shortcut=lambda x, y: _sum(x, y, -1.0),
        keeps_order=True,
    ),
    Primitive(
        name="mul",
        arity=2,
        float64=np.multiply,
        quality=Float64.ROUNDS_ALIKE,
        compiled="{0} * {1}",
        is_steady=True,
        mpmath=lambda _, x, y: x * y,
        exact=lambda algebra, _, x, y: algebra.mul(x, y),
        derivatives=("y", "x"),
        shortcut=lambda x, y: certain(x * y),
        keeps_order=True,
    ),
    Primitive(
        name="div",
        arity=2,
        float64=np.divide,
        quality=Float64.ROUNDS_ALIKE,
        compiled="{0} / {1}",
        mpmath=lambda _, x, y: x / y,
        exact=lambda algebra, _, x, y: algebra.div(x, y),
        derivatives=("1/y", "-(x/y)/y"),
        shortcut=lambda x, y: certain(x / y),
        keeps_order=True,
    ),
    Primitive(
        name="fma",
        arity=3,
        float64=lambda x, y, z: odd_sum(x * y, z),
        quality=Float64.ROUNDS_ALIKE,
        compiled=lambda node: ("fma" if node.kind == FP32 else "odd_fma") + "({0}, {1}, {2})",
        mpmath=lambda _, x, y, z: x * y + z,
        exact="x*y + z",
        derivatives=("y", "x", "1"),
        shortcut=lambda x, y, z: _sum(x * y, z),
        keeps_order=True,
    ),
    Primitive(
        name="neg",
        float64=np.negative,
        compiled="-{0}",
        mpmath=lambda _, x: -x,
        exact=lambda algebra, _, x: algebra.neg(x),
        derivatives=("-1",),
        keeps_order=True,
    ),
    Primitive(
        name="abs",
        float64=np.abs,
        compiled="abs({0})",
        mpmath=lambda _, x: abs(x),
        exact=lambda algebra, _, x: algebra.abs(x),
        derivatives=("where(x == 0, 0, copysign(1, x))",),
        keeps_order=True,
    ),
    Primitive(
        name="signbit",
        float64=lambda x: np.signbit(x) & ~np.isnan(x),
        exact=lambda algebra, _, x: algebra.signbit(x),
        derivatives=("0",),
    ),
    Primitive(
        name="copysign",
        arity=2,
        float64=np.copysign,
        mpmath=lambda mp, x, y: abs(x) * mp.sign(y) if y else None,
        exact="where(signbit(y), -abs(x), abs(x))",
        derivatives=("where(signbit(x) == signbit(y), 1, -1)", "0"),
    ),
    Primitive(
        name="integer",
        eager=lambda node, x: node.detail.to_integer(x),
        compiled=lambda node: f"to_integer({{0}}, {list(Rounding).index(node.detail)})",
        exact=lambda algebra, node, x: algebra.to_integer(node.detail, x),
        derivatives=("0",),
        keeps_order=True,
    ),
    Primitive(
        name="fmod",
        arity=2,
        float64=np.fmod,
        mpmath=_fmod,
        exact=lambda algebra, _, x, y: algebra.fmod(x, y),
        derivatives=("1", "(fmod(x, y) - x)/y"),
        shortcut=lambda x, y: certain(np.fmod(x, y)),
    ),
    _extreme("max", is_largest=True, keeps_nan=False),
    _extreme("min", is_largest=False, keeps_nan=False),
    _extreme("maximum", is_largest=True, keeps_nan=True),
    _extreme("minimum", is_largest=False, keeps_nan=True),
    _comparison("lt", np.less, "<"),
    _comparison("le", np.less_equal, "<="),
    _comparison("eq", np.equal, "=="),
    _comparison("ne", np.not_equal, "!="),
    Primitive(
        name="select",
        arity=3,
        float64=np.where,
        compiled="{1} if {0} else {2}",
        exact=lambda algebra, _, condition, x, y: algebra.select(condition, x, y),
    ),
)
