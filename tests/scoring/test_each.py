"""Deciding about each input of a group, against the scorer that takes inputs one by one."""

import dataclasses

import numpy as np
import pytest

from accuracy._formats import FORMATS, Rounding
from accuracy._formats.compiled_rounding import unusual_rounder
from accuracy._formats.exact import HUGE, TINY
from accuracy._scoring import classify
from accuracy._scoring.each import score_each
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.tables import CORRECT, MISROUNDED

SIZE = 1 << 15
PEAK = 2.1
WAYS = [{}, {"rounding": Rounding.UP}, {"rounding": Rounding.TOWARD_ZERO}, {"saturates": True}]


def awkward_group(format, rng):
    """Its results lie at and beside the places where something is decided."""
    top = 2.0 ** (format.values.emax + 1)
    near = rng.choice([0, 1, 1.5, 2, format.smallest_normal, format.smallest_normal / 4, format.largest, top], SIZE)
    offsets = rng.choice([0, 0.25, 0.5, 0.3, 0.7, 1e-6, 3, 1.1, 2.3], SIZE) + rng.choice([0, 0, 1e-10, -1e-10], SIZE)
    ulps = format.ulp(np.minimum(near, format.largest))
    values = (near + offsets * rng.choice([-1, 1], SIZE) * ulps) * rng.choice([-1, 1], SIZE)
    bounds = ulps * rng.choice([0, 0, 2.0**-30, 2.0**-30, 2.0**-10, 2.0**-6], SIZE)
    values[::17], bounds[::17] = rng.choice([np.nan, np.inf, -np.inf, HUGE, -TINY], values[::17].size), 0
    right = format.encode(np.clip(np.nan_to_num(values), format.lowest, format.largest))
    ranks = format.rank(right) + rng.choice([-2, -1, 0, 0, 0, 1, 2], SIZE)
    outputs = format.from_rank(np.clip(ranks, -format.max_bits, format.max_bits)).astype(np.uint32)
    odd = [outputs, format.encode(values), outputs ^ format.sign_bit, *format.encode([np.nan, np.inf, -np.inf, 0])]
    outputs = np.choose(rng.choice(len(odd), SIZE, p=[0.6, 0.2] + [0.04] * 5), odd).astype(np.uint32)
    outputs[format.is_nan(outputs)] = format.nan_bits
    return Group(outputs, values, bounds, rng.random(SIZE) < 0.1)


@pytest.mark.parametrize("ceiling", [Ceiling(np.inf, False), Ceiling(1.2, False), Ceiling(np.inf, True)])
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["fp16", "bf16", "fp32", "e4m3fn", "e4m3fnuz"])
def test_what_it_counts_is_plain_to_the_slow_way_too(name, way, ceiling):
    format = dataclasses.replace(FORMATS[name], **way)
    group, desk, rounder = (
        awkward_group(format, np.random.default_rng(3)),
        new_desk(SIZE, False),
        unusual_rounder(format),
    )
    desk.results[:] = format.decode(group.outputs)
    left = score_each(group, format.encoding, rounder, ceiling, PEAK, desk)
    scores = classify._classify(group.outputs, group.values, group.bounds, format.encoding, rounder, True)
    taken, wrong = desk.steps >= 0, desk.steps > 0
    assert left == SIZE - taken.sum() < 0.95 * SIZE
    assert np.isnan(desk.errors[~taken]).all()
    np.testing.assert_array_equal(desk.errors[taken], scores.errors[taken])
    np.testing.assert_array_equal(desk.steps[taken], scores.steps[taken])
    np.testing.assert_array_equal(scores.outcomes[taken], np.where(wrong, MISROUNDED, CORRECT)[taken])
    assert not scores.fits[taken].any()
    assert not (wrong & (group.is_flushable | ceiling.only_correct)).any()
    assert wrong.any() != ceiling.only_correct
    assert not (abs(desk.errors) > ceiling.error).any()
    sizes, bounds = abs(desk.errors), group.bounds / format.ulp(np.nan_to_num(group.values))
    assert not ((bounds > classify.TIGHT * np.maximum(sizes, 1)) & (sizes + bounds >= PEAK)).any()
    counted = classify.Scores(*(column[taken] for column in scores))
    assert not classify._doubtful(counted, format.encoding, rounder, PEAK, False).size
    assert not classify.near_an_edge(counted, format).size
