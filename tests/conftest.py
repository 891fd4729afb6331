import contextvars
import json
import logging
import os
import re
import shlex
import signal
import subprocess
import sys
from typing import NamedTuple

import psutil
import pytest
from hypothesis import settings

from accuracy._cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the full fp32 sweeps and the fresh installs.")
    parser.addoption("--require-tools", action="store_true", help="Fail a test that lacks a browser or a compiler.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A skip for a missing program or library would hide that CI no longer runs those tests."""
    report = yield
    reason = report.longrepr[2] if report.skipped and isinstance(report.longrepr, tuple) else ""
    if item.config.getoption("--require-tools") and re.search("is not installed$|could not import", reason):
        report.outcome, report.longrepr = "failed", f"--require-tools allows no such skip. {reason}"
    return report


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if "slow" in item.keywords])
        items[:] = [item for item in items if "slow" not in item.keywords]


def pytest_configure(config):
    os.environ.setdefault("ACCURACY_CACHE", str(config.rootpath / ".pytest_cache" / "models"))
    os.environ.pop("GITHUB_STEP_SUMMARY", None)
    os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs a command line in this process, which spares a second of imports, and checks its exit status."""
    log = logging.getLogger("accuracy")

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["accuracy", *shlex.split(line)])
        capfd.readouterr()
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            with pytest.raises(SystemExit) as stop:
                contextvars.copy_context().run(main, owns_process=False)
        finally:
            log.handlers.clear()
            log.propagate = True
            for number, handler in handlers.items():
                signal.signal(number, handler)
        done = Done(stop.value.code, *capfd.readouterr())
        assert done.status == status, done.out + done.err
        assert "Traceback" not in done.err
        return done

    return run


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, in a folder where the kernel's files are not."""
    home = tmp_path / "cluster"
    home.mkdir()

    def dask(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--scheduler-file", "scheduler.json"]
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return psutil.Popen([*line, *quiet], cwd=home, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0"), *(dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))]
    try:
        from distributed import Client

        with Client(scheduler_file=home / "scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill(), process.wait()
