"""What an entry in the table of primitives says."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from accuracy._graph.nodes import Node
from accuracy._support.arrays import Array

Estimate = tuple[Array, Array]
"""Float64 values and bounds on their absolute error.

A bound of 0 promises less than equality: that value and truth lie on the same side of every number of 25 bits (so
of every value and every tie of every format up to fp32), and within a relative 2^-45. Far outside those formats it
promises only the sign and the overflow or underflow. NaNs and infinities are always certain.
"""

LIBRARY_ERROR = 2.0**-49
"""A relative error of at least 8 float64 ULP. NumPy documents at most 4 for its elementary functions."""

EVERYWHERE = (-math.inf, math.inf)


class Float64(Enum):
    """How good a primitive's float64 result is, for arguments of at most 24 bits."""

    EXACT = auto()
    ROUNDS_ALIKE = auto()
    """Rounding it to a format gives what rounding the exact result gives."""
    APPROXIMATE = auto()


@dataclass(frozen=True, kw_only=True)
class Primitive:
    """An operation, and how it is evaluated in each way. In its formulas the arguments are x, y and z."""

    name: str
    arity: int = 1
    float64: Callable[..., Any] | None = None
    """On NumPy arrays, with IEEE 754's special values."""
    eager: Callable[..., Any] | None = None
    """Takes the place of `float64` where the node's format or detail matters, and gets the node first."""
    quality: Float64 = Float64.EXACT
    compiled: str | Callable[[Node], str] | None = None
    """A Numba expression of {0}, {1} and {2}. Without one, compiled code leaves every input to NumPy."""
    mpmath: Callable[..., Any] | None = None
    """Of an mpmath context and its numbers. Without it, `explain` keeps the value that the step really had."""
    exact: str | Callable[..., Any] | None = None
    """Its exact meaning: a formula of simpler primitives, or a function of an Algebra, the node and the arguments."""
    derivatives: tuple[str, ...] | None = None
    """A formula for each argument."""
    shortcut: Callable[..., Estimate | None] | None = None
    """A quicker estimate, for where the primitive is a whole formula and its arguments have at most 24 bits.

    It gives None for columns that it does not serve.
    """
    shortcut_encloses: bool = False
    """Whether the shortcut's bounds are true ones, and 0 only for an exact result. It then serves within formulas.

    Only a Function may both enclose and give None. None of these primitives has a kink.
    """
    keeps_order: bool = False
    """Whether it takes its extremes over a box of arguments at the corners, if the last one keeps its sign."""
    is_steady: bool = False
    """Whether its relative error grows to no more than a thousand times that of its arguments."""
    shown_as: str | None = None
    """Its name in an explanation, if that is another."""


@dataclass(frozen=True, kw_only=True)
class Function(Primitive):
    """A function of one argument that is smooth between its singular points."""

    float64: Callable[[Array], Array]
    quality: Float64 = Float64.APPROXIMATE
    error: Callable[[Array, Array], Array] | float = LIBRARY_ERROR
    """A bound for `float64`: a relative one, or a function of arguments and results that gives absolute ones."""
    is_vague_beside_zeros: bool = False
    """If so, `float64` would send a hundred inputs at each zero to the arbiter."""
    ball: Callable[[Any], Any]
    """Of an Arb ball."""
    series: Callable[[Any], Any]
    """Of an Arb power series."""
    rational: Callable[[Any], Any] | None = None
    """Of a fraction: the result if that is a fraction too. Needed only where Arb's own result is not exact then."""
    domain: tuple[float, float] = EVERYWHERE
    """Outside it the result is NaN. An end may be a pole."""
    has_poles: bool = False
    """Whether zero and the negative integers are poles."""
    image: tuple[float, float] = EVERYWHERE
    """Bounds that results reach only at isolated arguments."""
    monotonic: tuple[tuple[float, float], ...] = (EVERYWHERE,)
    slope: Callable[[Array, Array], Array | float] | None = None
    """Elsewhere: a bound on |f'| between two arguments, infinite if a pole may lie there."""
    anchor: float | None = None
    """A point, at least 1 from any singularity, around which Taylor's series shows what float64 loses."""
    identity: str | None = None
    """The function in terms of simpler ones, for large arguments and singular points."""
    inverse_series: tuple[str, ...] = ()
    """Formulas for c0, c1, ... in f(x) = c0 + c1/x + ... as x grows, up to a term of the next order."""

    def estimate(self, x: Array) -> Estimate:
        """With true bounds, unless the result overflows or underflows."""
        values = self.float64(x)
        return values, self.error(x, values) if callable(self.error) else np.abs(values) * self.error

    def is_pole(self, x: Array) -> Array:
        on_an_end = ((x == self.domain[0]) | (x == self.domain[1])) & np.isinf(self.float64(x))
        return np.asarray(on_an_end | (self.has_poles & (x <= 0) & (x == np.floor(x))))

    def over(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Bounds on the results from low to high, but for their own rounding; NaN if none are known."""
        (first, first_bound), (last, last_bound) = self.estimate(low), self.estimate(high)
        bounds = [np.where(np.isinf(each), 0.0, bound) for each, bound in ((first, first_bound), (last, last_bound))]
        spread: Any = 0.0
        if self.monotonic != (EVERYWHERE,):
            is_monotonic = low == high
            for start, stop in self.monotonic:
                is_monotonic |= (start <= low) & (high <= stop)
            steepest = np.inf if self.slope is None else self.slope(low, high)
            spread = np.where(is_monotonic, 0.0, np.where(np.isfinite(steepest), steepest * (high - low), np.nan))
        return (
            np.minimum(first - bounds[0], last - bounds[1]) - spread,
            np.maximum(first + bounds[0], last + bounds[1]) + spread,
        )


def certain(values: Array) -> Estimate:
    return values, np.zeros(values.shape)


def within(values: Array, relative: Array | float = LIBRARY_ERROR) -> Estimate:
    return values, np.abs(values) * relative
