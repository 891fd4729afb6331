"""First runs, which must compile, and the built-in suite with its report."""

import os
from unittest import mock

from benchmarks.full import usual_seconds
from benchmarks.timing import command, show, timed


def measure(folder, quick):
    if quick:
        return
    usual = usual_seconds()
    for format in ("fp16", "fp32"):
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / format)):
            seconds = timed(lambda: command(f"sweep numpy:log --format {format}", folder), 1)  # noqa: B023
            show(f"numpy:log in {format}, as the first sweep after installing", f"{seconds:.0f} s")
    with mock.patch.dict(os.environ, ACCURACY_CACHE=str(folder / "cache"), NUMBA_CACHE_DIR=str(folder / "loops")):
        for state in ("first", "warm"):
            seconds = timed(lambda: command(f"report -o {state}", folder), 1)  # noqa: B023
            show(f"accuracy report, {state} run, {seconds:.0f} s, against the usual script", f"{seconds / usual:.2f}")
    show("  index.html", f"{(folder / 'warm/index.html').stat().st_size / 1e6:.1f} MB")
