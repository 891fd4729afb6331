"""A formula as a reference."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from accuracy._formats import Format
from accuracy._graph.building import real
from accuracy._graph.exact import estimating
from accuracy._graph.exact.rationality import may_be_rational
from accuracy._graph.exact.result import Exact
from accuracy._graph.nodes import Node
from accuracy._graph.primitive import Estimate, Function
from accuracy._graph.primitives import PRIMITIVES
from accuracy._references.reference import Reference
from accuracy._references.regions import Regions, regions_of
from accuracy._support.arrays import Array
from accuracy._support.multiprecision import context


@dataclass(frozen=True, kw_only=True, eq=False)
class Formula(Reference):
    result: Node
    fixed_landmarks: tuple[float, ...] | None = None
    """Those of a reference of the first release, on which the samples in baselines depend."""
    has_fast_paths: bool = True
    pieces: Array | None = None
    """Polynomials for the fp32 inputs at hand, whose cost does not grow with the formula or its cancellation."""

    @property
    def regions(self) -> Regions:
        return regions_of(self.result) if self.arity == 1 else Regions(())

    @property
    def gains_by_pieces(self) -> bool:
        """One primitive is as quick as a polynomial. A fraction is often exact, which no polynomial shows."""
        return not estimating.is_one_primitive(self.result) and not may_be_rational(self.result)

    def with_pieces(self, pieces: Array) -> "Formula":
        last = PRIMITIVES.get(self.result.op)
        is_useful = self.gains_by_pieces or (isinstance(last, Function) and last.is_vague_beside_zeros)
        return dataclasses.replace(self, pieces=pieces) if pieces.size and is_useful else self

    def rounding_down(self) -> "Formula":
        """In that mode alone, IEEE 754 makes a sum that cancels -0. It is the negative of the opposite sum."""
        if self.result.op not in ("add", "sub", "fma"):
            return self
        *factors, first, second = self.result.args
        return dataclasses.replace(
            self, result=real("neg", real(self.result.op, *factors, real("neg", first), real("neg", second)))
        )

    def without_fast_paths(self) -> "Formula":
        return dataclasses.replace(self, has_fast_paths=False)

    def estimate(self, *columns: Array) -> Estimate:
        if not self.has_fast_paths:
            return estimating.estimate_plainly(self.result, columns)
        by_formula, pieces = partial(estimating.estimate, self.result), self.pieces
        if pieces is None:
            return self.regions.fill(columns, by_formula)
        from accuracy._references.pieces import estimate_by_pieces  # It loads Numba, which a listing does not need.

        return self.regions.fill(columns, lambda rest: estimate_by_pieces(pieces, rest[0], by_formula))

    def settle_all(self, columns: Sequence[Array], format: Format, only_if_exact: Array | None = None) -> Estimate:
        values, bounds = (np.array(each) for each in self.estimate(*columns))
        is_open = np.isfinite(values) & estimating.is_open(values, bounds)
        if only_if_exact is not None and not may_be_rational(self.result):
            # Such a formula is exact only at special points, which split numbers find.
            if (rows := np.flatnonzero(is_open & only_if_exact)).size:
                with np.errstate(all="ignore"):
                    found, found_bounds = estimating.by_splitting(self.result, [each[rows] for each in columns])
                values[rows[found_bounds == 0]], bounds[rows[found_bounds == 0]] = found[found_bounds == 0], 0.0
            is_open &= ~only_if_exact
        if (rows := np.flatnonzero(is_open)).size:
            values[rows], bounds[rows] = estimating.settle_all(self.result, [each[rows] for each in columns], format)
        return values, bounds

    def settle(self, operands: Sequence[float], format: Format) -> Exact:
        from accuracy._graph.exact.arbiter import settle

        value, bound = (float(each[0]) for each in self.settle_all([np.array([x]) for x in operands], format))
        if not math.isfinite(value):  # A primitive's bound is a share of its value, and means nothing here.
            bound = 0.0
        elif value and math.isfinite((found := settle(self.result, operands, format)).bound):
            return found if bound or not found.bound else Exact(value, 0.0, found.precise)
        return Exact(value, bound, context().mpf(value if math.isfinite(bound) else math.nan))

    def landmarks(self, format: Format) -> Sequence[float]:
        from accuracy._references.landmarks import landmarks_of

        return landmarks_of(self.result, format) if self.fixed_landmarks is None else self.fixed_landmarks
