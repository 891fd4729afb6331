"""The Bessel functions of consecutive fp32 numbers from 2^24 up, by adding angles. Its twin is `hankel`.

Only the first term of each of Hankel's series counts there. The angle a is so small that sin(x + a) = sin x + a cos x.
"""

import math

import numpy as np

from accuracy._graph.primitive import LIBRARY_ERROR
from accuracy._graph.primitives.hankel import FarWave
from accuracy._graph.primitives.rotations import (
    ADDITION_ERROR,
    rotations_by,
    rough_cosine_of_sum,
    sine_of_sum,
    stride_at,
)
from accuracy._support.arrays import Array
from accuracy._support.jit import borrowing, fma, use_widest_vectors

LEAST = 2.0**24
"""From here on, all later terms together change a height by less than 2^-50, and an angle by less than 2^-48."""
_ERROR = 2 * LIBRARY_ERROR


def rotations_for(wave: FarWave, step: float) -> Array:
    return rotations_by(step, round(-4 * wave.delay))


@borrowing
def fill(rotations: Array, wave: FarWave, step: float, significand: int, values: Array, bounds: Array) -> None:
    """For the magnitudes from `significand` steps on."""
    use_widest_vectors()
    done = 0
    while done < values.size:
        anchor, place, size = stride_at(rotations, significand + done, values.size - done)
        own_values, own_bounds = values[done : done + size], bounds[done : done + size]
        share, first = 1 / (significand + done), (significand + done) * step
        # The height is x^-power. In a stride, x grows by at most 2^-15, so four terms of the binomial series do.
        power, h0 = (0.5, wave.series[0][-1] / np.sqrt(first)) if wave.has_series else (1.0, 1 / first)
        h1 = h0 * -power * share
        h2 = h1 * (-power - 1) / 2 * share
        h3 = h2 * (-power - 2) / 3 * share
        # The angle falls as the square of that height does.
        angle = math.pi * wave.series[1][-1] / first
        factor, beside = angle / (h0 * h0), h0 * fma(abs(angle), 2 * _ERROR, ADDITION_ERROR)
        for i in range(np.uint64(size)):
            offset = np.float64(np.int32(i))
            height = fma(fma(fma(h3, offset, h2), offset, h1), offset, h0)
            sine, cosine = sine_of_sum(anchor, rotations, place + i), rough_cosine_of_sum(anchor, rotations, place + i)
            value = height * fma(factor * height * height, cosine, sine)
            own_values[i], own_bounds[i] = value, fma(abs(value), _ERROR, beside)
        done += size
