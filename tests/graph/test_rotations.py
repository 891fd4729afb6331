"""Waves by adding angles, against MPFR and against their twins."""

import gmpy2
import numpy as np
import pytest

from accuracy._formats import FP32
from accuracy._graph.primitives import hankel, reduction
from accuracy._references.registry import find_reference
from accuracy._scoring import spots

EXACT = {
    **{name: getattr(gmpy2, name) for name in ("sin", "cos", "tan", "j0", "j1", "y0", "y1")},
    "spherical_j0": lambda x: gmpy2.sin(x) / x,
}
SIZE = 600
"""It spans several strides."""


def on_the_spot(name, start, size=SIZE):
    spot, (x, values, bounds) = spots.spot_of(find_reference(name)[0], (start, start + size)), np.zeros((3, size))
    assert spot.rotations.size
    spots._estimate(spot, start, x, values, bounds)
    return FP32.decode(np.arange(start, start + size)), values, bounds


def assert_enclosed(name, x, values, bounds):
    with gmpy2.context(precision=200):
        for each, value, bound in zip(x.tolist(), values.tolist(), bounds.tolist(), strict=True):
            assert abs(EXACT[name](gmpy2.mpfr(each)) - value) <= bound, each


def starts(name, rng):
    """In each binade that it serves. The first and the last begin and end with their binades."""
    fields = range(127 if name in reduction.WAVES else 127 + 24, 255)
    offsets = [0, *rng.integers((1 << 23) - SIZE, size=len(fields) - 2).tolist(), (1 << 23) - SIZE]
    signs = rng.integers(1 if name[0] == "y" else 2, size=len(fields)).tolist()
    return [sign << 31 | field << 23 | offset for sign, field, offset in zip(signs, fields, offsets, strict=True)]


@pytest.mark.parametrize("name", EXACT)
def test_each_binade(name):
    rng = np.random.default_rng(5)
    for start in starts(name, rng):
        x, values, bounds = on_the_spot(name, start)
        if name in reduction.WAVES:
            others = reduction.circular(name, x)
            other_bounds = abs(others) * 2.0**-50
        else:
            others, other_bounds = hankel.estimate_far(name, x)
        assert (abs(values - others) <= bounds + other_bounds).all()
        assert (bounds <= abs(values) * 2.0**-46).all()
        chosen = [0, -1, abs(values).argmin(), abs(values).argmax(), *rng.integers(SIZE, size=4)]
        assert_enclosed(name, x[chosen], values[chosen], bounds[chosen])


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("binade", [24, 25, 95])
def test_the_inputs_nearest_a_zero_and_a_peak(name, binade):
    """Of all fp32 numbers, one near 2^95 comes nearest to a multiple of pi/2."""
    x, values, bounds = on_the_spot(name, 127 + binade << 23, 1 << 23)
    sizes = abs(values) * x ** (0 if name in reduction.WAVES else 1 if name == "spherical_j0" else 0.5)
    chosen = np.concatenate([np.flatnonzero(sizes < 3e-6), [sizes.argmax()]])
    assert chosen.size > 3
    assert_enclosed(name, x[chosen], values[chosen], bounds[chosen])
