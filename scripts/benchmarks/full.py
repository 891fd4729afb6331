"""Whole sweeps of 2^32 inputs. "The rest" is a command's time less that of its kernel alone on as many cores."""

import functools
import multiprocessing
import os
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np

from accuracy._workers.launching import WORKER_DEFAULTS
from benchmarks.timing import command, show, time_and_memory, timed

C_LOOP = """
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    double worst = 0;
    for (uint64_t chunk = 0; chunk < 1ull << 32; chunk += 16 << 14)
        for (uint64_t at = chunk; at < chunk + (1 << 14); at++) {
            uint32_t bits = at;
            float x;
            memcpy(&x, &bits, 4);
            float y = logf(x);
            double exact = log(x), ulp;
            if (!isfinite(exact)) continue;
            uint64_t field;
            memcpy(&field, &exact, 8);
            field = (2046 + 23 - (field >> 52 & 0x7ff)) << 52;
            memcpy(&ulp, &field, 8);
            double error = fabs(y - exact) * ulp;
            if (exact != 0 && error > worst) worst = error;
        }
    printf("%g\\n", worst);
}
"""
SPREAD = 16
"""What a sweep is compared with is timed on every sixteenth chunk of its inputs."""
CORES = 2
KERNEL_CHUNK = 1 << 17
"""The kernel alone gets so many inputs at a time. Longer calls would leave the cache, and so shrink the rest."""
FUNCTIONS = ("log", "exp", "sqrt", "sin", "tan")
PAIRS = ("add", "divide", "power")
OFF_THE_PLAIN_PATH = {
    "wrong everywhere": "numpy:exp --ref log",
    "with --properties": "numpy:log --properties",
}
BROKEN_BUDGET = """[[sweep]]\nkernel = "numpy:log"\nformats = ["fp32"]\nmax_ulp = 0.0001\n"""


def usual_script(name):
    import torch

    torch.set_num_threads(1)
    function, worst = getattr(torch, name), 0.0
    with np.errstate(all="ignore"):
        for start in range(0, 1 << 32, SPREAD << 14):
            x = torch.from_numpy(np.arange(start, start + (1 << 14), dtype=np.uint32).view(np.float32))
            y, golden = function(x).numpy(), function(x.double()).numpy()
            errors = np.abs(y - golden) / np.spacing(np.abs(golden).astype(np.float32))
            worst = max(worst, errors[np.isfinite(errors)].max(initial=0))


@functools.cache
def usual_seconds():
    seconds = SPREAD * timed(lambda: usual_script("log"), 2)
    show("the usual script on torch.log", f"{seconds:.0f} s")
    return seconds


def _seconds_in_kernel(function, core):
    """One core's share of the inputs. Making the operands is not counted."""
    size, seconds = KERNEL_CHUNK, 0.0
    with np.errstate(all="ignore"):
        for start in range(core * size, 1 << 32, CORES * size):
            bits = np.arange(start, start + size, dtype=np.uint32)
            if getattr(function, "nin", 1) == 1:
                operands = [bits.view(np.float32)]
            else:
                operands = [half.astype(np.uint16).view(np.float16) for half in (bits >> 16, bits)]
            began = time.perf_counter()
            function(*operands)
            seconds += time.perf_counter() - began
    return seconds


def kernel_seconds(function, repeats=1):
    """With a worker's settings. Without them a kernel's temporary arrays cost more, and the rest would seem smaller."""
    context = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, WORKER_DEFAULTS), ProcessPoolExecutor(CORES, context) as pool:
        runs = (list(pool.map(_seconds_in_kernel, [function] * CORES, range(CORES))) for _ in range(repeats))
        return min(map(np.mean, runs))


def whole_sweep(arguments, folder, repeats):
    """Seconds and bytes of the quickest run, since the first may have to compile."""
    return min(time_and_memory(f"sweep {arguments} --workers {CORES} -o full.run", folder) for _ in range(repeats))


def show_rest(name, format, folder, repeats):
    whole, memory = whole_sweep(f"numpy:{name} --format {format}", folder, repeats)
    kernel = kernel_seconds(getattr(np, name), repeats)
    what = (
        f"numpy:{name} {format}: {whole:.1f} s, {memory >> 20} MiB, kernel {kernel:.1f} s, rest {whole - kernel:.1f} s"
    )
    show(what, f"1/{usual_seconds() / (whole - kernel):.1f}")
    return whole


def measure(folder, quick):
    usual_seconds()
    plain = show_rest("log", "fp32", folder, 2 if quick else 4)
    if quick:
        return
    for name in FUNCTIONS[1:]:
        show_rest(name, "fp32", folder, 4)
    for name in PAIRS:
        show_rest(name, "fp16", folder, 2)
    for what, arguments in OFF_THE_PLAIN_PATH.items():
        seconds, _ = whole_sweep(f"{arguments} --format fp32", folder, 2)
        show(f"{what}, {seconds:.1f} s, against numpy:log", f"{seconds / plain:.2f} times")
    (folder / "broken.toml").write_text(BROKEN_BUDGET)
    seconds = min(time_and_memory(f"check broken.toml --workers {CORES}", folder, status=1)[0] for _ in range(2))
    show(
        f"with a budget that nearly every input breaks, {seconds:.1f} s, against numpy:log",
        f"{seconds / plain:.2f} times",
    )
    seconds, memory = whole_sweep("ascend.digamma --format fp32", folder, 2)
    show("ascend.digamma fp32, with its model", f"{seconds:.1f} s, {memory >> 20} MiB")
    subprocess.run(["cc", "-O2", "-x", "c", "-", "-o", "loop", "-lm"], input=C_LOOP, text=True, cwd=folder, check=True)
    loop = SPREAD * timed(lambda: subprocess.run([folder / "loop"], check=True, capture_output=True), 2)
    show(f"a C loop of logf against log, {loop:.0f} s, against numpy:log", f"{loop / plain:.1f} times")
    one = timed(lambda: command("sweep numpy:log --format fp32 --workers 1 -o full.run", folder), 1)
    show(f"numpy:log with one worker, {one:.1f} s, against two", f"{one / plain:.2f} times")
