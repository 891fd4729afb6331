"""Huawei's acceptance standards: tolerances on a set of random inputs. docs/standards.md cites the sources."""

import numpy as np

from accuracy._ascend.draw import DRAW_LIMIT, vendor_draw
from accuracy._gate.standards import VENDOR_STANDARDS, VendorStandards
from accuracy._gate.standards.ruling import Ruling
from accuracy._results.closeness import TOLERANCES, Pairs, Tally, Tolerance, mixed_errors, pairs_of, verdicts
from accuracy._results.record import Record
from accuracy._scoring.tables import NO_RESULT, UNDECIDED, as_values
from accuracy._support.arrays import Array
from accuracy._support.text import counted

_FEWEST_DRAWS = 1000


def _mixed(tally: Tally, _rtol: float, _atol: float, cap: float) -> tuple[bool, str]:
    share = (tally.pairs - tally.misses) / tally.pairs
    figures = f"{share:.2%} within tolerance (needs 99%), largest difference {tally.largest:.3g} (cap {cap:g})"
    return share >= 0.99 and tally.largest <= cap, figures


def _relative_errors(pairs: Pairs, limit: float) -> tuple[Array, float]:
    return pairs.off / (pairs.size + 1e-7), limit


def _mere_mare(tally: Tally, limit: float) -> tuple[bool, str]:
    # The vendor's kit averages the finite pairs only. Any other pair matches, or breaks the maximum.
    mean = tally.finite_sum / max(tally.finite_pairs, 1)
    figures = f"mean relative error {mean:.3g} (limit {limit:.3g}), max {tally.largest:.3g} ({10 * limit:.3g})"
    return mean < limit and tally.largest < 10 * limit, figures


def _close_errors(pairs: Pairs, tolerance: float) -> tuple[Array, Array]:
    return mixed_errors(pairs, tolerance, 1e-8)


def _close(tally: Tally, tolerance: float) -> tuple[bool, str]:
    share = tally.misses / tally.pairs
    return share <= tolerance, f"{share:.3%} not close (limit {tolerance:.2%})"


RULES = {
    "cann-mixed": Tolerance(
        mixed_errors,
        _mixed,
        {
            "fp16": (2**-9, 2**-9, 0.1),
            "bf16": (2**-6, 2**-6, 1),
            "fp32": (2**-10, 2**-16, 0.01),
            "e4m3fn": (2**-2, 2**-4, 4),
            "e5m2": (2**-1, 2**-3, 8),
        },
    ),
    "cann-mere-mare": Tolerance(
        _relative_errors,
        _mere_mare,
        {"fp16": (2**-10,), "bf16": (2**-7,), "fp32": (2**-13,), "e4m3fn": (2**-3,), "e5m2": (2**-2,)},
    ),
    "ttk-close": Tolerance(_close_errors, _close, {"fp16": (1e-3,), "bf16": (1e-3,), "fp32": (1e-4,)}),
}


def rulings(record: Record) -> list[Ruling]:
    rows, inputs = _vendor_inputs(record)
    if not rows.size:
        return []
    device, golden = record.out_format.decode(rows["y"]), record.out_format.round(rows["exact"])
    pairs = pairs_of(device, golden, rows["outcome"] == NO_RESULT)
    return [Ruling(**each, inputs=inputs) for each in verdicts(RULES, record.setup.out_format, [pairs])]


def _vendor_inputs(record: Record) -> tuple[Array, str]:
    """The vendor's tolerances are meant for random inputs in [-5, 5], not for every bit pattern."""
    record = record.seeded
    kept = record.tables["kept"].compress(record.tables["kept"]["outcome"] != UNDECIDED)
    x = kept["operands"][:, 0]
    if record.setup.arity == 1 and record.setup.sample is None and x.size:
        places = np.minimum(x.searchsorted(draw := vendor_draw(record.format)), x.size - 1)
        places = places[x[places] == draw]
        if places.size == draw.size:
            return kept[places], f"{places.size:,} seeded draws, uniform on [-5, 5]"
        if places.size >= _FEWEST_DRAWS and record.setup.source != "dump":
            return kept[places], f"the {places.size:,} of {draw.size:,} seeded draws on [-5, 5] that were measured"
    operands = as_values(kept["operands"], record.setup.operand_formats)
    inside = np.logical_and.reduce([np.abs(each) <= DRAW_LIMIT for each in operands])
    which = "measured" if record.setup.keeps_outputs else "evenly spaced"
    if inside.any():
        return kept[inside], f"{counted(int(inside.sum()), f'{which} input')} within [-5, 5]"
    return kept, f"{counted(kept.size, f'{which} input')}, none within [-5, 5]"


VENDOR_STANDARDS.add("cann", VendorStandards(tuple(RULES), rulings))
for _name, _rule in RULES.items():
    TOLERANCES.add(_name, _rule)
