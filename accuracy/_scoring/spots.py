"""The fast path for sin, cos and tan of consecutive fp32 inputs that lie too far apart for a polynomial.

It is `plain`, with each group's estimate made on the spot, so that nothing leaves the cache.
"""

import numpy as np

from accuracy._formats import FP32, Encoding
from accuracy._formats.compiled_rounding import Rounder
from accuracy._graph.exact.estimating import is_one_primitive
from accuracy._graph.primitive import LIBRARY_ERROR
from accuracy._graph.primitives.reduction import WAVES, wave_of_one_exponent
from accuracy._inputs.sets import Stretch
from accuracy._references.formulas import Formula
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.plain import GROUP, room_for_left, score_group
from accuracy._support.arrays import Array
from accuracy._support.jit import compiled, single_from_bits, use_widest_vectors


def wave_of(formula: Formula, block: Stretch) -> int | None:
    """The function's place among the waves, if this path serves the block. Below 1, regions may know more."""
    if not (formula.result.op in WAVES and is_one_primitive(formula.result)):
        return None
    sizes = np.abs(FP32.decode([block[0], block[1] - 1]))
    return WAVES.index(formula.result.op) if sizes[0] >= 1 and np.isfinite(sizes[1]) else None


@compiled
def score_wave(
    rows: Array,
    runs: Array,
    worst: Array,
    worst_at: Array,
    first: int,
    outputs: Array,
    wave: int,
    turns: Array,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of the runs, and returns the stretches that are left. `outputs` start at pattern `first`."""
    use_widest_vectors()
    left, count, desk = room_for_left(outputs.size, len(runs)), 0, new_desk(GROUP)
    x, values, bounds, is_flushable = np.empty(GROUP), np.empty(GROUP), np.empty(GROUP), np.zeros(GROUP, np.bool_)
    for k in range(len(runs)):
        row, stop = rows[runs[k, 0]], runs[k, 1] + runs[k, 3] - runs[k, 2]
        for start in range(runs[k, 1], stop, GROUP):
            size = min(GROUP, stop - start)
            for i in range(size):
                x[i] = single_from_bits(np.int32(start + i))
            wave_of_one_exponent(x[:size], turns, wave, values[:size])  # No bin crosses a binade.
            for i in range(size):
                bounds[i] = abs(values[i]) * LIBRARY_ERROR
            group = Group(outputs[start - first :][:size], values[:size], bounds[:size], is_flushable[:size])
            count = score_group(row, worst, worst_at, start, group, encoding, rounder, ceiling, desk, left, count)
    return left[:count]
