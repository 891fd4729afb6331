"""Workers that are forks of a template must behave as new processes do."""

import contextlib
import json
import os
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import nonzero, start, wait_until, write

import accuracy
from accuracy._report import writing
from accuracy._workers import template
from accuracy._workers.errands import begun_aside
from accuracy._workers.launching import usable_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a template")

KERNELS = """
    import json, os, pathlib, signal, sys, tempfile
    import numpy as np

    with open("loads", "a") as loads:
        found = {
            "parent": os.getppid(),
            "is_leader": os.getsid(0) == os.getpid(),
            "temporary": [tempfile.gettempdir(), os.environ["TMPDIR"]],
            "draw": np.random.random(),
            "descriptors": len(os.listdir("/proc/self/fd")),
            "signals": [str(signal.getsignal(signal.SIGCHLD)), list(signal.pthread_sigmask(signal.SIG_BLOCK, []))],
            "variables": {name: value for name, value in os.environ.items() if name != "TMPDIR"},
        }
        print(json.dumps(found), file=loads)

    def root(x):
        return np.sqrt(x)

    def fails(x):
        if (x == 3).any():
            os.kill(os.getpid(), signal.SIGSEGV)
        if (x == 5).any():
            os._exit(7)
        while (x == 7).any():
            pass
        return np.sqrt(x)

    def kills_its_template(x):
        if not pathlib.Path("killed").exists():
            pathlib.Path("killed").touch()
            os.kill(int(pathlib.Path("template").read_text()), signal.SIGKILL)
            signal.pause()
        return np.sqrt(x)
"""
SMALL = "--format e5m2 --ref sqrt --json"


@pytest.fixture
def running(monkeypatch):
    """A function that starts the template, and returns its process number."""
    monkeypatch.setattr(template, "usable_cores", lambda: 2)
    write("k.py", KERNELS)
    with contextlib.ExitStack() as held:
        yield lambda: held.enter_context(template.template_running()) or template.current_template().process.pid


def loads():
    return [json.loads(line) for line in Path("loads").read_text().splitlines()]


def test_a_fork_is_like_a_new_process(cli, running):
    runs = [cli(f"sweep k.py:root {SMALL}").json]
    pid = running()
    runs += [cli(f"sweep k.py:root {SMALL}").json for _ in range(2)]
    new, *forks = loads()
    assert [each["parent"] for each in (new, *forks)] == [os.getpid(), pid, pid]
    assert len({each["draw"] for each in forks}) == len({each["temporary"][0] for each in forks}) == 2
    for fork, run in zip(forks, runs[1:], strict=True):
        assert fork["temporary"][0] == fork["temporary"][1]
        for key in ("is_leader", "descriptors", "signals", "variables"):
            assert fork[key] == new[key], key
        assert run["outcomes"] == runs[0]["outcomes"]


def test_the_end_of_a_fork_is_told_truly(running):
    pid = running()
    run = accuracy.sweep("k.py:fails", "e5m2", ref="sqrt", timeout=0.3)
    assert [case["cause"] for case in run.to_dict()["guilty"]] == [
        "crash (Segmentation fault)",
        "the process exited with status 7",
        "no answer within 0.3 s",
    ]
    assert {each["parent"] for each in loads()} == {pid}
    assert not psutil.Process(pid).children()


def test_a_sweep_goes_on_without_its_template(cli, running):
    pid = running()
    write("template", str(pid))
    assert nonzero(cli(f"sweep k.py:kills_its_template {SMALL}").json["outcomes"]) == {"correct": 256}
    assert [each["parent"] for each in loads()] == [pid, os.getpid()]


def test_a_changed_variable_reaches_a_worker_before_its_imports(cli, running, monkeypatch):
    running()
    monkeypatch.setenv("NPY_DISABLE_CPU_FEATURES", "")
    cli(f"sweep k.py:root {SMALL}")
    assert [each["parent"] for each in loads()] == [os.getpid()]


def test_a_file_can_set_up_numba(cli, running):
    running()
    write(
        "tuned.py",
        """
        import os
        os.environ["NUMBA_NUM_THREADS"] = "13"
        import numba, numpy as np
        assert numba.config.NUMBA_NUM_THREADS == 13
        root = np.sqrt
        """,
    )
    assert nonzero(cli(f"sweep tuned.py:root {SMALL}").json["outcomes"]) == {"correct": 256}


@pytest.mark.parametrize("has_template", [False, True])
def test_libraries_may_be_installed_on_the_search_path(has_template, cli, running, monkeypatch):
    """So they are after `pip install --target`, and on many clusters. One worker runs both sweeps."""
    Path("libraries").mkdir()
    for each in Path(np.__file__).parents[1].glob("num[bp][ay]*"):
        Path("libraries", each.name).symlink_to(each)
    monkeypatch.setenv("PYTHONPATH", str(Path("libraries").resolve()), prepend=os.pathsep)
    monkeypatch.syspath_prepend(Path("libraries").resolve())
    if has_template:
        running()
    write("where.py", "import numpy\nassert '/libraries/' in numpy.__file__\nroot = numpy.sqrt\n")
    cli(
        "check " + write("suite.toml", '[[sweep]]\nkernel = "where.py:root"\nformats = ["e5m2", "fp16"]\nmax_ulp = 1\n')
    )


def test_a_fork_whose_command_has_given_up_ends_quietly(running, capfd):
    running()
    (ours, theirs), (lifeline, other_end) = socket.socketpair(), os.pipe()
    os.close(other_end)
    with ours, theirs, open(lifeline, "rb"):
        fork = template.current_template().fork(theirs, lifeline, {"TMPDIR": "gone"})
        assert fork.wait() == -signal.SIGKILL
    assert not capfd.readouterr().err


def test_a_report_is_the_same_when_a_fork_draws_some_plots(cli, running, monkeypatch):
    for top in range(2, 10):
        accuracy.sweep("numpy:log", "e5m2", range=(1, 2**top), output=f"{top}.run")
    drawn, draw = [], writing.plots.errors_png
    monkeypatch.setattr(writing.plots, "errors_png", lambda record: drawn.append(record) or draw(record))
    running()
    sources = " ".join(f"{top}.run" for top in range(2, 10))
    cli(f"report {sources} -o alone --workers 1")
    assert len(drawn) == 8
    cli(f"report {sources} -o shared")
    assert len(drawn) < 16
    alone, shared = (
        {file.name: file.read_bytes() for file in Path(name).rglob("*.png")} for name in ("alone", "shared")
    )
    assert alone == shared and len(alone) == 10


def test_errands_survive_their_worker(running):
    pid = running()
    with begun_aside(abs, range(-20, 0), True, int) as finish:
        for child in psutil.Process(pid).children():
            child.kill()
        assert finish() == list(range(20, 0, -1))
    with pytest.raises(TypeError), begun_aside(abs, ["text", *range(9)], True, lambda item: item) as finish:
        finish()
    assert not psutil.Process(pid).children()


@pytest.mark.skipif(usable_cores() == 1, reason="one core has no template")
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_command_has_a_template_that_ends_with_it(is_killed):
    write("k.py", KERNELS + "\n    def waits(x):\n        signal.pause()\n")
    command = start("sweep", "k.py:waits" if is_killed else "k.py:root", *SMALL.split())
    wait_until(lambda: Path("loads").exists() and Path("loads").read_text().endswith("\n"))
    if is_killed:
        command.kill()
    command.communicate()  # The pipes close only once the template and the worker are gone.
    assert loads()[0]["parent"] != command.pid
    assert command.returncode == (-9 if is_killed else 0)
