"""Continuing an unfinished run only with the kernel that began it."""

import logging
from pathlib import Path

import numpy as np

from accuracy._results import storage
from accuracy._results.record import Record
from accuracy._scoring.tables import NO_RESULT, Tables, as_columns, empty_tables, only_blocks
from accuracy._support.arrays import Array
from accuracy._support.errors import KernelError
from accuracy._support.text import printable
from accuracy._workers.dispatchers import Dispatcher
from accuracy._workers.executors import changed_midway
from accuracy._workers.loaded import UNKNOWN, Stamps
from accuracy._workers.open_job import OpenJob

log = logging.getLogger("accuracy")
_MOST_SPOTS = 1 << 16
_SPOT = ["block", "operands", "y"]


def reusable(earlier: Record | None, path: Path | None, dispatcher: Dispatcher) -> tuple[Tables, Stamps]:
    """The whole blocks of an unfinished run of the same sweep, and the code that they were measured with."""
    if not (earlier and path) or earlier.complete or not earlier.tables["blocks"]["whole"].any():
        return empty_tables(dispatcher.setup.formats), {}
    if earlier.setup.search:
        log.warning("A search cannot be continued. Starting over.")
        return empty_tables(dispatcher.setup.formats), {}
    blocks = earlier.tables["blocks"]
    kept, loaded = only_blocks(earlier.tables, blocks["block"][blocks["whole"]]), storage.loaded_by(path)
    if earlier.setup != dispatcher.setup:
        change = "The kernel, its parameters or its inputs have"
    elif file := _changed_file(loaded, dispatcher):
        change = f"{printable(file)} has"
    elif not (_outputs_hold(kept, dispatcher) and _failure_holds(kept["guilty"], dispatcher)):
        change = "The kernel's outputs have"
    else:
        log.info("Resuming: %d of %d blocks are done.", kept["blocks"].size, len(dispatcher.setup.blocks))
        return kept, loaded
    log.warning("%s changed since the partial run. Starting over.", change)
    return empty_tables(dispatcher.setup.formats), {}


def note_loaded(loaded: Stamps, tables: Tables, folder: Path) -> None:
    """Adds the code that a block was measured with. Stops a sweep in which two builds of the user's code meet."""
    for file, stamp in tables.get("loaded", ()):
        if loaded.setdefault(file, stamp) != stamp:
            if Path(file).is_relative_to(folder):
                raise changed_midway()
            loaded[file] = UNKNOWN  # The machines of a cluster may differ in their system's libraries.


def _changed_file(loaded: Stamps, dispatcher: Dispatcher) -> str | None:
    """A file that is gone does not count: compilers and clusters load code from temporary folders."""
    now = dispatcher.call(OpenJob.stamps, list(loaded))
    return next((file for file, stamp in now.items() if stamp != loaded[file]), None)


def _outputs_hold(tables: Tables, dispatcher: Dispatcher) -> bool:
    """Whether the kernel still gives the stored outputs. Its code may be the same while a table that it reads is not.

    Outputs may also differ because an input now has another place in its array. So a block with a differing spot is
    only a suspect, and measuring it again decides. The block with the largest errors is always measured again.
    """
    bins, failing = tables["bins"], tables["guilty"]["block"]
    suspects = _blocks_that_differ(_spots(tables), dispatcher)
    if np.isin(suspects, failing).any():
        return False
    others = bins[~np.isin(bins["block"], failing)]
    least_accurate = others["block"][others["ulp_sum"].argsort()[-1:]]
    try:
        return all(
            np.array_equal(again["bins"]["crc"], bins["crc"][bins["block"] == block])
            for block in dict.fromkeys([*suspects.tolist(), *least_accurate.tolist()])
            for again in dispatcher.call(OpenJob.measure, [block])
        )
    except KernelError:
        return False


def _spots(tables: Tables) -> Array:
    """The inputs to try again: from every block the worst ones, the examples of faults, and some kept ones."""
    parts = []
    for name in ("kept", "marks", "worst"):
        rows = tables[name][:: tables[name].size // _MOST_SPOTS | 1]
        if name != "worst":  # The worst inputs all have outputs, and no column of outcomes.
            rows = rows[rows["outcome"] != NO_RESULT]
        parts.append(rows[_SPOT].astype(tables["worst"].dtype[_SPOT]))
    return np.concatenate(parts)


def _blocks_that_differ(spots: Array, dispatcher: Dispatcher) -> Array:
    if not spots.size:
        return spots["block"]
    spots = np.resize(spots, 1 << (spots.size - 1).bit_length())  # Some kernels take only whole vectors.
    try:
        results = dispatcher.call(OpenJob.outputs_at, _columns(spots, dispatcher))
    except KernelError:
        return np.unique(spots["block"])
    out_format, bits = dispatcher.setup.formats.out, np.concatenate([result.bits for result in results])
    same = (bits == spots["y"]) | (np.isnan(out_format.decode(bits)) & np.isnan(out_format.decode(spots["y"])))
    return np.unique(spots["block"][~same])


def _failure_holds(guilty: Array, dispatcher: Dispatcher) -> bool:
    """Tries only one of the inputs that crashed or hung the kernel, as each may cost a timeout."""
    if not guilty.size:
        return True
    try:
        dispatcher.call(OpenJob.outputs_at, _columns(guilty[:1], dispatcher))
    except KernelError:
        return True
    return False


def _columns(rows: Array, dispatcher: Dispatcher) -> list[Array]:
    return as_columns(rows["operands"], dispatcher.setup.operand_formats)
