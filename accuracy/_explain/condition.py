"""The condition number: by how much the exact function magnifies a relative change of its operands."""

import math
from collections.abc import Sequence
from typing import Any

from accuracy._references.arbiter import DefinitionError, context
from accuracy._references.reference import Reference
from accuracy._references.taylor import relative_slope


def condition_number(reference: Reference, operands: Sequence[float]) -> float | None:
    """The sum of |x f'(x) / f(x)| over the operands. None at a zero, a pole, a jump or a non-finite operand."""
    if not all(map(math.isfinite, operands)):
        return None
    if reference.series:
        return relative_slope(reference, operands[0])
    mp = context()
    with mp.workprec(256):
        try:
            total = float(sum(_by_differences(mp, reference, operands, index) for index in range(len(operands))))
        except (DefinitionError, ZeroDivisionError):
            return None
    return total if math.isfinite(total) else None


def _by_differences(mp: Any, reference: Reference, operands: Sequence[float], index: int) -> Any:
    x = operands[index]
    step = math.ldexp(1, math.frexp(x)[1] - 40) if x else 0.0
    below, middle, above = (
        mp.mpf(reference.definition(mp, *operands[:index], moved, *operands[index + 1 :]))
        for moved in (x - step, x, x + step)
    )
    if below == middle == above:
        return 0
    jumps = abs((above - middle) - (middle - below)) > abs(above - below) / 2
    return mp.nan if jumps else abs(x * (above - below) / (2 * step) / middle)
