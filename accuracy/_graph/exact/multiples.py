"""An operand times a fraction, rounded to odd. With 0.1 or 0.3333333333333333 it is often on a tie, or all but so."""

from fractions import Fraction

import numpy as np

from accuracy._graph.nodes import Node
from accuracy._graph.primitives.loops import rounded_to_odd
from accuracy._support.arrays import Array, for_loops
from accuracy._support.jit import borrowing, fma, use_widest_vectors

_MOST_BITS = 70
_NOISE = 2.0**-100
"""Two float64 carry the product to a relative 2^-104. By a fraction of 70 bits above and below, it is either a number
of 25 bits or a relative 2^-96 away from each. So a rest below this share is none, or decides no rounding."""


def parts_of_factor(result: Node) -> tuple[float, float] | None:
    """The two float64 of the factor, if the formula is a short fraction times an operand."""
    if result.op != "mul" or {arg.op for arg in result.args} != {"constant", "input"}:
        return None
    factor = next(arg.detail for arg in result.args if arg.op == "constant")
    if not isinstance(factor, Fraction) or max(abs(factor.numerator), factor.denominator).bit_length() > _MOST_BITS:
        return None
    return float(factor), float(factor - Fraction(float(factor)))


def multiples(x: Array, factor: tuple[float, float]) -> Array:
    """For operands of at most 24 bits."""
    values = np.empty(x.size)
    fill_multiples(for_loops(x), factor, values)
    return values


@borrowing
def fill_multiples(x: Array, factor: tuple[float, float], values: Array) -> None:
    use_widest_vectors()
    high, low = factor
    for i in range(x.size):
        product = x[i] * high
        rest = fma(x[i], low, fma(x[i], high, -product))
        value = product + rest
        lost = rest - (value - product)
        is_ordinary = 0 < abs(product) < np.inf
        values[i] = rounded_to_odd(value, lost if abs(lost) > abs(value) * _NOISE else 0.0) if is_ordinary else product
