"""Cutting the stretches of a call that are still to be scored into batches."""

from collections.abc import Iterator

import numpy as np

from accuracy._inputs.sets import Inputs, Product, Span
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, single_from_bits, use_widest_vectors

BATCH = 1 << 15
"""So many inputs are scored together. A float64 column of them takes 256 KiB, so a few columns stay in the cache."""


def batches_of(stretches: Array, size: int = BATCH) -> Iterator[Array]:
    """Cuts long stretches and gathers short ones. A stretch is a row of two positions, its start and its stop."""
    if len(stretches) == 1:
        start, stop = stretches[0].tolist()
        yield from (np.array([[at, min(at + size, stop)]]) for at in range(start, stop, size))
    elif len(stretches):
        ends = np.cumsum(stretches[:, 1] - stretches[:, 0])
        for begin in range(0, ends[-1], size):
            end = min(begin + size, ends[-1])
            first, last = ends.searchsorted(begin, "right"), ends.searchsorted(end)
            batch = stretches[first : last + 1].copy()
            batch[0, 0] = stretches[first, 1] - (ends[first] - begin)
            batch[-1, 1] -= ends[last] - end
            yield batch


def places_of(stretches: Array, start: int) -> Array | slice:
    """Where the inputs of the stretches are in a call that begins at position `start`."""
    if len(stretches) == 1:
        return slice(int(stretches[0, 0]) - start, int(stretches[0, 1]) - start)
    sizes = stretches[:, 1] - stretches[:, 0]
    ends = np.cumsum(sizes)
    return np.asarray(np.repeat(stretches[:, 1] - ends - start, sizes) + np.arange(ends[-1]))


def size_of(stretches: Array) -> int:
    if len(stretches) == 1:
        return int(stretches.item(1) - stretches.item(0))
    return int((stretches[:, 1] - stretches[:, 0]).sum())


def operands_between(inputs: Inputs, start: int, stop: int) -> list[Array]:
    """The same as `inputs.operands`, which must do without the compiler, but quicker."""
    if isinstance(inputs, Span) and inputs.format.bits_dtype == np.uint32:
        return [_counted_from(start, stop - start)]
    if isinstance(inputs, Product) and inputs.arity == 2 and not start % (size := inputs.spans[1].size) + stop % size:
        return list(_in_rows(inputs.spans[0].nth(np.arange(start // size, stop // size)), inputs.last_values))
    return inputs.operands(start, stop)


@compiled
def _in_rows(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    use_widest_vectors()
    x, y = np.empty(firsts.size * seconds.size, firsts.dtype), np.empty(firsts.size * seconds.size, seconds.dtype)
    for row in range(firsts.size):
        first, row_x, row_y = firsts[row], x[row * seconds.size :], y[row * seconds.size :]
        for i in range(seconds.size):
            row_x[i], row_y[i] = first, seconds[i]
    return x, y


@compiled
def _counted_from(start: int, size: int) -> Array:
    use_widest_vectors()
    patterns = np.empty(size, np.uint32)
    for i in range(size):
        patterns[i] = start + i
    return patterns


@borrowing
def fill_singles(start: int, values: Array) -> None:
    """With the float64 values of consecutive fp32 patterns."""
    use_widest_vectors()
    for i in range(values.size):
        values[i] = single_from_bits(np.int32(start + i))
