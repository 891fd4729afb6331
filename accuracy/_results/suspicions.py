"""Signs that a run measures a mistake in its own setup, and not the kernel."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from accuracy._graph.exact.estimating import is_one_primitive
from accuracy._graph.nodes import Node
from accuracy._graph.primitives import PRIMITIVES
from accuracy._references.formulas import Formula
from accuracy._references.reference import Reference
from accuracy._references.registry import find_reference
from accuracy._references.siblings import siblings_of
from accuracy._references.wide import for_formats
from accuracy._results.record import Record
from accuracy._runners.identity import identify_symbol
from accuracy._scoring.tables import CORRECT, EXCUSED, NO_RESULT, UNDECIDED, as_values
from accuracy._support.arrays import Array
from accuracy._support.loading import split_name

_MOST_INPUTS = 1 << 17
_TOLERANCES = (1, 4, 16, 256)
"""In steps. Ties of round differ by few, and the rounding errors of an fp32 gelu hide its variant below many."""
_FAR_BETTER = 5
"""A sibling must leave at most one misfit for so many of the chosen reference."""
_FEWEST_MISFITS = 3
_NONSENSE_STEPS = 16
_NONSENSE_SHARE = 0.25  # With the wrong signature sin returns x, which is right for half of all inputs.


class BetterReference(NamedTuple):
    ref: str
    inputs: int
    """How many of the run's kept outputs were compared."""
    steps: int
    misfits: int
    """The outputs that are more than `steps` from this reference, or a wrong NaN for it."""
    misfits_now: int
    """The same for the run's own reference."""


_found: WeakKeyDictionary[Record, BetterReference | None] = WeakKeyDictionary()


def better_reference(record: Record) -> BetterReference | None:
    """A reference that is easily confused with the run's own, and that the outputs fit far better."""
    if record not in _found:
        _found[record] = _best_sibling(record)
    return _found[record]


def _best_sibling(record: Record) -> BetterReference | None:
    siblings = () if record.setup.ref_params or record.setup.is_gradient else siblings_of(record.setup.ref)
    if not siblings:
        return None
    rows = _judged_rows(record)
    now = _misfits(_own_steps(record, rows))
    if now[0] < _FEWEST_MISFITS:
        return None
    operands = as_values(rows["operands"], record.setup.operand_formats)
    formats, candidates = record.setup.formats, []
    for name in siblings:
        reference, _ = find_reference(name)
        if reference.arity != len(operands):  # A user's reference may have a built-in one's name.
            continue
        if _is_far_off(reference, record, rows, operands, now[-1]):
            continue
        reference = reference.without_fast_paths()  # Finding its regions would take longer than these few inputs do.
        results = for_formats(reference, [*formats.operands, formats.out]).rounded(operands, formats.out)
        theirs = _misfits(_steps(record, rows, results))
        far_better = (theirs * _FAR_BETTER <= now) & (now >= _FEWEST_MISFITS)
        if far_better.any() and (theirs <= now).all():
            at = int(far_better.argmax())
            candidates.append(BetterReference(name, rows.size, _TOLERANCES[at], int(theirs[at]), int(now[at])))
    return min(candidates, key=lambda each: (each.steps, each.misfits), default=None)


def _is_far_off(sibling: Reference, record: Record, rows: Array, operands: Sequence[Array], most: int) -> bool:
    """Whether NumPy's plain float64 already shows more than so many misfits. That spares loading the compiler."""
    if not isinstance(sibling, Formula):
        return False
    if not is_one_primitive(sibling.result) and (record.out_format.is_wide or not _is_steady(sibling.result)):
        return False
    if (results := _by_numpy(sibling.result, operands)) is None:
        return False
    return bool(np.count_nonzero(_steps(record, rows, results) > 2 * _TOLERANCES[-1]) > most)


def _is_steady(node: Node) -> bool:
    """Whether float64 loses at most a few thousand of its steps, as it does in an exponential of a product."""
    is_constant = node.op == "constant" or (node.op == "log" and node.args[0].op == "constant")
    return is_constant or node.op == "input" or (PRIMITIVES[node.op].is_steady and all(map(_is_steady, node.args)))


def _by_numpy(node: Node, operands: Sequence[Array]) -> Array | None:
    if node.op in ("input", "constant"):
        return operands[node.detail] if node.op == "input" else np.full(operands[0].size, float(node.detail))
    function, columns = PRIMITIVES[node.op].float64, [_by_numpy(arg, operands) for arg in node.args]
    if not isinstance(function, np.ufunc) or any(column is None for column in columns):
        return None
    with np.errstate(all="ignore"):
        return np.asarray(function(*columns))


def signature_is_suspect(record: Record) -> bool:
    """Whether a C function's outputs are nonsense, as when a library's function has another signature than is said."""
    environment = record.setup.environment
    if "libc" not in environment or "compiler" in environment:
        return False
    meaning = identify_symbol(*split_name(record.setup.kernel)).meaning
    if (meaning and meaning.ref) or better_reference(record):
        return False
    rows = _judged_rows(record)
    rows = rows[np.isfinite(record.out_format.round(rows["exact"]))]
    nonsense = np.count_nonzero(_own_steps(record, rows) > _NONSENSE_STEPS)
    return bool(nonsense >= max(rows.size * _NONSENSE_SHARE, _FEWEST_MISFITS))


def _judged_rows(record: Record) -> Array:
    rows = record.tables["kept"]
    rows = rows[:: rows.size // _MOST_INPUTS | 1]  # An odd stride keeps both odd and even patterns.
    return np.asarray(rows[~np.isin(rows["outcome"], (NO_RESULT, EXCUSED, UNDECIDED))])


def _own_steps(record: Record, rows: Array) -> Array:
    return np.where(rows["outcome"] == CORRECT, 0, _steps(record, rows, rows["exact"]))


def _steps(record: Record, rows: Array, results: Array) -> Array:
    """From each output to the rounded result; infinite where only one of them is NaN."""
    format = record.out_format
    right = format.encode(results)
    is_nan, wants_nan = format.is_nan(rows["y"]), format.is_nan(right)
    apart = format.steps(rows["y"], right)
    return np.where(is_nan != wants_nan, np.inf, np.where(is_nan, 0, apart))


def _misfits(steps: Array) -> Array:
    return np.array([np.count_nonzero(steps > tolerance) for tolerance in _TOLERANCES])
