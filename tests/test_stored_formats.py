"""Files that earlier releases wrote. Never rewrite them: a new format version gets a new folder."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import DATA

import accuracy
from accuracy._gate import baseline, history
from accuracy._runs import storage

STORED = DATA / "stored"


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def old(request):
    return Path(shutil.copytree(request.param, "old"))


def assert_holds(now, then, place="run"):
    """Later releases may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-12) if isinstance(then, float) else then), place


def test_the_current_versions_have_a_sample():
    assert (STORED / f"v{max(storage.VERSION, baseline.VERSION, history.VERSION)}").is_dir()


def test_runs_open_whole(old):
    shown = json.loads((old / "runs.json").read_text())
    assert sorted(shown) == sorted(path.name for path in old.glob("*.run"))
    for name, then in shown.items():
        accuracy.load(old / name).save("again.run")
        for path in (old / name, "again.run"):
            assert_holds(accuracy.load(path).to_dict(), then)


def test_a_run_still_has_its_outputs(old):
    found = accuracy.compare(old / "digamma.run", accuracy.sweep("ascend.digamma", "fp16", range=(1, 2)))
    assert (found["compared"], found["differ"]) == (1025, 0)


def test_a_baseline_still_judges(old):
    assert accuracy.check(old / "suite.toml", baseline=old / "baseline")
    worse = accuracy.sweep("ascend.digamma", "fp16", range=(1, 2), name="digamma")
    verdict = accuracy.check(worse, baseline=old / "baseline", output="gate")
    assert "worst input 1.4619 (0x3dd9)" in str(verdict)
    assert "damaged" not in str(verdict)


def test_a_history_goes_on(old):
    before = history.read(old / "history.jsonl")
    accuracy.check(old / "suite.toml", history=old / "history.jsonl", commit="today")
    *kept, added = history.read(old / "history.jsonl")
    assert kept == before
    assert [round(line["max_ulp"], 1) for line in (*kept, added)] == [177.1, 0.5, 0.5]


def test_all_of_it_reaches_a_report(old):
    runs = accuracy.report(*old.glob("*.run"), old / "suite.toml", history=old / "history.jsonl", output="report")
    assert all(run.name in Path("report/summary.csv").read_text() for run in runs)
    assert list(Path("report/plots").glob("digamma-*-history.png"))
