"""The last word on one input: balls at rising precision, until they exclude every rounding boundary."""

import math
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from accuracy._formats import Format
from accuracy._formats.exact import HUGE, TINY, from_fraction, odd_double
from accuracy._graph.exact.algebra import NotShownError
from accuracy._graph.exact.balls import BallAlgebra, Value, from_number
from accuracy._graph.exact.result import BOUNDARY_BITS, Exact, undecided
from accuracy._graph.nodes import Node
from accuracy._support.multiprecision import arb_precision, context

PRECISIONS = (128, 512, 2048, 16384)
_ENOUGH_FOR_FIGURES = 2048  # Beyond this, the precision rises only while the rounding itself is open.
_GOOD_BITS = 80  # These carry the digits that reports show.
_ULP = 2.0**-52
_BALLS = BallAlgebra()


def settle(result: Node, operands: Sequence[float], format: Format, precisions: Sequence[int] = PRECISIONS) -> Exact:
    """`format` is the one to which the result will be rounded."""
    found = undecided()
    for bits in precisions:
        with arb_precision(bits):
            try:
                found = as_exact(_BALLS.evaluate(result, [from_number(operand) for operand in operands]))
            except NotShownError:
                continue
        if not found.bound or (bits >= _ENOUGH_FOR_FIGURES and _rounds_one_way(found, format)):
            break
    return found


def _rounds_one_way(exact: Exact, format: Format) -> bool:
    return not exact.value or format.encode(exact.value - exact.bound) == format.encode(exact.value + exact.bound)


def as_exact(number: Value) -> Exact:
    mp = context()
    if isinstance(number, float):
        return Exact(number, 0.0, mp.mpf(number))
    ball = number.ball
    mantissa, exponent = map(int, ball.mid().man_exp())
    with mp.workprec(max(mantissa.bit_length(), 1)):
        precise = mp.mpf((mantissa, exponent))
    if number.rest is None:
        return Exact(from_fraction(Fraction(int(number.exact.p), int(number.exact.q))), 0.0, precise)
    if ball.contains(0):
        if abs(ball) < TINY:  # It underflows, and its sign cannot be shown.
            return Exact(0.0, TINY, mp.zero)
        raise NotShownError
    if ball.rel_accuracy_bits() < _GOOD_BITS:
        raise NotShownError
    sign, size = (1 if mantissa > 0 else -1), abs(mantissa).bit_length()
    if not TINY < abs(ball) < HUGE:
        return Exact(sign * (TINY if abs(ball) < 1 else HUGE), 0.0, precise)
    # Only the nearest boundary can lie within the ball, and the number's own parts tell the side of it.
    dropped = max(size - BOUNDARY_BITS, 0)
    boundary = math.ldexp((abs(mantissa) + (1 << dropped >> 1)) >> dropped, exponent + dropped)
    offset = (number.rest + (number.exact - fmpq(*(sign * boundary).as_integer_ratio()))) * sign
    if offset.contains(0):
        return Exact(sign * boundary, boundary * 2 * _ULP, precise)
    value = odd_double(abs(mantissa), exponent, False)
    if (value > boundary) != (offset > 0) or value == boundary:
        value = math.nextafter(boundary, math.inf if offset > 0 else 0)
    return Exact(sign * value, 0.0, precise)
