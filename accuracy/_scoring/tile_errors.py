"""The passes over the errors of one tile. Each is a short loop, since a long one runs out of vector registers."""

from typing import Any, NamedTuple

import numpy as np

from accuracy._scoring.lines import TILE
from accuracy._scoring.quiet import SINGLE_ROUNDING
from accuracy._scoring.tables import HALF_ULP, HISTOGRAM_EDGES
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, fma, greater, inlined, lesser, plus, shared, use_widest_vectors

POSITIONS = np.arange(TILE) * (2 / TILE) - 1
"""The polynomial's variable u runs from -1 to 1 across a tile."""
EVALUATION_ERROR = 2.0**-27
"""Below 2^24 ULP a float64 rounding loses at most 2^-30 ULP. Horner's rule and the subtraction round five times."""
_QUARTER = HISTOGRAM_EDGES[0]
_ABSORBED = 2.0**-55
"""Adding less than this share to a float64 leaves it as it is."""

Terms = tuple[float, float, float, float, float]
"""The coefficients of a tile's polynomial in u, the constant first."""


class Room(NamedTuple):
    """Arrays for the work on a tile, which all tiles of a call share."""

    errors: Array
    sizes: Array
    """The errors or their magnitudes, in float32."""
    steps: Array
    misses: Array
    """Its one entry counts the tiles since the last quiet one."""


@shared
def new_room() -> Room:
    return Room(np.empty(TILE), np.empty(TILE, np.float32), np.empty(TILE, np.int64), np.zeros(1, np.int64))


@inlined
def result_at(terms: Terms, place: int) -> Any:
    u = POSITIONS[place]
    return fma(fma(fma(fma(terms[4], u, terms[3]), u, terms[2]), u, terms[1]), u, terms[0])


@borrowing
def has_one_error(outputs: Array, terms: Terms, sign: float) -> bool:
    """Whether the outputs and the results rise by the same whole number of ULP from each input to the next.

    The terms are in ULP of a binade of normal numbers. Most functions are constant, or like x, for most of fp32.
    """
    use_widest_vectors()
    stride = np.int64(outputs[1]) - np.int64(outputs[0])
    rest = abs(terms[1] - sign * stride * (TILE / 2)) + abs(terms[2]) + abs(terms[3]) + abs(terms[4])
    if not rest < abs(terms[0]) * (_ABSORBED / 2):  # No result is smaller than half the constant.
        return False
    differing = np.uint32(0)
    for i in range(TILE - 1):
        differing = np.uint32(differing | np.uint32(outputs[i + 1] - outputs[i] - np.uint32(stride)))
    return bool(differing == 0)


@borrowing
def figures_of(room: Room) -> tuple[float, float, float, float]:
    """The lowest error, the highest, the sum of magnitudes and the plain sum. It also fills the sizes."""
    use_widest_vectors()
    errors, sizes = room.errors, room.sizes
    low, high, total, signed = np.inf, -np.inf, 0.0, 0.0
    for i in range(TILE):
        low, high = lesser(low, errors[i]), greater(high, errors[i])
        total, signed = plus(total, abs(errors[i])), plus(signed, errors[i])
        sizes[i] = abs(errors[i])
    return low, high, total, signed


@inlined
def _count_in(sizes: Array, kind: Any) -> tuple[int, int, float]:
    """How many are above a quarter and above half an ULP, and how near any comes to a quarter or to a tie."""
    use_widest_vectors()
    above_quarter, above_half, from_quarter, from_whole = np.int32(0), np.int32(0), kind(1), kind(0)
    for i in range(sizes.size):
        size = abs(sizes[i])
        above_quarter = np.int32(above_quarter + np.int32(size > kind(_QUARTER)))
        above_half = np.int32(above_half + np.int32(size > kind(HALF_ULP)))
        from_quarter = lesser(from_quarter, abs(size - kind(_QUARTER)))
        from_whole = greater(from_whole, abs(size - np.rint(size)))
    return int(above_quarter), int(above_half), min(np.float64(from_quarter), HALF_ULP - np.float64(from_whole))


@borrowing
def counts_of(room: Room, peak: float, bound: float) -> tuple[int, int, float]:
    """As `_count_in`. Float32 is twice as quick, and nearly always leaves the last figure above the bound."""
    above_quarter, above_half, clearance = _count_in(room.sizes, np.float32)
    clearance -= (peak + _QUARTER) * SINGLE_ROUNDING
    return (above_quarter, above_half, clearance) if clearance > bound else _count_in(room.errors, np.float64)


@inlined
def counts_of_one(error: float) -> tuple[int, int, float]:
    """The same for a tile whose inputs all have this error."""
    size = abs(error)
    clearance = min(abs(size - _QUARTER), HALF_ULP - abs(size - np.rint(size)))
    return TILE * (size > _QUARTER), TILE * (size > HALF_ULP), clearance


@borrowing
def is_near_a_later_edge(errors: Array, low: float, high: float, margin: float) -> bool:
    """Whether an error is near an edge of the histogram other than those at a quarter and at half an ULP."""
    use_widest_vectors()
    near = 0
    for bucket in range(2, len(HISTOGRAM_EDGES)):
        edge = HISTOGRAM_EDGES[bucket]
        if max(low, -high) - margin <= edge <= max(-low, high) + margin:
            for i in range(TILE):
                near += abs(abs(errors[i]) - edge) <= margin
    return near > 0
