"""Long runs of the built-in models come from the cache, and nothing else does."""

from pathlib import Path

import pytest
from helpers import write

import accuracy
from accuracy._sweeps import gathering, rehearsing, remembering

SUITE = '[[sweep]]\nkernel = "{}"\nformats = ["fp16"]\nmax_ulp = {}\nrange = [1, 2]\n{}'


@pytest.fixture
def checked(cli, monkeypatch):
    monkeypatch.setattr(remembering, "FEWEST_INPUTS", 1)
    monkeypatch.setattr(remembering, "cache_folder", lambda: Path("cache").absolute())

    def check(kernel="ascend.digamma", budget=1000, more="", status=0):
        done = cli(f"check {write('suite.toml', SUITE.format(kernel, budget, more))} --json", status)
        return "Reusing" in done.err, done.json

    return check


def test_a_repeat_has_the_same_verdict(checked):
    (first, measured), (second, recalled) = (checked(budget=1, status=1) for _ in range(2))
    assert (first, second, recalled) == (False, True, measured)


def test_any_change_is_measured(checked, monkeypatch):
    checked()
    assert not checked(budget=1, status=1)[0]
    assert not checked(more='target = "ieee"')[0]
    assert not checked(more='allow = ["zero-sign"]', status=1)[0]
    assert checked()[0]
    monkeypatch.setattr(remembering, "_code_digest", lambda: "0" * 32)
    assert not checked()[0]
    assert len(list(Path("cache/runs").iterdir())) == 1


def test_a_damaged_run_is_measured_again(checked):
    checked()
    (path,) = Path("cache/runs").iterdir()
    path.write_bytes(path.read_bytes()[:1000])
    assert [checked()[0] for _ in range(2)] == [False, True]


def test_a_users_code_is_never_remembered(checked):
    write("own.py", "import mpmath\n\ndef digamma(x):\n    return mpmath.digamma(x)")
    checked("numpy:sqrt"), checked(more='ref = "own.py:digamma"')
    assert not Path("cache").exists()


@pytest.mark.parametrize(
    ("kernel", "more", "rehearsals"),
    [("ascend.log", "", 1), ("numpy:log", "", 0), ("ascend.log", 'ref = "own.py:log"', 0)],
)
def test_only_a_first_long_run_of_a_built_in_model_is_rehearsed(checked, monkeypatch, kernel, more, rehearsals):
    write("own.py", "import mpmath\n\ndef log(x):\n    return mpmath.log(x)")
    rehearsed, rehearse = [], rehearsing._rehearse
    monkeypatch.setattr(remembering, "FEWEST_INPUTS", 1000)
    monkeypatch.setattr(rehearsing, "usable_cores", lambda: 2)
    monkeypatch.setattr(rehearsing, "_rehearse", lambda executor: (rehearsed.append(executor), rehearse(executor)))
    suite = SUITE.format("ascend.sin", 9, "").replace("[1, 2]", "[1, 1.1]") + SUITE.format(kernel, 9, more)
    for _ in range(2):
        assert accuracy.check(write("suite.toml", suite))
    assert [(each.job.kernel.what, each.worker) for each in rehearsed] == [(kernel, None)] * rehearsals


def test_rehearsed_sweeps_run_last_and_keep_their_place(checked, monkeypatch):
    swept, sweep = [], gathering.run_sweep
    monkeypatch.setattr(remembering, "FEWEST_INPUTS", 1000)
    monkeypatch.setattr(rehearsing, "usable_cores", lambda: 2)
    monkeypatch.setattr(
        gathering, "run_sweep", lambda *each, **more: swept.append(each[0].kernel) or sweep(*each, **more)
    )
    kernels = ["ascend.log", "numpy:log", "ascend.cos"]
    runs = accuracy.report(write("suite.toml", "".join(SUITE.format(kernel, 9, "") for kernel in kernels)))
    assert swept == ["numpy:log", "ascend.log", "ascend.cos"]
    assert [run.name for run in runs] == [f"{kernel}[range=1..2]" for kernel in kernels]
