"""The choice of a reference: what is inferred, what is refused, and what a run says when the choice looks wrong."""

import ctypes
import functools
import pickle
import re
import shlex
from pathlib import Path

import cloudpickle
import jax
import jax.numpy as jnp
import numpy as np
import oracle
import pytest
import scipy.special
import torch
from helpers import nonzero, write
from torch.nn import functional

import accuracy
from accuracy._formats import FP32
from accuracy._references.libraries import C_LIBRARY, LIBRARIES
from accuracy._references.meanings import Extends, Only, Passed, Required, Selects
from accuracy._references.registry import built_in
from accuracy._runners.identity import identify_function
from accuracy._runners.registry import open_runner
from accuracy._runners.runner import Kernel
from accuracy._support.errors import unknown
from accuracy._support.loading import load_module, split_name
from accuracy._sweeps.naming import former_name
from accuracy._workers.job import Job
from accuracy._workers.reference_choice import choose_reference
from accuracy.testing import assert_ulp

# Ties, both signs and several sizes, so that no two references agree on them all.
BENIGN = np.array([-3.25, -2.5, -1.5, -0.75, -0.5, 0.25, 0.5, 0.875, 1.5, 2.5, 4.0, np.nan])
UNUSUAL = {
    **dict.fromkeys(("alpha", "beta", "b", "delta", "value", "scale", "base", "max", "a_max", "max_val"), 2.5),
    **dict.fromkeys(("min", "a_min", "min_val", "threshold", "shift"), -0.625),
    **dict.fromkeys(("negative_slope", "input_scale", "lambd", "upper", "rtol", "atol"), 0.8),
    **dict.fromkeys(("eps", "lower"), 0.3),
    "decimals": 1,
    "y": 3,
    "equal_nan": True,
}
WITHOUT_DEFAULTS = ("threshold", "pown")
OWN = """
    import numpy as np
    import torch

    def rsqrt(x, iterations=1): return 1 / np.sqrt(x)
    def round(x, decimals=0): return np.rint(x)
    def sinc(x): return np.sinc(x)
    def softplus(x, beta=1): return np.logaddexp(0, x * beta) / beta
    def log(x, base=2): return np.log2(x)
    def maximum(x, y): return np.maximum(x, y)
    def gelu(x, approximate="none"): return x
    def fast(x): return x
    activation = torch.nn.GELU("tanh")
    exp = np.expm1
"""

CLIP_NEEDS_BOTH_ENDS = np.lib.NumpyVersion(np.__version__) < "2.1.0"
ZERO_AT_NAN = ("sign", "heaviside", *(["softshrink"] if torch.__version__ < (2, 13) else []))
"""torch gives 0 for these at NaN. Its softshrink does so in 2.4, and no longer in 2.13."""


def chosen(kernel, ref=None, **params):
    job = Job(Kernel(kernel, (FP32,), FP32, params=params), ref=ref)
    runner = open_runner(job.kernel)
    return choose_reference(job, runner), runner


def assert_fits(kernel, params):
    choice, runner = chosen(kernel, **params)
    name = choice.reference.name
    columns = [axis.ravel() for axis in np.meshgrid(*[BENIGN] * choice.reference.arity)]
    wanted = oracle.rounded(oracle.exact(name, *columns, **choice.params), "fp32")
    found = FP32.decode(runner.run([FP32.encode(column) for column in columns]).bits)
    judged = ~np.isnan(columns[0]) | (name not in ZERO_AT_NAN)
    np.testing.assert_allclose(found[judged], wanted[judged], rtol=2e-5, atol=1e-6, err_msg=f"{kernel} {params}")
    return choice


def settings(meaning):
    """The fewest parameters, then each value that a rule names, and an unusual one for each that is passed on."""
    fewest = {name: rule.value for name, rule in meaning.rules.items() if isinstance(rule, Required)}
    fewest |= {name: UNUSUAL[name] for name in meaning.rules if meaning.ref in WITHOUT_DEFAULTS and name in UNUSUAL}
    yield fewest
    for name, rule in meaning.rules.items():
        values = [rule.value] if isinstance(rule, Only) else [*rule.refs] if isinstance(rule, Selects) else []
        values += [UNUSUAL[name]] if isinstance(rule, Passed | Extends) else []
        values += [rule.plain] if isinstance(rule, Extends) and rule.plain is not None else []
        both = {"a_min": None, "a_max": None} if name in ("a_min", "a_max") else {}  # NumPy wants neither or both.
        yield from (fewest | both | {name: value} for value in values)


@pytest.mark.parametrize("prefix", LIBRARIES)
def test_every_library_function_fits_its_reference(prefix):
    place, path = split_name(prefix)
    home = functools.reduce(getattr, path.split(".")[:-1], load_module(place, Path()))
    present = {name: meaning for name, meaning in LIBRARIES[prefix].items() if hasattr(home, name)}
    assert len(present) >= 0.8 * len(LIBRARIES[prefix]), "only a few names come and go between versions"
    for name, meaning in present.items():
        function = getattr(home, name)
        for params in settings(meaning) if meaning.ref else ():
            if function is np.clip and CLIP_NEEDS_BOTH_ENDS and set(params) != {"a_min", "a_max"}:
                continue
            forms = [(prefix + name, params), (function, params), (functools.partial(function, **params), {})]
            for kernel, given in [(function(**params), {})] if isinstance(function, type) else forms:
                assert_fits(kernel, given)
                assert chosen(kernel, **given)[1].identity.meaning, f"{kernel} is known, and not only assumed"


def test_closures_of_one_name_are_told_apart(monkeypatch):
    """Some versions of JAX make several functions in this way."""

    def made(operation):
        return jax.jit(lambda x: operation(x))

    sin, cos, other = made(jnp.sin), made(jnp.cos), made(jnp.negative)
    monkeypatch.setattr(jnp, "sin", sin)
    monkeypatch.setattr(jnp, "cos", cos)
    assert [identify_function(each, None).meaning.ref for each in (sin, cos)] == ["sin", "cos"]
    assert identify_function(other, None).meaning is None


def test_every_symbol_of_libm_fits_its_reference():
    libm = ctypes.CDLL("libm.so.6")
    present = [name for name, meaning in C_LIBRARY.items() if meaning.ref and hasattr(libm, name)]
    assert "gammaf" in present
    for name in present:
        assert_fits(f"libm.so.6:{name}", {})


def test_the_tables_name_only_real_references():
    for table in (*LIBRARIES.values(), C_LIBRARY):
        for meaning in table.values():
            for params in settings(meaning):
                assert meaning.resolve(params).ref in (None, *built_in())


@pytest.mark.parametrize(
    ("kernel", "ref"),
    [
        (torch.ops.aten.round.default, "rint"),
        ("torch:ops.aten.log.default", "log"),
        (jax.jit(jax.nn.gelu), "gelu_tanh"),
        (jax.jit(functools.partial(jax.nn.gelu, approximate=False)), "gelu"),
        (pickle.loads(cloudpickle.dumps(jax.numpy.round)), "rint"),
        ("own.py:activation", "gelu_tanh"),
        ("own.py:exp", "exp"),
        ("own.py:rsqrt", "rsqrt"),
    ],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_wrappers_and_other_names(kernel, ref):
    write("own.py", OWN)
    choice, _ = chosen(kernel)
    assert (choice.reference.name, choice.notes) == (ref, ())


@pytest.mark.slow
def test_torch_compile_is_looked_through():
    assert chosen(torch.compile(torch.nn.GELU("tanh")))[0].reference.name == "gelu_tanh"
    assert chosen(torch.compile(torch.round))[0].reference.name == "rint"


@pytest.mark.parametrize(
    ("kernel", "params", "message"),
    [
        ("torch.nn.functional:rrelu", {"training": True}, "rrelu does not account for training=True.*--ref"),
        ("torch.nn.functional:mse_loss", {}, "reduction=its default"),
        ("torch.nn.functional:glu", {}, "not elementwise"),
        (functools.partial(torch.lerp, weight=0.5), {}, "weight=0.5 of torch:lerp"),
        (functools.partial(np.power, 2), {}, "arg0=2"),
        ("jax.nn:gelu", {"approximate": "none"}, "approximate=none"),
        ("numpy:exp", {"where": np.array([True, False])}, "where="),
        ("own.py:round", {"decimals": 2}, "decimals=2"),
        ("own.py:sinc", {}, "--ref sinc .* or --ref spherical_j0"),
        ("own.py:fast", {}, "no reference is named like own.py:fast"),
    ],
)
def test_what_is_not_known_is_refused(kernel, params, message):
    write("own.py", OWN)
    with pytest.raises(accuracy.InputError, match=message):
        chosen(kernel, **params)
    assert chosen(kernel, "identity", **params)[0].reference.name == "identity"


@pytest.mark.parametrize(
    ("name", "params", "ref", "note"),
    [
        ("rsqrt", {"iterations": 2}, "rsqrt", "does not account for iterations=2"),
        ("log", {}, "log", "does not account for base=2"),
        ("round", {}, "round", "--ref rint"),
        ("maximum", {}, "max", "--ref maximum"),
        ("gelu", {}, "gelu", "--ref gelu_tanh"),
        ("gelu", {"approximate": "tanh"}, "gelu_tanh", "--ref gelu "),
    ],
)
def test_a_users_name_is_an_assumption_and_says_so(name, params, ref, note):
    write("own.py", OWN)
    choice, _ = chosen(f"own.py:{name}", **params)
    assert choice.reference.name == ref
    assert note in " ".join(choice.notes)


def test_an_ambiguous_name_inside_a_partial_is_refused():
    def round(x):
        return x

    with pytest.raises(accuracy.InputError, match=r"--ref round .* or --ref rint"):
        chosen(functools.partial(round))


def test_names_tell_objects_apart_and_stay_as_released():
    def run(kernel, **options):
        return accuracy.sweep(kernel, "fp16", range=(1, 1.01), **options)

    plain, tanh = (run(torch.nn.GELU(form), ref="gelu") for form in ("none", "tanh"))
    assert plain.name == former_name(tanh._record.setup) == "torch.nn.modules.activation:GELU[ref=gelu,range=1..1.01]"
    assert tanh.name == "torch.nn.modules.activation:GELU[approximate=tanh,ref=gelu,range=1..1.01]"
    partial = run(functools.partial(functional.gelu, approximate="tanh"))
    assert partial.name == "torch.nn.functional:gelu[approximate=tanh,range=1..1.01]"
    for ref, rest in ((None, ""), ("gelu", ""), ("gelu_tanh", ",ref=gelu_tanh")):
        name = run("torch.nn.functional:gelu", params={"approximate": "tanh"}, ref=ref).name
        assert name == f"torch.nn.functional:gelu[approximate=tanh{rest},range=1..1.01]"


@pytest.mark.parametrize(
    ("kernel", "format", "ref", "better"),
    [
        ("numpy:round", "fp16", "round", "rint"),
        ("numpy:round", "bf16", "round", "rint"),
        (torch.nn.GELU("tanh"), "fp16", "gelu", "gelu_tanh"),
        (torch.nn.GELU("tanh"), "fp32", "gelu", "gelu_tanh"),
        (torch.nn.GELU(), "fp16", "gelu_tanh", "gelu"),
        ("numpy:maximum", "e5m2", "max", "maximum"),
        ("scipy.special:gammaln", "fp32", "gamma", "lgamma"),
        ("numpy:log2", "fp16", "log", "log2"),
        # These are inaccurate, but no other function.
        (torch.nn.GELU(), "fp32", "gelu", None),
        (lambda x: x / 2 * (1 + scipy.special.erf(x * 0.70710678).astype(x.dtype)), "fp16", "gelu", None),
        (lambda x: np.log(1 + x), "fp16", "log1p", None),
        (np.zeros_like, "bf16", "exp", None),
        ("ascend.max", "bf16", "max", None),
        (lambda x: np.power(np.float32(10), x), "fp32", "exp", "exp10"),
        ("numpy:exp", "fp32", "exp", None),
    ],
)
def test_a_sibling_that_fits_far_better_is_named(kernel, format, ref, better):
    run = accuracy.sweep(kernel, format, ref=ref, sample=20_000 if format == "fp32" or kernel == "ascend.max" else None)
    assert (run.to_dict()["better_ref"] or {}).get("ref") == better
    assert (f"use --ref {better}." in str(run)) == bool(better)


def test_the_report_names_the_sibling_too():
    accuracy.report(accuracy.sweep("numpy:rint", "fp16", ref="round", range=(0, 8)), output="out")
    for file in ("report.md", "index.html"):
        assert "fits the reference rint far better than round" in Path("out", file).read_text()


@pytest.mark.parametrize(
    "kernel", ["numpy:maximum", "torch:minimum", "numpy:fmax", "libm.so.6:fmaxf", "libm.so.6:powf"]
)
def test_no_nan_of_these_is_wrong(kernel):
    assert accuracy.sweep(kernel, "fp32", sample=1000).outcomes["wrong_nan"] == 0


@pytest.mark.parametrize(
    ("ref", "operands", "outcome"),
    [
        ("max", ["0x7d00", 1], "correct"),
        ("min", [1, "0xfc01"], "correct"),
        ("pow", ["0x7d00", 0], "correct"),
        ("max", ["0x7e00", 1], "wrong_nan"),
        ("pow", [1, "0x7e01"], "wrong_nan"),
        ("max", ["0x7c00", 1], "wrong_nan"),
    ],
)
def test_only_a_signalling_nan_may_give_either_answer(ref, operands, outcome):
    assert accuracy.explain(lambda x, _: x * np.nan, operands, "fp16", ref=ref)["outcome"] == outcome
    number = accuracy.explain(lambda x, _: np.ones_like(x), operands, "fp16", ref=ref)
    assert (number["outcome"] == "correct") == ("0x7c00" not in operands)


def test_a_convention_holds_only_for_the_library_that_documents_it():
    run = accuracy.sweep("numpy:sign", "fp16")
    assert nonzero(run.outcomes) == {"correct": 65536}
    assert "documented convention" in str(run)
    assert accuracy.sweep(lambda x: np.sign(x) + 0, "fp16", ref="sign").outcomes["wrong_zero_sign"] == 1


def test_the_reproducing_command_imports_a_kernel_of_a_package(cli):
    write("mylib/__init__.py", "SCALE = 1.01")
    write("mylib/kernels.py", "from . import SCALE\ndef identity(x):\n    return x * SCALE")
    with pytest.raises(AssertionError) as failure:
        assert_ulp(load_module("mylib.kernels", Path.cwd()).identity, None, "fp16", max_ulp=1, range=(1, 2))
    words = shlex.split(re.search("Reproduce: accuracy (.*)", str(failure.value))[1])
    assert words[1] == "mylib.kernels:identity"
    assert cli(f"{shlex.join(words)} --json").json["max_ulp"] > 1


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        *[("sigmiod", "sigmoid"), ("GELU", "gelu"), ("gelu-tanh", "gelu_tanh"), ("digama", "digamma")],
        *[(name, None) for name in ("softmax", "softmin", "airy_ai", "zeta", "erfi")],
        *[(name, None) for name in ("float64", "e2m1", "e3m2", "fp8")],
    ],
)
def test_a_name_is_suggested_only_for_a_typing_mistake(given, meant):
    message = str(unknown("name", given, [*built_in(), "float16", "fp16", "e5m2"]))
    assert re.findall(r"Did you mean '(\w+)'", message) == ([meant] if meant else [])
