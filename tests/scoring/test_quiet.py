"""Counting in float32, against the same errors in float64 and in fractions."""

from fractions import Fraction

import numpy as np
import pytest

from accuracy._formats import FORMATS, FP32
from accuracy._inputs.sets import span_of
from accuracy._scoring import quiet
from accuracy._scoring.lines import TILE
from accuracy._scoring.observer import Ceiling
from accuracy._scoring.ordinary import Group, new_desk
from accuracy._scoring.plain import room_for_left, score_group
from accuracy._scoring.quiet_tiles import fill_single_errors
from accuracy._scoring.setup import Formats
from accuracy._scoring.smooth_tiles import count_smooth_tile
from accuracy._scoring.tables import BIAS_SUMS
from accuracy._scoring.tallies import Tallies
from accuracy._scoring.tile_errors import new_room

U = np.arange(TILE) * (2 / TILE) - 1
NEVER = 9
"""After so many misses, the next tile or group is not tried."""
FREE = Ceiling(np.inf, False)


def new_tallies():
    return Tallies(span_of(FP32, None), (0, 1 << 20), 20, Formats((FP32,), FP32))


def assert_alike(fast, slow):
    """All but the sums are the same to the last bit."""
    assert (fast.worst.tolist(), fast.worst_at.tolist()) == (slow.worst.tolist(), slow.worst_at.tolist())
    for name in fast.rows.dtype.names:
        if name in ("ulp_sum", *BIAS_SUMS):
            assert fast.rows[name] == pytest.approx(slow.rows[name], abs=2e-7 * slow.rows["outcomes"].sum()), name
        else:
            assert fast.rows[name].tolist() == slow.rows[name].tolist(), name


@pytest.mark.parametrize("seed", range(30))
def test_the_errors_in_float32_keep_their_bound(seed):
    rng = np.random.default_rng(seed)
    largest = [6, 2, 1, 0] if seed % 2 else [6, -1, -6, -6]  # The last two terms may then be dropped.
    terms = (rng.uniform(1.3, 1.7) * 2**23, *(rng.normal(size=4) * 10.0 ** rng.uniform(-6.5, largest)))
    outputs = (np.rint(np.abs(np.polyval(terms[::-1], U)) + rng.normal(size=TILE)) + 5 * 2**23).astype(np.uint32)
    errors = np.empty(TILE, np.float32)
    lost = fill_single_errors(outputs, 5 << 23, terms, errors)
    for i in range(0, TILE, 7):
        result = sum(Fraction(term) * Fraction(U[i]) ** power for power, term in enumerate(terms))
        exact = int(outputs[i]) - (5 << 23) - result
        assert abs(Fraction(float(errors[i])) - exact) <= (lost + 2 * abs(float(exact))) * quiet.SINGLE_ROUNDING


def count_tiles(tiles, ceiling=FREE):
    """Both ways. Returns for each tile whether it was counted as quiet."""
    fast, slow, room, were_quiet = new_tallies(), new_tallies(), new_room(), []
    for start, terms, outputs in tiles:
        counted = []
        for tallies, misses in ((slow, NEVER), (fast, 1)):
            room.misses[0] = misses
            tile = start, outputs, (-1, -1), np.array(terms), 0.0, None, ceiling, room
            counted.append(count_smooth_tile(tallies.rows[0], tallies.worst, tallies.worst_at, *tile))
        assert counted[0] == counted[1]
        were_quiet.append(room.misses[0] == 0)
    assert_alike(fast, slow)
    return were_quiet


def random_tile(rng, start, sign, noise):
    terms = np.array([sign * rng.uniform(1.1, 1.9) * 2.0 ** rng.integers(2), *rng.normal(size=4)])
    terms[1:] *= [1e-4, 1e-8, 1e-12, 1e-16]
    results = np.polyval(terms[::-1], U)
    return start, terms, FP32.encode(results + rng.uniform(-noise, noise, TILE) * FP32.ulp(results))


@pytest.mark.parametrize("noise", [0, 0.01, 0.45, 0.502])
@pytest.mark.parametrize("seed", range(4))
def test_tiles_in_any_order(seed, noise):
    rng = np.random.default_rng(seed)
    were_quiet = count_tiles(random_tile(rng, k * TILE, (-1) ** seed, noise) for k in rng.permutation(400).tolist())
    assert 200 < sum(were_quiet) < 390


def steady_tile(start, error, level=1.5, odd_step=0):
    """Its results rise by 2^-17 ULP from input to input, and the last has this error."""
    terms = (level - (error + 1023 * 2.0**-17) * FP32.ulp(level), 2.0**-7 * FP32.ulp(level), 0.0, 0.0, 0.0)
    outputs = FP32.encode(np.full(TILE, level))
    outputs[5] += odd_step
    return start * TILE, terms, outputs


@pytest.mark.parametrize(
    ("tile", "is_quiet"),
    [
        (steady_tile(9, 0.3), True),
        (steady_tile(9, 0.6), True),
        (steady_tile(9, 0.25 + 1e-8), False),
        (steady_tile(9, 0.5 - 2e-8), False),
        (steady_tile(9, -0.8 - 1e-8), False),  # It is the bin's lowest error, by less than float32 shows.
        (steady_tile(9, 0.3, odd_step=1), False),
        (steady_tile(9, 0.3, level=6.0), False),  # It has the largest absolute error.
        (steady_tile(9, 0.75, level=1.01), False),  # It has the largest relative error.
        (steady_tile(9, -0.3, level=1.0), False),
    ],
)
def test_what_keeps_a_tile_from_being_quiet(tile, is_quiet):
    assert count_tiles([steady_tile(2, 0.9), steady_tile(3, -0.8), tile]) == [False, False, is_quiet]


@pytest.mark.parametrize(("error", "is_quiet"), [(0.85, True), (-0.85, False)])
def test_the_errors_of_negative_results_keep_their_sign(error, is_quiet):
    tiles = [steady_tile(start, each, level=-1.5) for start, each in ((2, 0.9), (3, -0.8), (9, error))]
    assert count_tiles(tiles) == [False, False, is_quiet]


@pytest.mark.parametrize("ceiling", [Ceiling(0.55, False), Ceiling(np.inf, True), FREE._replace(may_be_flushed=True)])
def test_a_quiet_tile_keeps_below_the_ceiling(ceiling):
    """The records were set by inputs that were scored one by one."""
    tallies, room = new_tallies(), new_room()
    tallies.rows[["low", "high", "abs_max", "rel_max"]], tallies.worst[:], tallies.worst_at[:] = (-9, 9, 9, 9), 9, 0
    for error, is_taken in ((0.3, True), (0.6, False)):
        start, terms, outputs = steady_tile(9, error)
        tile = start, outputs, (-1, -1), np.array(terms), 0.0, None, ceiling, room
        assert count_smooth_tile(tallies.rows[0], tallies.worst, tallies.worst_at, *tile) == is_taken


def count_groups(groups, format, ceiling=FREE):
    """Both ways. Returns for each group whether it was counted as quiet."""
    fast, slow, desk, were_quiet = new_tallies(), new_tallies(), new_desk(TILE, False), []
    for turn, group in enumerate(groups):
        found = []
        for tallies, misses in ((slow, NEVER), (fast, 1)):
            desk.misses[0], left = misses, room_for_left(TILE, 1)
            arguments = (turn * 37 % 401) * TILE, group, format.encoding, None, ceiling, desk, left, 0
            found.append(left[: score_group(tallies.rows[0], tallies.worst, tallies.worst_at, *arguments)].tolist())
        assert found[0] == found[1]
        were_quiet.append(desk.misses[0] == 0)
    assert_alike(fast, slow)
    return were_quiet


def group_of(format, values, outputs, bounds=0.0, is_flushable=False):
    return Group(outputs.astype(np.uint32), values, np.full(values.size, bounds), np.full(values.size, is_flushable))


@pytest.mark.parametrize("format", [FP32, FORMATS["fp16"], FORMATS["bf16"]])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_groups_of_both_signs_and_many_binades(format, noise):
    rng = np.random.default_rng(1)

    def group():
        values = rng.choice([-1, 1], 512) * 2.0 ** (format.values.emin + rng.uniform(-4, 4, 512))
        values[::9] = np.copysign(2.0 ** np.rint(np.log2(abs(values[::9]))), values[::9])
        values[::9] += rng.uniform(-0.45, 0.45, 57) * format.ulp(values[::9])  # These lie at the ends of binades.
        outputs = format.encode(values + rng.uniform(-noise, noise, 512) * format.ulp(values))
        return group_of(format, values, outputs)

    assert 250 < sum(count_groups((group() for _ in range(400)), format)) < 390


HALF = FORMATS["fp16"]
TINIEST = 2.0**-24


@pytest.mark.parametrize(
    ("value", "output", "changes", "is_quiet"),
    [
        (1.0003, 1.0, {}, True),
        (1.0003, 1.001, {}, True),
        (2.0005, 1.999, {}, True),
        (1.0003, 1.001, {"is_flushable": True}, False),
        (1.0003, 1.0, {"bounds": 1e-8}, False),
        (1 + 2.0**-12 + 1e-10, 1.0, {"bounds": 2e-10}, False),
        (1 + 2.0**-11, 1.001, {}, False),  # It is a tie.
        (1.0003, 1.002, {}, False),  # It is over 1 ULP off.
        (65525.0, 65504.0, {}, False),  # It overflows.
        (0.6 * TINIEST, 0.0, {}, False),
        (0.1 * TINIEST, -0.0, {}, False),
        *[(1.0003, special, {}, False) for special in (np.nan, np.inf, -1.0)],
        *[(special, 1.0, {}, False) for special in (np.nan, np.inf)],
    ],
)
def test_what_keeps_a_group_from_being_quiet(value, output, changes, is_quiet):
    """The first group sets records that no other here beats."""
    records = np.resize([4e4 + 310, 4e4 - 310, 1.1 * TINIEST], 128)
    first = group_of(HALF, records, HALF.encode(np.resize([4e4, 4e4, 9 * TINIEST], 128)))
    values, outputs = np.full(64, 1.0001), np.ones(64)
    values[30], outputs[30] = value, output
    assert count_groups([first, group_of(HALF, values, HALF.encode(outputs), **changes)], HALF) == [False, is_quiet]


def test_sums_of_equal_errors_do_not_drift():
    errors = np.full(TILE, -0.3, np.float32)
    assert quiet.sums_of(errors) == pytest.approx((0.3 * TILE, -0.3 * TILE), rel=5e-7)
