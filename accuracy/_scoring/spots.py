"""The fast path for consecutive fp32 inputs that no polynomial serves, but whose estimate is one compiled loop.

The waves of sin, cos, tan and the Bessel functions are too short for a polynomial. A square or a multiple of x lies on
ties too often for one. It is `plain`, with each group's estimate made on the spot, so that nothing leaves the cache.
"""

import math
from typing import NamedTuple

import numpy as np

from accuracy._formats import FP32, Encoding
from accuracy._formats.compiled_rounding import Rounder
from accuracy._graph.exact.estimating import common_branch, is_one_primitive
from accuracy._graph.exact.multiples import fill_multiples, parts_of_factor
from accuracy._graph.nodes import Node
from accuracy._graph.primitives import hankel, hankel_rotations
from accuracy._graph.primitives.reduction import WAVES
from accuracy._graph.primitives.rotations import fill_waves, rotations_by
from accuracy._inputs.sets import Stretch
from accuracy._references.formulas import Formula
from accuracy._scoring.batches import fill_singles
from accuracy._scoring.lines import FIRST_NORMAL
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.plain import GROUP, room_for_left, score_group
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, compiled, use_widest_vectors

_SINE, _TANGENT, _FARTHEST_BESSEL, _BESSEL, _SQUARE, _MULTIPLE = range(6)
_NO_ROTATIONS = np.zeros((0, 0, 0))
_ROUGH_FROM = int(FP32.encode(2.0**10))
"""From here on a tile spans a quarter of a radian or more."""


class Spot(NamedTuple):
    """How to estimate within one block. Each kind reads only the fields that it needs."""

    kind: int
    rotations: Array = _NO_ROTATIONS
    step: float = 0.0
    """The distance between two inputs."""
    far_wave: hankel.FarWave = hankel.NO_WAVE
    factor: tuple[float, float] = (0.0, 0.0)


def spot_of(formula: Formula, block: Stretch) -> Spot | None:
    """None unless this path serves the block, which lies in one binade."""
    result = formula.result
    if result.op == "select" and type(formula) is Formula:  # A gradient mends its estimates where branches meet.
        result = common_branch(result, [FP32.decode([block[0], block[1] - 1])])
    if result.op not in (*WAVES, *hankel.NAMES, "mul"):
        return None
    first = float(FP32.decode(block[0]))
    if not FP32.smallest_normal <= abs(first) < np.inf:
        return None
    if result.op in WAVES:  # Below 1, regions may know more.
        return _wave_spot(result.op, first) if is_one_primitive(result) and abs(first) >= 1 else None
    return _other_spot(result, first) if type(formula) is Formula else None


def is_too_rough(spot: Spot, pattern: int) -> bool:
    """Whether no polynomial follows it there, which would take Arb a millisecond to find out."""
    return spot.kind <= _BESSEL and pattern % FP32.sign_bit >= _ROUGH_FROM


def _wave_spot(name: str, first: float) -> Spot:
    """The cosine is the sine of an angle that is a quarter turn larger."""
    rotations = rotations_by(math.copysign(FP32.ulp(first), first), eighths=2 if name == "cos" else 0)
    return Spot(_TANGENT if name == "tan" else _SINE, rotations)


def _other_spot(result: Node, first: float) -> Spot | None:
    if factor := parts_of_factor(result):
        return Spot(_MULTIPLE, factor=factor)
    if any(arg.op != "input" for arg in result.args):
        return None
    if result.op == "mul":
        return Spot(_SQUARE)
    far_wave, step = hankel.far_wave_of(result.op, first), float(FP32.ulp(first))
    if far_wave and abs(first) >= hankel_rotations.LEAST:
        return Spot(_FARTHEST_BESSEL, hankel_rotations.rotations_for(far_wave, step), step, far_wave)
    return far_wave and Spot(_BESSEL, far_wave=far_wave)


@borrowing
def _estimate(spot: Spot, start: int, x: Array, values: Array, bounds: Array) -> None:
    """The bounds are 0 to begin with."""
    use_widest_vectors()
    significand = FIRST_NORMAL + start % FIRST_NORMAL
    if spot.kind > _FARTHEST_BESSEL:
        fill_singles(start, x)
    if spot.kind <= _TANGENT:
        fill_waves(spot.rotations, significand, spot.kind == _TANGENT, values, bounds)
    elif spot.kind == _FARTHEST_BESSEL:
        hankel_rotations.fill(spot.rotations, spot.far_wave, spot.step, significand, values, bounds)
    elif spot.kind == _SQUARE:
        for i in range(x.size):
            values[i] = x[i] * x[i]
    elif spot.kind == _MULTIPLE:
        fill_multiples(x, spot.factor, values)
    else:
        hankel.fill(x, spot.far_wave, values, bounds)


@compiled
def score_spot(
    rows: Array,
    runs: Array,
    worst: Array,
    worst_at: Array,
    first: int,
    outputs: Array,
    spot: Spot,
    encoding: Encoding,
    rounder: Rounder | None,
    ceiling: Ceiling,
) -> Array:
    """Counts what it can of the runs, and returns the stretches that are left. `outputs` start at pattern `first`."""
    left, count, desk = room_for_left(outputs.size, len(runs)), 0, new_desk(GROUP, False)
    x, values, bounds, is_flushable = np.empty(GROUP), np.empty(GROUP), np.zeros(GROUP), np.zeros(GROUP, np.bool_)
    for k in range(len(runs)):
        row, stop = rows[runs[k, 0]], runs[k, 1] + runs[k, 3] - runs[k, 2]
        for start in range(runs[k, 1], stop, GROUP):
            size = min(GROUP, stop - start)
            _estimate(spot, start, x[:size], values[:size], bounds[:size])
            group = Group(outputs[start - first :][:size], values[:size], bounds[:size], is_flushable[:size])
            count = score_group(row, worst, worst_at, start, group, encoding, rounder, ceiling, desk, left, count)
    return left[:count]
