"""What the parts share. Commands are timed as whole processes, with warm caches; a time is the best of a few runs."""

import contextlib
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait

import psutil

_MEMORY_SECONDS = 0.5
"""Looking at the memory takes time from the two cores, so it is done only so often."""


def timed(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(line, folder):
    return subprocess.run(["accuracy", *line.split()], cwd=folder, check=True, capture_output=True, text=True).stdout


def show(what, figure):
    print(f"{what:<72}{figure:>14}", flush=True)


def time_and_memory(line, folder, status=0):
    """One run. The memory is the peak of the command and its workers together."""
    start = time.perf_counter()
    process, peak = subprocess.Popen(["accuracy", *line.split()], cwd=folder, stdout=subprocess.DEVNULL), 0
    with ThreadPoolExecutor(1) as aside:
        ending = aside.submit(lambda: (process.wait(), time.perf_counter())[1])
        while not wait([ending], _MEMORY_SECONDS).done:
            with contextlib.suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, line)
    return ending.result() - start, peak
