"""The inputs of a sweep: in order of their bit patterns, and cut into fixed blocks."""

import bisect
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from accuracy._formats import Format, Rounding
from accuracy._formats.patterns import halves, stretches_between
from accuracy._support.arrays import Array, Column
from accuracy._support.errors import InputError

Stretch = tuple[int, int]
"""From start up to stop."""
WIDEST_POSITION = 32
"""A pattern of up to so many bits can serve as its own position."""
_MOST_BINS = 4096
_ROW = np.arange(1 << 13, dtype=np.uint32)
"""Adding this row, which fits in the cache, to a column of starts is faster than a long `arange`."""


class Inputs:
    """Every input has a position, and `stretches` are the positions in use. Each operand has one of `formats`."""

    is_complete = False
    """Whether every bit pattern, or tuple of them, is among the inputs."""
    sampled: int | None = None
    """The size asked for, if this is a sample."""
    makes_operands = False
    """Whether `operands` returns new arrays, which the caller may change."""
    searched: int | None = None
    """The size asked for, if this is a search."""
    rounds: Sequence[int] = ()
    """The positions at which a search's sample and each of its rounds end."""

    def __init__(self, formats: Sequence[Format], stretches: Sequence[Stretch]) -> None:
        self.formats, self.arity, self.stretches = tuple(formats), len(formats), stretches
        self.size = sum(stop - start for start, stop in stretches)

    def operands(self, start: int, stop: int) -> list[Array]:
        raise NotImplementedError

    def at(self, positions: Array) -> list[Array]:
        """The operands at positions that lie in one block."""
        raise NotImplementedError

    def bins(self, start: int, stop: int, shift: int) -> tuple[Array, Array]:
        """The bins of these positions, and the first position of each."""
        bins, places = np.unique(self.operands(start, stop)[0] >> shift, return_index=True)
        return bins, start + places

    def patterns_spanned(self) -> int:
        """How many bit patterns the first operand ranges over."""
        raise NotImplementedError

    def bin_shift(self) -> int:
        """Inputs share a bin if their first operands differ only in so many low bits. No bin crosses a binade."""
        shift = math.ceil(math.log2(self.patterns_spanned() / _MOST_BINS))
        return min(max(shift, 0), self.formats[0].fraction_bits)

    def blocks(self, size: int) -> list[Stretch]:
        cuts = [[start, *range(start - start % size + size, stop, size), stop] for start, stop in self.stretches]
        return [block for each in cuts for block in pairwise(each)]


class Span(Inputs):
    """One operand, whose bit pattern is its position. A span of wider patterns is swept as a `Product` of one."""

    makes_operands = True

    def __init__(self, format: Format, stretches: Sequence[Stretch]) -> None:
        super().__init__([format], stretches)
        self.format, self.is_complete = format, self.size == 1 << format.width

    def operands(self, start: int, stop: int) -> list[Array]:
        if (stop - start) % _ROW.size or self.format.bits_dtype != _ROW.dtype:
            return [np.arange(start, stop, dtype=np.uint32).astype(self.format.bits_dtype, copy=False)]
        return [(np.arange(start, stop, _ROW.size, dtype=np.uint32)[:, None] + _ROW).ravel()]

    def at(self, positions: Array) -> list[Array]:
        return [positions.astype(self.format.bits_dtype)]

    def bins(self, start: int, stop: int, shift: int) -> tuple[Array, Array]:
        bins = np.arange(start >> shift, (stop - 1 >> shift) + 1)
        return bins, np.maximum(bins << shift, start)

    def patterns_spanned(self) -> int:
        return self.size

    def nth(self, indices: Array) -> Array:
        """The patterns at these places, counted from 0."""
        if self.is_complete:
            return indices.astype(self.format.bits_dtype)
        patterns = indices.astype(np.uint64) + np.uint64(self.stretches[0][0])
        for (_, stop), (start, _) in pairwise(self.stretches):
            patterns[patterns >= np.uint64(stop)] += np.uint64(start - stop)
        return patterns.astype(self.format.bits_dtype)

    def holds(self, bits: Array) -> Array:
        kind = self.format.bits_dtype.type
        inside = [(kind(start) <= bits) & (bits <= kind(stop - 1)) for start, stop in self.stretches]
        return np.asarray(np.logical_or.reduce(inside))


class Product(Inputs):
    """Every tuple of one value from each span."""

    makes_operands = True

    def __init__(self, spans: Sequence[Span]) -> None:
        super().__init__([span.format for span in spans], [(0, math.prod(span.size for span in spans))])
        self.spans, self.is_complete = spans, all(span.is_complete for span in spans)

    @cached_property
    def last_values(self) -> Array:
        return self.spans[-1].nth(np.arange(self.spans[-1].size))

    def operands(self, start: int, stop: int) -> list[Array]:
        count = self.spans[-1].size
        if count > stop - start:
            return self.at(np.arange(start, stop))
        # In a row, only the last operand changes. Repeating whole rows is faster than dividing each position.
        rows = np.arange(start // count, (stop - 1) // count + 1)
        parts = [*(column[:, None] for column in self.at(rows * count)[:-1]), self.last_values]
        columns = [np.empty((rows.size, count), part.dtype) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[:] = part
        return [column.ravel()[start % count :][: stop - start] for column in columns]

    def at(self, positions: Array) -> list[Array]:
        columns = []
        for span in self.spans[:0:-1]:  # NumPy's `unravel_index` and `divmod` are several times slower than this.
            earlier = positions // span.size
            columns.append(span.nth(positions - earlier * span.size))
            positions = earlier
        return [self.spans[0].nth(positions), *columns[::-1]]

    def bins(self, start: int, stop: int, shift: int) -> tuple[Array, Array]:
        each = self.size // self.spans[0].size
        indices = np.arange(start // each, (stop - 1) // each + 1)
        bins, places = np.unique(self.spans[0].nth(indices) >> shift, return_index=True)
        return bins, np.maximum(indices[places] * each, start)

    def patterns_spanned(self) -> int:
        return self.spans[0].size


class Listed(Inputs):
    """Inputs given one by one, sorted."""

    def __init__(self, formats: Sequence[Format], columns: Sequence[Column], is_complete: bool = False) -> None:
        super().__init__(formats, [(0, len(columns[0]))])
        self.columns, self.is_complete = columns, is_complete

    def operands(self, start: int, stop: int) -> list[Array]:
        return [column[start:stop] for column in self.columns]

    def at(self, positions: Array) -> list[Array]:
        start = int(positions.min())
        return [column[positions - start] for column in self.operands(start, int(positions.max()) + 1)]

    def patterns_spanned(self) -> int:
        def pattern(position: int) -> int:
            return int(self.columns[0][position : position + 1][0])

        places = [
            [bisect.bisect_left(range(self.size), end, key=pattern) for end in half] for half in halves(self.formats[0])
        ]
        return sum(pattern(stop - 1) - pattern(start) + 1 for start, stop in places if start < stop)


def span_of(format: Format, bounds: tuple[float, float] | None) -> Span:
    """Every value from low to high, with every zero if 0 is among them; without bounds, every bit pattern."""
    if bounds is None:
        return Span(format, [(0, 1 << format.width)])
    low, high = _rank_at_least(format, bounds[0]), _rank_at_most(format, bounds[1])
    if low > high:
        raise InputError(f"the range from {bounds[0]:.9g} to {bounds[1]:.9g} is empty in {format}. Widen it.")
    return Span(format, stretches_between(format, low, high))


def _rank_at_least(format: Format, bound: float) -> int:
    if format.values.has_infinity:
        return int(format.rank(format.encode(bound, Rounding.UP)))
    return int(format.rank(format.encode(np.clip(bound, format.lowest, format.largest), Rounding.UP))) + (
        bound > format.largest
    )


def _rank_at_most(format: Format, bound: float) -> int:
    rank = _rank_at_least(format, bound)
    return rank if format.decode(format.from_rank(rank)) == bound else rank - 1


def in_order(columns: Sequence[Array]) -> Array:
    """The permutation that sorts by the first column, then by the second, and so on."""
    return np.lexsort(tuple(reversed(columns)))
