"""Kernels that hang, crash or raise."""

from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import nonzero, start, wait_until, write

import accuracy
from accuracy._workers import backlog, dispatchers

KERNELS = """
    import ctypes, os, signal, subprocess
    import numpy as np

    def failing(action, at=(3,)):
        def kernel(x):
            if np.isin(x, at).any():
                action()
            return np.sqrt(x)
        return kernel

    def spin():
        signal.signal(signal.SIGALRM, signal.SIG_IGN)  # No timer in this process can end it.
        child = subprocess.Popen(["sleep", "600"])
        with open("pids", "a") as pids:
            print(os.getpid(), child.pid, file=pids)
        ctypes.PyDLL(None).sleep(600)  # It holds the interpreter's lock, as a loop in C does.

    hangs = failing(spin)
    crashes = failing(lambda: ctypes.string_at(0))
    exits = failing(lambda: os._exit(7))
    raises = failing(lambda: 1 / 0, (3, 5.5))
    often = failing(lambda: 1 / 0, range(10, 40))

    def always(x):
        raise MemoryError("out of unified buffer")

    def chatty(x):
        print("tile done")
        os.write(1, b"from C")
        return np.sqrt(x)
"""


@pytest.fixture(autouse=True)
def kernels():
    write("k.py", KERNELS)


def nothing_is_left():
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    return not any(each.pid in pids and each.status() != psutil.STATUS_ZOMBIE for each in psutil.process_iter())


@pytest.mark.parametrize(
    ("name", "cause", "guilty"),
    [
        ("hangs", "no answer within 1 s", ["3"]),
        ("crashes", "Segmentation fault", ["3"]),
        ("exits", "status 7", ["3"]),
        ("raises", "ZeroDivisionError", ["3", "5.5"]),
    ],
)
def test_guilty_inputs_are_named_and_the_rest_measured(cli, name, cause, guilty):
    found = cli(f"sweep k.py:{name} --format fp16 --ref sqrt --timeout 1 --json").json
    assert nonzero(found["outcomes"]) == {"correct": 65536 - len(guilty), "no_result": len(guilty)}
    assert [case["x"] for case in found["guilty"] if cause in case["cause"]] == guilty
    assert found["exhaustive"]
    assert name != "hangs" or wait_until(nothing_is_left)


@pytest.mark.parametrize(("name", "guilty"), [("crashes", ["3"]), ("raises", ["3", "5.5"])])
def test_a_failure_among_several_blocks_of_one_call(cli, monkeypatch, name, guilty):
    shares, measure = [], dispatchers.measure_blocks
    monkeypatch.setattr(backlog.Backlog, "shares", lambda self: iter(lambda: self._take(7), []))
    monkeypatch.setattr(backlog, "_LAST_SHARES", 1)
    monkeypatch.setattr(dispatchers, "measure_blocks", lambda *each: shares.append(each[2]) or measure(*each))
    found = cli(f"sweep k.py:{name} --format fp32 --ref sqrt --range 2 16 --workers 2 --json").json
    assert [0, 1, 2, 3, 4, 5, 6] in shares  # The input 3 is in block 4.
    assert nonzero(found["outcomes"]) == {"correct": 3 * 2**23 + 1 - len(guilty), "no_result": len(guilty)}
    assert [case["x"] for case in found["guilty"]] == guilty


def test_a_crash_in_a_large_sweep(cli):
    found = cli("sweep k.py:crashes --format fp32 --ref sqrt --range 2 3.25 --json").json
    assert nonzero(found["outcomes"]) == {"correct": 5 * 2**20, "no_result": 1}


def test_past_the_limit_the_run_is_stored_as_incomplete(cli):
    line = "sweep k.py:often --format fp16 --ref sqrt -o often.run --json"
    done = cli(line, 3)
    assert "more than 16 inputs" in done.err
    assert (done.json["complete"], done.json["exhaustive"], done.json["outcomes"]["no_result"]) == (False, False, 17)
    assert sum(done.json["outcomes"].values()) + done.json["unmeasured"] == 65536
    assert "partial run" in str(accuracy.load("often.run"))
    assert nonzero(cli(f"{line} --max-guilty 30").json["outcomes"]) == {"correct": 65506, "no_result": 30}


def test_a_kernel_that_always_fails_gives_its_own_error(cli):
    done = cli("sweep k.py:always --format fp32 --ref sqrt --json", 3)
    assert "MemoryError: out of unified buffer" in done.err
    assert done.json["unmeasured"] == 2**32


def test_the_api_raises_with_the_partial_run():
    with pytest.raises(accuracy.KernelError, match="more than 2 inputs") as raised:
        accuracy.sweep("k.py:often", "fp16", ref="sqrt", max_guilty=2)
    assert raised.value.run.outcomes["no_result"] == 3


def test_what_a_kernel_prints_stays_out_of_the_json(cli):
    done = cli("sweep k.py:chatty --format fp16 --ref sqrt --json")
    assert (done.json["complete"], "tile done" in done.err) == (True, True)


def test_explain_survives_a_crash(cli):
    assert "none: crash" in cli("explain k.py:crashes 3 --format fp16 --ref sqrt").out


@pytest.mark.parametrize("signal", [2, 9, 15])
def test_no_process_outlives_the_command(signal):
    command = start("sweep", "k.py:hangs", "--format", "fp16", "--ref", "sqrt", "--timeout", "500")
    wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
    command.send_signal(signal)
    assert "Traceback" not in command.communicate()[1]
    assert command.returncode == (-9 if signal == 9 else 130)
    wait_until(nothing_is_left)


def test_a_function_that_cannot_be_pickled_runs_in_this_process():
    calls = (number for number in range(1000))
    run = accuracy.sweep(lambda x: (next(calls), np.sqrt(x))[1], "fp32", ref="sqrt", range=(1, 2))
    assert run.outcomes["correct"] == 2**23 + 1
    assert next(calls) > 0
