"""The fast paths for large sweeps against the scorer that takes inputs one by one."""

from itertools import product

import gmpy2
import numpy as np
import pytest
from helpers import assert_same_figures, planted, results
from shares import UNARY, with_share

import accuracy
from accuracy._formats import FORMATS, FP32, Rounding
from accuracy._inputs.sets import span_of
from accuracy._references.formulas import Formula
from accuracy._references.pieces import PIECE
from accuracy._references.registry import find_reference
from accuracy._scoring import classify, fast_paths, judge, observers, rows, spots, tile_errors, tiles
from accuracy._scoring.exact import count_if_exact
from accuracy._scoring.far_tiles import count_far_tile
from accuracy._scoring.observer import Ceiling, Observer
from accuracy._scoring.ordinary import Group, count_if_ordinary, new_desk
from accuracy._scoring.setup import Formats
from accuracy._scoring.tallies import Tallies
from accuracy._workers import planning

CENTRES = (1e-40, 2.0**-40, -0.003, 0.7, 1.0, -2.61, 9.0, -87.4, 88.72, 3e38)
SETTLED_EDGES = [1, 2, -1]
"""Those at 0.5 and 1 ULP, and the total. An error within 1e-6 of another edge may count on either side of it."""
ON_AN_EDGE = {
    ("rsqrt", 2.0**-40),
    ("lgamma", 1.0),
    ("digamma", 0.7),
    ("softshrink", 3e38),
    ("tanhshrink", 2.0**-40),
    ("tanhshrink", 3e38),
}
"""Around these inputs, `nearly` has such an error."""


def nearly(name, format=FP32):
    """The function, now and then some steps off, and seldom far off."""

    def kernel(x):
        bits = x.view(np.uint32)
        right = format.encode(find_reference(name)[0].estimate(FP32.decode(bits))[0])
        scattered = bits * np.uint32(2654435761) >> np.uint32(16)
        moved = right + (scattered % 5 == 0) * (bits >> 12 & 3) * (bits >> 14 & 1)
        return np.where(scattered == 77, bits, moved).astype(np.uint32).view(np.float32)

    return kernel


@pytest.fixture
def seen(monkeypatch):
    """The sizes of the batches that are scored one by one."""
    sizes = []

    class Counter(Observer):
        def see_batch(self, batch):
            sizes.append(batch.scored.outputs.size)

        def tables(self):
            return {}

    monkeypatch.setattr(observers, "OBSERVERS", [*observers.OBSERVERS, Counter])
    return sizes


@pytest.fixture
def both_ways(monkeypatch, seen):
    """Sweeps with the fast paths and without, and returns how many inputs they took. Small sweeps act as large ones."""
    monkeypatch.setattr(planning, "SMALL", 1 << 14)
    monkeypatch.setattr("accuracy._runners.numpy_runner._UFUNC_FACTOR", 1)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 1 << 17)

    def sweep(*arguments, is_on_an_edge=False, **options):
        seen.clear()
        slow = accuracy.sweep(*arguments, **options, no_fast_paths=True)
        assert sum(seen) == slow.inputs
        seen.clear()
        fast = accuracy.sweep(*arguments, **options)
        assert_same_figures(fast, slow)
        counts = [np.cumsum([bucket["count"] for bucket in run.to_dict()["histogram"]]) for run in (fast, slow)]
        edges = SETTLED_EDGES if is_on_an_edge else slice(None)
        assert counts[0][edges].tolist() == counts[1][edges].tolist()
        return fast.inputs - sum(seen)

    return sweep


@pytest.mark.parametrize("name", with_share(UNARY, "log sin silu relu"))
def test_tiles(name, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)  # bins as wide as those of a large sweep
    taken = {
        centre: both_ways(
            nearly(name), "fp32", ref=name, range=around(centre), is_on_an_edge=(name, centre) in ON_AN_EDGE
        )
        for centre in CENTRES
    }
    # Tiles end where a result underflows, overflows or swings, which no function does at more than four centres.
    assert sum(count > 20_000 for count in taken.values()) >= len(CENTRES) - 4, taken
    assert min(taken[centre] for centre in (2.0**-40, -0.003, 0.7, 1.0, -2.61)) > 20_000, taken


@pytest.mark.parametrize("centre", [1e-30, -1.19, -20.0, -95.0])
@pytest.mark.parametrize("kernel", [nearly("mish"), lambda x: x * np.float32(0.3)])
def test_polynomials_for_the_inputs_that_tiles_leave(kernel, centre, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    both_ways(kernel, "fp32", ref="x*tanh(log(1 + exp(x)))", range=around(centre))


@pytest.mark.parametrize(("centre", "is_defined"), [(1.3, True), (-1.3, False)])
def test_tiles_count_a_gradient_only_where_its_function_is_defined(centre, is_defined, both_ways, monkeypatch):
    """The gradient is rounded twice, and any answer is correct for x < 0."""
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    options = {"ref": "3*log(x)", "grad": True, "runner": "torch", "range": (centre, centre + 0.007)}
    taken = both_ways(lambda x: torch.log(x * 5) * 3, "fp32", **options)
    run = accuracy.sweep(lambda x: torch.log(x * 5) * 3, "fp32", **options)
    assert (taken > 20_000) == is_defined
    assert (run.outcomes["misrounded"] > 0) == is_defined


@pytest.mark.parametrize("bounds", [(0.75, 0.7501), (1, 1.01), (1.4, 1.5), (1e-45, 1e-39)])
def test_sweeps_with_narrow_bins(both_ways, bounds):
    """A tile would span several bins there, so the inputs are estimated. Wrong ones of a subnormal are left."""
    taken = both_ways(nearly("log"), "fp32", ref="log", range=bounds)
    assert taken > 0.3 * accuracy.sweep(np.log, "fp32", range=bounds).inputs or bounds == (0.75, 0.7501)


def around(centre, reach=30_001):
    return tuple(FP32.decode(FP32.from_rank(FP32.rank(FP32.encode(centre)) + np.array([-reach, reach + 2]))))


@pytest.mark.parametrize(
    ("name", "centre"),
    [
        *[("sin", 2.0**30), ("cos", -3e20), ("tan", 3e38), ("sin", 70_000)],
        *[("j0", -1e9), ("j1", -(2.0**20)), ("j1", 3e38), ("y0", 1e5), ("y1", 1e20), ("spherical_j0", -1e12)],
        *[("square", -1.5), ("square", 2.0**-63), ("square", 1e-21), ("pown", 1.7e19), ("rrelu", -5.3)],
        ("x*0.375 if x < 1.5 else x*x", 1.25),
    ],
)
def test_estimates_made_on_the_spot(name, centre, both_ways, monkeypatch):
    left = []
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    monkeypatch.setattr(fast_paths.FastPaths, "_by_estimates", None)
    monkeypatch.setattr(fast_paths, "score_spot", lambda *each: left.append(spots.score_spot(*each)) or left[-1])
    assert both_ways(nearly(name), "fp32", ref=name, range=around(centre)) > 59_000
    assert left


@pytest.mark.parametrize(
    ("name", "centre"),
    [("x*0.375 if x < 1.3125 + 2**-10 else x*x", 1.3125 + 2**-10), ("y0", -1e9), ("j0", 63.9), ("square", 1e-39)],
)
def test_no_one_loop_estimates_these_inputs(name, centre, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    monkeypatch.setattr(fast_paths, "score_spot", None)
    both_ways(nearly(name), "fp32", ref=name, range=around(centre, 20_001), is_on_an_edge=True)


@pytest.mark.parametrize(
    ("kernel", "ref", "centre"),
    [
        *product([np.exp, np.negative, lambda x: np.log(x) * np.float32(1.0001), np.ones_like], ["log"], [1.0, 5.3]),
        *product([np.exp, np.negative], ["log"], [0.3]),
        *product([np.zeros_like, lambda x: x * np.float32(1e-42)], ["log"], [0.3, 5.3]),
        *(
            (kernel, *constant)
            for kernel in (np.positive, np.negative, np.zeros_like, lambda x: x * np.float32(1e-30))
            for constant in (("diff(gelu(x), x)", 1e30), ("atan", -1e30), ("relu6", 7.0), ("relu", -7.0))
        ),
    ],
)
def test_a_kernel_that_is_far_off_everywhere(kernel, ref, centre, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    assert both_ways(kernel, "fp32", ref=ref, range=around(centre)) > 50_000


def scrambled(function, format, seed, share):
    """The function in float64, with a share of its outputs a few steps off, and a few of them special."""
    specials = format.encode([0.0, -0.0, np.inf, -np.inf, np.nan, format.largest, -1.0])

    def kernel(*operands):
        mixed = np.full(operands[0].size, seed, np.uint64)
        for x in operands:
            mixed = (mixed ^ x.view(f"u{x.itemsize}")) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(29)
        mixed = (mixed >> np.uint64(32)).astype(np.int64)
        bits = format.encode(function(*(x.astype(np.float64) for x in operands))).astype(np.int64)
        bits += (mixed % 1000 < 1000 * share) * ((mixed >> 10) % 5 - 2)
        bits = np.where((mixed >> 14) % 3000 == 0, specials[mixed % specials.size], bits)
        return bits.astype(format.bits_dtype).view(format.dtype)

    return kernel


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("function", "format", "bounds"),
    [(np.divide, "bf16", (-3e-38, 3e-38)), (np.multiply, "fp16", (240, 290)), (np.power, "bf16", (0.5, 6))],
)
def test_pairs_with_scattered_errors(function, format, bounds, seed, both_ways):
    kernel = scrambled(function, FORMATS[format], seed, 0.01)
    assert both_ways(kernel, format, ref=function.__name__[:3], range=bounds) > 20_000


@pytest.mark.parametrize("share", [0.002, 0.4])
@pytest.mark.parametrize(("name", "centre"), [("sin", 1.5708), ("sin", 1e9), ("sqrt", 4.0), ("tanh", 9.0), ("log", -1)])
def test_properties_on_the_fast_paths(name, centre, share, both_ways, monkeypatch):
    """The breaks of monotonicity are also counted from the outputs of neighbours, where the function only rises."""
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 5 * tiles.TILE)
    kernel, bounds = scrambled(getattr(np, name), FP32, 1, share), around(centre)
    options = {"ref": name, "range": bounds, "properties": True}
    assert both_ways(kernel, "fp32", **options) > (40_000 if share < 0.1 else -1)
    fast, slow = (accuracy.sweep(kernel, "fp32", **options, no_fast_paths=way).to_dict() for way in (False, True))
    assert fast["properties"] == slow["properties"]
    if name in ("sqrt", "tanh"):
        low, high = FP32.encode(bounds)
        y = kernel(np.arange(low, high + 1, dtype=np.uint32).view(np.float32))
        assert fast["properties"]["not_monotonic"]["count"] == np.count_nonzero(y[1:] < y[:-1]) > 0


def test_a_kernel_may_change_its_operand_and_reuse_its_result(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 1 << 13)
    held = np.empty(1 << 13, np.float32)

    def kernel(x):
        result = np.sqrt(x, out=held[: x.size])
        result[::97] = 5
        x[:] = 0
        return result

    both_ways(kernel, "fp32", ref="sqrt", range=around(2.0))
    run = accuracy.sweep(kernel, "fp32", ref="sqrt", range=around(2.0))
    assert 600 < run.outcomes["misrounded"] < 640


def test_tiles_with_rules(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    assert both_ways("ascend.log", "fp32", range=("0x007f0000", "0x00810000"), allow="flush-inputs")


@pytest.mark.parametrize(
    ("kernel", "bounds"),
    [("ascend.max", (-1e-38, 1e-38)), (lambda x, y: np.where(x == 3, y, np.maximum(x, y)), (1, 8))],
)
def test_exact_outputs(both_ways, kernel, bounds):
    assert both_ways(kernel, "bf16", ref="max", range=bounds) > 20_000


def test_any_number_of_workers_gives_the_same_run():
    runs = [accuracy.sweep("ascend.digamma", "fp32", range=(-4, -2), workers=count) for count in (1, 3)]
    assert results(runs[0]) == results(runs[1])
    assert runs[0].to_dict()["arbitrated"] <= runs[0].inputs / 100_000


@pytest.mark.parametrize(
    ("kernel", "low"),
    [(np.sin, 2.0**-30), (np.tanh, 32), (np.expm1, 2.0**-24), (np.log1p, 2.0**-100), (np.exp, 2.0**-25)],
)
def test_binades_beside_a_tie_or_a_power_of_two_stay_away_from_the_arbiter(kernel, low):
    run = accuracy.sweep(kernel, "fp32", range=(low, low * 1.49))
    assert run.to_dict()["arbitrated"] <= run.inputs / 100_000
    assert run.outcomes["undecided"] == 0


@pytest.mark.parametrize(("distance", "is_taken"), [(2.0**-28, False), (2.0**-26, True)])
def test_a_tile_allows_for_the_roundings_of_its_own_polynomial(distance, is_taken):
    """The polynomial is exact, but lies so many ULP from a tie. Five roundings could carry it across 2^-28."""
    pieces, start = np.zeros(1, PIECE), 0x3F800000
    pieces["start"], pieces["stop"] = start, start + tiles.TILE
    pieces["coefficients"][0, 0] = 1.5 + (0.5 - distance) * 2.0**-23
    tallies = Tallies(span_of(FP32, None), (start, start + tiles.TILE), 20, Formats((FP32,), FP32))
    outputs = FP32.encode(np.full(tiles.TILE, 1.5))
    left = tiles.score_tiles(
        tallies.rows,
        tallies.borders,
        tallies.worst,
        tallies.worst_at,
        start,
        outputs,
        False,
        pieces,
        True,
        None,
        Ceiling(np.inf, False),
    )
    assert left.tolist() == ([] if is_taken else [[start, start + tiles.TILE]])


@pytest.mark.parametrize(("kernel", "format"), [(np.tanh, "bf16"), (np.sin, "bf16"), (np.add, "e5m2")])
def test_regions_and_shortcuts_agree_with_the_general_evaluation(kernel, format, monkeypatch):
    fast = accuracy.sweep(kernel, format)
    monkeypatch.setattr(Formula, "regions", None)
    assert_same_figures(fast, accuracy.sweep(kernel, format, no_fast_paths=True))


@pytest.mark.parametrize(("bound", "is_taken"), [(2.0**-8, True), (2.0**-6, False)])
def test_no_group_is_counted_with_a_loose_bound(bound, is_taken):
    tallies, desk = Tallies(span_of(FP32, None), (0, 64), 20, Formats((FP32,), FP32)), new_desk(64, False)
    tallies.worst[:], tallies.worst_at[:], desk.results[:] = 9, 0, 1.5
    values, bounds = np.full(64, 1.5 + FP32.ulp(1.5) / 8), np.full(64, bound * FP32.ulp(1.5))
    group = Group(FP32.encode(values), values, bounds, np.zeros(64, np.bool_))
    rest = group, FP32.encoding, Ceiling(np.inf, False), desk
    assert count_if_ordinary(tallies.rows[0], tallies.worst, tallies.worst_at, 0, *rest) == is_taken


@pytest.mark.parametrize("seed", range(40))
def test_whole_groups_agree_with_single_inputs(seed):
    """Each group is ordinary but for one input, which is moved to a place where something is decided."""
    rng = np.random.default_rng(seed)
    format, taken = FORMATS[("fp16", "bf16", "fp32", "e4m3fn")[seed % 4]], 0
    for attempt in range(60):
        values = rng.uniform(1.3, 1.7, 64) * rng.choice([-1, 1], 64) * 2.0 ** rng.integers(-3, 4, 64)
        bounds, outputs = np.abs(values) * 2.0**-49 * rng.integers(2), format.encode(values).astype(np.uint32)
        outputs += (rng.random(64) < 0.1 * (attempt % 2)).astype(np.uint32)
        near = rng.choice([0, 1, 1.5, 2, format.smallest_normal, format.smallest_normal / 4, format.largest])
        at, offset = rng.integers(64), rng.choice([0, 0.25, 0.5, 0.3, 0.7, 1e-6, 3]) * rng.choice([-1, 1])
        values[at] = (near + offset * format.ulp(near)) * rng.choice([-1, 1])
        bounds[at] = format.ulp(near) * rng.choice([0, 0, 2.0**-30, 2.0**-10, 2.0**-6])
        rank = format.rank(format.encode(np.clip(values[at], format.lowest, format.largest))) + rng.integers(-2, 3)
        outputs[at] = format.from_rank(np.clip(rank, -format.max_bits, format.max_bits))
        outputs[at] = rng.choice([outputs[at], format.nan_bits, outputs[at] ^ format.sign_bit], p=[0.8, 0.1, 0.1])
        fast, slow = (Tallies(span_of(FP32, None), (0, 64), 20, Formats((FP32,), format)) for _ in range(2))
        group, desk = Group(outputs, values, bounds, np.zeros(64, np.bool_)), new_desk(64, False)
        desk.results[:] = format.decode(outputs)
        rest = group, format.encoding, Ceiling(np.inf, False), desk
        if count_if_ordinary(fast.rows[0], fast.worst, fast.worst_at, 0, *rest):
            taken += 1
            scores = classify._classify(outputs, values, bounds, format.encoding, None, True)
            assert not classify._doubtful(scores, format.encoding, None, 0.0, False).size
            assert not classify.near_an_edge(scores, format).size
            assert not scores.fits.any()
            slow.count(np.array([[0, 64]]), scores, np.zeros(0, np.int64), 0)
            for name in set(fast.rows.dtype.names) - {"abs_max", "rel_max"}:
                np.testing.assert_allclose(fast.rows[name], slow.rows[name], 0, 1e-12, err_msg=name)
            assert (fast.worst.tolist(), fast.worst_at.tolist()) == (slow.worst.tolist(), slow.worst_at.tolist())
    assert 3 <= taken <= 50


@pytest.mark.parametrize("kernel", [np.log, lambda x: np.where(x > -1.05, np.float32(0), np.log(x))])
def test_calls_whose_outputs_are_all_the_same(kernel, both_ways, monkeypatch):
    repeats, repeat = [], Tallies.repeat_in_checksums
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 4)
    monkeypatch.setattr(Tallies, "repeat_in_checksums", lambda *each: (repeats.append(each), repeat(*each)))
    both_ways(kernel, "fp32", ref="log", range=(-1.12, -1.003))
    assert len(repeats) >= 3


@pytest.mark.parametrize(
    ("ref", "output", "is_right"), [("tanh", 1.0, True), ("tanh", 0.99999994, False), ("exp(-x*x)", 0.0, True)]
)
def test_a_call_with_one_output_and_one_result_is_counted_at_one_stroke(ref, output, is_right, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 2)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 5 * tiles.TILE + 3)
    calls = []
    monkeypatch.setattr(fast_paths, "score_tiles", lambda *each: calls.append(tiles.score_tiles(*each)) or calls[-1])
    both_ways(lambda x: np.full_like(x, output), "fp32", ref=ref, range=(40, 40.3))
    # No call is a whole number of tiles, so only the one stroke leaves nothing of it.
    assert (sum(not left.size for left in calls) >= 4) == is_right


def test_one_output_for_a_call_is_wrong_where_the_result_changes(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 1)
    options = {"ref": "1 if x < 40.25 else 1 + 2**-23", "range": (40, 40.49)}
    both_ways(np.ones_like, "fp32", **options)
    assert accuracy.sweep(np.ones_like, "fp32", **options).outcomes["correct"] == 1 << 16


@pytest.mark.parametrize(("bound", "is_taken"), [(0.0, True), (1e-300, False)])
def test_an_output_that_equals_its_estimate_is_exact_only_without_a_bound(bound, is_taken):
    tallies = Tallies(span_of(FP32, None), (0, 64), 20, Formats((FP32,), FP32))
    values, bounds = np.arange(64.0), np.where(np.arange(64) == 30, bound, 0.0)
    assert count_if_exact(tallies.rows[0], tallies.worst, tallies.worst_at, 0, values, values, bounds) == is_taken


@pytest.mark.parametrize("format", ["fp16", "bf16"])
@pytest.mark.parametrize("name", rows._OPERATIONS)
def test_whole_rows_of_pairs(name, format, both_ways, monkeypatch):
    """Some groups overflow, underflow or are NaN throughout. A call holds the ends of several rows."""
    scored = []
    monkeypatch.setattr(fast_paths, "score_row", lambda *each: scored.append(each) or rows.score_row(*each))
    spelling = {"sub": "subtract", "mul": "multiply", "div": "divide", "pow": "power", "max": "fmax", "min": "fmin"}
    kernel = scrambled(getattr(np, spelling.get(name, name)), FORMATS[format], 0, 0.0001)
    first = (-301, -300) if format == "fp16" else (0.99, 1.01)
    assert both_ways(kernel, format, ref=name, range=[first, (-np.inf, np.inf)]) > 200_000
    assert len(scored) >= 3


@pytest.mark.parametrize("name", ["sqrt", "reciprocal", "log"])
@pytest.mark.parametrize("centre", [1.0, 4.0, 3e20])
def test_tiles_count_wrong_outputs_only_if_they_keep_the_properties(name, centre, both_ways, monkeypatch):
    """The kernel is often one step off but monotonic, except for a rare step back. It misses some exact results."""

    def kernel(x):
        bits = x.view(np.uint32)
        outputs = (getattr(np, name)(x.astype(np.float64)) * (1 + 0.7 * 2.0**-23)).astype(np.float32)
        return (outputs.view(np.uint32) + 2 * (bits % 6143 == 0).astype(np.uint32)).view(np.float32)

    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    options = {"ref": name, "range": around(centre), "properties": True}
    both_ways(kernel, "fp32", **options)
    fast, slow = (accuracy.sweep(kernel, "fp32", **options, no_fast_paths=way).to_dict() for way in (False, True))
    assert fast["properties"] == slow["properties"]
    assert fast["properties"]["not_monotonic"]["count"] or name != "sqrt"


@pytest.mark.parametrize(
    "kernel, x",
    [
        ("fixed.digamma", -4.5457329750061035),
        ("fixed.digamma", -39.9700927734375),
        ("ascend.digamma", 0.23843561112880707),
    ],
)
def test_an_error_beside_the_edge_at_1_ulp_is_counted_on_its_side(kernel, x):
    run = accuracy.sweep(kernel, "fp32", range=(x, x))
    with gmpy2.context(precision=200):
        exact = gmpy2.digamma(x)
        error = float(abs(float(run.outputs["y"][0]) - exact)) / FP32.ulp(float(exact))
    assert abs(error - 1.000001) < 1e-7
    assert run.over_1_ulp == (error > 1.000001)


def test_a_nan_among_outputs_that_polynomials_count_is_made_canonical(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 2)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 2 * tiles.TILE)
    searched, search = [], judge.has_other_nan
    monkeypatch.setattr(judge, "has_other_nan", lambda *each: searched.append(1) or search(*each))
    bounds, odd_one = (5, 5 + 2.0**-5 - 2.0**-21), int(FP32.encode(5.01))
    kernels = [planted(np.log, {odd_one: nan}) for nan in (0x7FC00000, 0xFFC00123)]
    runs = [accuracy.sweep(kernel, "fp32", ref="log", range=bounds) for kernel in kernels]
    assert runs[0].crc32 == runs[1].crc32
    assert 2 <= len(searched) <= 8
    both_ways(kernels[1], "fp32", ref="log", range=bounds)


def test_outputs_that_a_spot_has_all_counted_are_not_searched_for_nans(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 2)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 2 * tiles.TILE)
    searched, search = [], judge.has_other_nan
    monkeypatch.setattr(judge, "has_other_nan", lambda *each: searched.append(1) or search(*each))
    kernels = [planted(np.sin, {int(FP32.encode(1e20)): nan}) for nan in (0x7FC00000, 0xFFC00123)]
    runs = [accuracy.sweep(kernel, "fp32", ref="sin", range=around(1e20)) for kernel in kernels]
    assert runs[0].crc32 == runs[1].crc32
    assert 2 <= len(searched) <= 8
    both_ways(kernels[1], "fp32", ref="sin", range=around(1e20))


def test_other_nans_where_nan_is_right_are_made_canonical(both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 2)
    options = {"ref": "log", "range": (-5 - 2.0**-5 + 2.0**-21, -5)}  # These are whole tiles.
    assert both_ways(lambda x: (x.view(np.uint32) | 0x7FC00000).view(np.float32), "fp32", **options) == 1 << 16


def test_rows_of_powers_take_the_evenly_spaced_way(both_ways, monkeypatch):
    options = {"ref": "pow", "range": [(1.3, 1.301), (0, 65504)]}
    assert both_ways(np.power, "fp16", **options, is_on_an_edge=True) > 31_000
    # The loops now run as Python, where the calls can be seen.
    taken, fill = [], rows.fill_even_powers
    monkeypatch.setattr(fast_paths, "score_row", rows.score_row.py_func)
    monkeypatch.setattr(rows, "_score_groups", rows._score_groups.py_func)
    monkeypatch.setattr(rows, "row_of", lambda each, *_: each.view(np.recarray)[0])
    monkeypatch.setattr(rows, "fill_even_powers", lambda *each: taken.append(fill(*each)) or taken[-1])
    accuracy.sweep(np.power, "fp16", **options)
    assert sum(taken) > 0.8 * len(taken) > 20


def test_a_row_of_powers_of_nan():
    y, values = np.array([0.0, -0.0, 1.0, -np.inf, np.nan]), np.empty(5)
    rows._fill(rows._POW, np.nan, y, values)
    assert list(map(repr, values.tolist())) == [repr(float(gmpy2.nan() ** gmpy2.mpfr(each))) for each in y.tolist()]


@pytest.mark.parametrize("neighbours", [0, 1, 2])
def test_an_error_beside_a_quarter_is_counted_on_its_side_in_any_batch(neighbours):
    """The float64 of tan(x) lies on either side of the edge, depending on how it is computed."""
    x = np.float32(4.022948997086984e35)
    with gmpy2.context(precision=200):
        exact = gmpy2.tan(float(x))
        y = np.float32(exact)
        assert -1e-9 < float(abs(float(y) - exact)) / FP32.ulp(float(exact)) - 0.25 < 0
    last = FP32.decode(FP32.encode(x) + neighbours)
    run = accuracy.sweep(lambda xs: np.where(xs == x, y, np.float32(np.nan)), "fp32", ref="tan", range=(x, last))
    assert [bucket["count"] for bucket in run.to_dict()["histogram"]][:2] == [1, 0]


@pytest.mark.parametrize(
    ("kernel", "ref", "centre", "is_taken"),
    [
        (np.sqrt, "cbrt", -5.3, True),  # It gives NaN.
        (np.exp, "log", 200.3, True),  # It gives an infinity.
        (np.abs, "log", -5.3, True),  # It misses NaN.
        (np.zeros_like, "log", -5.3, True),  # The rule `saturate` would excuse it.
        (np.ones_like, "exp", 200.3, True),  # It misses an infinity.
        (lambda x: np.where(x.view(np.uint32) % 5000 == 77, np.float32(0), x), "log", -5.3, False),
        (lambda x: np.where(x.view(np.uint32) % 5000 == 77, np.float32(np.nan), x), "log", -5.3, False),
        (lambda x: np.where(x.view(np.uint32) % 5000 == 77, x, np.float32(np.nan)), "log", 5.3, False),
        (lambda x: np.full_like(x, np.nan), "cbrt", 1e-39, False),
        (lambda x: np.full_like(x, np.inf), "exp", 88.72284, None),  # It is right from some input on.
        (lambda x: np.full_like(x, np.nan), "log", 65536, None),  # The everyday inputs end there.
    ],
)
def test_calls_in_which_every_input_has_the_same_fault(kernel, ref, centre, is_taken, both_ways, monkeypatch):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 2)
    monkeypatch.setattr("accuracy._runners.runner.Runner.call_size", 3 * tiles.TILE)
    options = {"ref": ref, "range": around(centre)}
    taken = both_ways(kernel, "fp32", **options)
    assert is_taken is None or (taken > 25_000 if is_taken else taken < 20)
    fast, slow = (accuracy.sweep(kernel, "fp32", **options, no_fast_paths=way).to_dict() for way in (False, True))
    for key in ("faults", "findings", "suggestions", "crc32"):
        assert fast[key] == slow[key], key


@pytest.mark.parametrize(
    ("result", "is_taken"), [(1.0, True), (-6.0, True), (0.0, False), (1e-40, False), (np.nan, False)]
)
def test_a_far_tile_of_a_constant_needs_a_normal_result(result, is_taken):
    start = int(FP32.encode(1024.0))
    tallies = Tallies(span_of(FP32, None), (start, start + tiles.TILE), 20, Formats((FP32,), FP32))
    outputs = np.arange(start, start + tiles.TILE, dtype=np.uint32)
    tile = start, outputs, result, None, Ceiling(np.inf, False), tile_errors.new_room()
    assert tiles._constant_tile(tallies.rows[0], tallies.worst, tallies.worst_at, *tile) == is_taken
    steps = FP32.rank(outputs).astype(np.int64) - FP32.rank(FP32.encode(result))
    assert tallies.rows["steps_sum"][0] == is_taken * steps.sum()


@pytest.mark.parametrize(("odd_one", "is_taken"), [(7.0, True), (-0.0, True), (np.inf, False), (1.5, False)])
def test_a_far_tile_takes_only_outputs_that_are_finite_and_all_on_one_side(odd_one, is_taken):
    """The result is 1.5 and a little, so the outputs of -3 lie below it."""
    tallies = Tallies(span_of(FP32, None), (0, tiles.TILE), 20, Formats((FP32,), FP32))
    outputs = FP32.encode([-abs(odd_one) if is_taken else odd_one] + [-3.0] * (tiles.TILE - 1))
    room = tile_errors.new_room()
    tile = 0, outputs, (1.5 * 2**23 + 0.1, 0.0, 0.0, 0.0, 0.0), 0, 2.0**-27, Ceiling(np.inf, False), room
    assert count_far_tile(tallies.rows[0], tallies.worst, tallies.worst_at, *tile) == is_taken
    steps = FP32.rank(FP32.encode(1.5)) - FP32.rank(outputs).astype(np.int64)
    assert tallies.rows["steps_sum"][0] == is_taken * steps.sum()


@pytest.mark.parametrize("off", [0, 1, -3])
@pytest.mark.parametrize(("name", "centre"), [("sin", 1e-20), ("atan", 1e30), ("neg", 5.3), ("tanh", -1e-30)])
def test_tiles_with_one_error(name, centre, off, both_ways, monkeypatch):
    """One output in many leaves the line."""

    def kernel(x):
        right = FP32.encode(find_reference(name)[0].estimate(x.astype(np.float64))[0])
        return (right.astype(np.int64) + off + (x.view(np.uint32) % 9001 == 0)).astype(np.uint32).view(np.float32)

    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)
    assert both_ways(kernel, "fp32", ref=name, range=around(centre)) > 50_000


@pytest.mark.parametrize(
    ("terms", "stride", "is_one"),
    [((9e6, 1024, 0), 1, True), ((9e6, 0, 1e-20), 0, True), ((9e6, 1024, 1e-8), 1, False), ((9e6, 1024, 0), 2, False)],
)
def test_a_tile_has_one_error_only_if_float64_says_so(terms, stride, is_one):
    outputs = (np.arange(tiles.TILE) * stride).astype(np.uint32)
    assert tile_errors.has_one_error(outputs, (*map(float, terms), 0.0, 0.0), 1.0) == is_one


@pytest.mark.parametrize("edge", [0.25, 0.5, 1.5, 700.5])
@pytest.mark.parametrize("distance", [-(2.0**-20), -(2.0**-28), 2.0**-28, 2.0**-24])
def test_float32_does_not_decide_beside_an_edge(edge, distance):
    room = tile_errors.new_room()._replace(errors=np.full(tiles.TILE, 0.1))
    room.errors[77] = -(error := edge + distance)
    tile_errors.figures_of(room)
    above_quarter, above_half, clearance = tile_errors.counts_of(room, error, 2.0**-27)
    assert (above_quarter, above_half) == (error > 0.25, error > 0.5)
    assert clearance <= abs(distance)
    assert (clearance > 2.0**-27) == (abs(distance) > 2.0**-27)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("allow", [[], ["flush-inputs"]])
@pytest.mark.parametrize(
    ("ref", "flushes"), [("log(abs(x))", False), ("log(abs(x))", True), ("1 + x*2**110", True), ("1 + x*2**110", False)]
)
def test_wrong_outputs_for_subnormals_are_counted_only_if_none_may_be_flushed(
    ref, flushes, allow, sign, both_ways, monkeypatch
):
    monkeypatch.setattr("accuracy._inputs.sets._MOST_BINS", 8)

    def kernel(x):
        scattered = x.view(np.uint32) * np.uint32(2654435761) >> np.uint32(16)
        is_flushed = (scattered % 1001 == 0) & flushes
        right = FP32.encode(find_reference(ref)[0].estimate(np.where(is_flushed, 0 * x, x).astype(np.float64))[0])
        return (right + ((scattered % 3 == 1) & ~is_flushed)).view(np.float32)

    options = {"ref": ref, "range": around(sign * 1e-38), "allow": allow}
    taken = both_ways(kernel, "fp32", **options, is_on_an_edge="log" not in ref)
    fast, slow = (accuracy.sweep(kernel, "fp32", **options, no_fast_paths=way)._record for way in (False, True))
    assert fast.total["fits"].tolist() == slow.total["fits"].tolist()
    assert fast.total["fits"].any() == flushes
    assert (taken > 20_000) == (not flushes and not allow)


@pytest.mark.parametrize(
    ("format", "first"), [("fp16", (1.245, 1.252)), ("fp16", (6.08e-5, 6.12e-5)), ("bf16", (-2.05, -1.98))]
)
@pytest.mark.parametrize(("name", "function"), [("div", np.divide), ("pow", np.power), ("add", np.add)])
def test_rows_count_misrounded_pairs_into_the_heat_map(name, function, format, first, both_ways):
    """The kernel rounds toward zero and flushes subnormal operands. The rows have two leading bytes."""
    out = FORMATS[format]

    def kernel(*operands):
        x, y = (np.where(np.abs(each) < out.smallest_normal, 0 * each, each).astype(np.float64) for each in operands)
        return out.encode(function(x, y), Rounding.TOWARD_ZERO).view(out.dtype)

    options = {"ref": name, "range": [first, (-np.inf, np.inf)]}
    taken = both_ways(kernel, format, **options, is_on_an_edge=True)
    fast, slow = (accuracy.sweep(kernel, format, **options, no_fast_paths=way) for way in (False, True))
    assert fast._record.tables["heat"].tolist() == slow._record.tables["heat"].tolist()
    assert fast._record.total["fits"].tolist() == slow._record.total["fits"].tolist()
    assert fast.to_dict()["findings"] == slow.to_dict()["findings"]
    assert taken > fast.outcomes["correct"] * (0.9 if (name, format) == ("pow", "bf16") else 1)
