"""Products and samples of several operands, each in its own format."""

import itertools
import zlib

import numpy as np
import pytest

from accuracy._formats import FORMATS
from accuracy._inputs.samples import choose_inputs
from accuracy._inputs.sets import Product, span_of
from accuracy._references.registry import find_reference
from accuracy._scoring import batches


def chosen(names, bounds=None, sample=None):
    formats = [FORMATS[name] for name in names.split(",")]
    return choose_inputs(formats, [bounds] if bounds else [], sample, 0, [], formats[0])


def values_of(inputs):
    return [format.decode(column) for format, column in zip(inputs.formats, inputs.columns, strict=True)]


@pytest.mark.parametrize("call_size", [1, 7, 1000])
def test_a_product_lists_every_tuple_in_order(call_size):
    inputs = chosen("e5m2,e4m3fn,e5m2", (-0.0001, 0.004))
    each = []
    for format in inputs.formats:
        values = format.decode(np.arange(256))
        each.append(np.flatnonzero((values >= -0.0001) & (values <= 0.004)).tolist())
    assert isinstance(inputs, Product)
    listed = [row for block in inputs.blocks(call_size) for row in zip(*inputs.operands(*block), strict=True)]
    assert listed == list(itertools.product(*each))


@pytest.mark.parametrize(("start", "stop", "is_compiled"), [(256, 1024, True), (256, 1000, False), (3, 512, False)])
def test_whole_rows_of_pairs_are_made_by_a_compiled_loop(start, stop, is_compiled, monkeypatch):
    inputs = Product([span_of(FORMATS["fp16"], (-1, -0.5)), span_of(FORMATS["e5m2"], None)])
    wanted, calls, loop = inputs.operands(start, stop), [], batches._in_rows
    monkeypatch.setattr(batches, "_in_rows", lambda *each: calls.append(each) or loop(*each))
    for found, column in zip(batches.operands_between(inputs, start, stop), wanted, strict=True):
        np.testing.assert_array_equal(found, column, strict=True)
    assert len(calls) == is_compiled


@pytest.mark.parametrize(
    "names", ["fp32,bf16", "e5m2,fp32,fp16", "fp32,fp32,fp32,fp32", ",".join(["fp16", "bf16"] * 4)]
)
@np.errstate(invalid="ignore")
def test_a_sample_has_special_and_cancelling_values_in_every_two_places(names):
    inputs = chosen(names, sample=4000)
    assert [column.dtype for column in inputs.columns] == [format.bits_dtype for format in inputs.formats]
    rows = list(zip(*(column.tolist() for column in inputs.columns), strict=True))
    assert rows == sorted(set(rows))
    for first, second in itertools.combinations(values_of(inputs), 2):
        pairs = set(zip(map(repr, first.tolist()), map(repr, second.tolist()), strict=True))
        assert pairs >= set(itertools.product(["0.0", "-0.0", "1.0", "inf", "-inf", "nan"], repeat=2))
        is_ordinary = (np.abs(first) > 1 / 16) & (np.abs(first) < 8) & (first * 2 % 1 != 0)
        assert (is_ordinary & (np.abs(np.abs(first) - np.abs(second)) <= np.abs(first) / 200)).sum() >= 3


def test_a_sample_of_four_operands_has_sums_that_cancel():
    x, y, z, w = values_of(chosen("fp32,fp32,fp32,fp32", (-8, 8), 4000))
    for terms in ([x, y, z, w], [x * y, z], [x * y, z * w]):
        assert (np.abs(sum(terms)) < np.abs(terms).min(axis=0) * 1e-5).sum() > 200


@pytest.mark.parametrize(
    ("ref", "format", "out_format", "checksums"),
    [
        ("log", "fp32", "bf16", [722592331]),
        ("log", "e4m3fn", "bf16", [688229491]),
        ("add", "fp32", "bf16", [3821031322, 179624844]),
        ("add", "e4m3fn", "bf16", [2125227516, 2789654453]),
        ("fma", "fp32", "bf16", [3127673322, 3071642036, 1149258953]),
        ("fma", "e4m3fn", "bf16", [2864948746, 2495482561, 720430027]),
    ],
)
def test_the_samples_that_baselines_rely_on_stay_as_they_are(ref, format, out_format, checksums):
    reference = find_reference(ref)[0]
    inputs = choose_inputs([FORMATS[format]] * reference.arity, (), 5000, 3, [reference], FORMATS[out_format])
    assert [zlib.crc32(column.tobytes()) for column in inputs.columns] == checksums
