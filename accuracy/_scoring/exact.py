"""The fast path for outputs that equal the exact result, as nearly all of max or floor do. `classify` is its twin."""

from typing import Any

import numpy as np

from accuracy._scoring.counting import leave, note_range, offer
from accuracy._scoring.tables import CORRECT
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, double_bits, inlined, use_widest_vectors

_GROUP = 256
"""So many inputs are counted or left together: enough to vectorise, and few enough that an odd one spoils little."""


@inlined
def _is_exact(output: float, value: float, bound: float) -> Any:
    return ((double_bits(output) == double_bits(value)) | ((output != output) & (value != value))) & (not bound > 0)


@borrowing
def count_if_exact(
    row: Any, worst: Array, worst_at: Array, start: int, outputs: Array, values: Array, bounds: Array
) -> bool:
    """Counts the decoded outputs if all of them are exact."""
    if not (_is_exact(outputs[0], values[0], bounds[0]) and _is_exact(outputs[-1], values[-1], bounds[-1])):
        return False
    use_widest_vectors()
    # Most groups are finite throughout, which a few operations on their bits show.
    finite, differing, top = outputs.size, 0, 0
    for i in range(outputs.size):
        differing |= double_bits(outputs[i]) ^ double_bits(values[i]) | double_bits(bounds[i])
        top = max(top, double_bits(abs(outputs[i])))
    if differing or top >= double_bits(np.inf):
        finite = 0
        for i in range(outputs.size):
            finite += int(abs(outputs[i]) < np.inf) if _is_exact(outputs[i], values[i], bounds[i]) else -outputs.size
    if finite < 0:
        return False
    row.outcomes[CORRECT] += outputs.size
    row.histogram[0] += finite
    for i in range(outputs.size if finite else 0):
        if abs(values[i]) < np.inf:
            note_range(row, 0.0, start + i, 0.0, start + i)
            if worst_at[-1] >= 0 and (worst[-1] != 0 or worst_at[-1] < start + i):
                break
            offer(worst, worst_at, 0.0, start + i)
    return True


@compiled
def score_exact(
    rows: Array, runs: Array, worst: Array, worst_at: Array, outputs: Array, values: Array, bounds: Array
) -> Array:
    """Counts what it can of the runs, and returns the stretches of positions that are left. It takes any format."""
    left, count = np.empty((outputs.size // _GROUP + len(runs), 2), np.int64), 0
    for k in range(len(runs)):
        for begin in range(runs[k, 2], runs[k, 3], _GROUP):
            end, start = min(begin + _GROUP, runs[k, 3]), runs[k, 1] + begin - runs[k, 2]
            group = outputs[begin:end], values[begin:end], bounds[begin:end]
            if not count_if_exact(rows[runs[k, 0]], worst, worst_at, start, *group):
                count = leave(left, count, start, start + end - begin)
    return left[:count]
