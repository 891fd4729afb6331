"""How anything besides the bins learns of a block's outputs and scores."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from accuracy._inputs.sets import Inputs, Product, Span, Stretch
from accuracy._runners.runner import Outputs
from accuracy._scoring.batches import operands_between
from accuracy._scoring.judge import Judge, Scored
from accuracy._scoring.setup import Limit, Setup
from accuracy._scoring.tables import NO_LIMITS, Tables
from accuracy._support.arrays import Array

_FEW = 16
"""Finding one tuple from its position costs as much as making so many in a row."""


@dataclass(frozen=True)
class Block:
    """A stretch of positions that one worker measures, and what there is to know about its sweep."""

    stretch: Stretch
    setup: Setup
    inputs: Inputs
    limits: Sequence[Limit]
    judge: Judge
    call_kernel: Callable[[Sequence[Array], slice], Outputs]
    """It calls the kernel on a view of each operand."""


@dataclass
class Call:
    """One call of the kernel, on the inputs from position `start` on. The outputs are canonical."""

    inputs: Inputs
    start: int
    outputs: Array
    missing: Array | None
    is_constant: bool = False
    """If so, all outputs are known to be the same."""

    @cached_property
    def operands(self) -> Sequence[Array]:
        """They are made again, since the kernel may have changed its own. Most calls never need them."""
        return self.inputs.operands(self.start, self.start + self.outputs.size)

    def operands_at(self, places: Array | slice) -> Sequence[Array]:
        are_few = not isinstance(places, slice) and places.size * _FEW <= self.outputs.size
        if not (isinstance(self.inputs, Span) or (are_few and isinstance(self.inputs, Product))):
            return [column[places] for column in self.operands]
        if isinstance(places, slice):
            return operands_between(self.inputs, self.start + places.start, self.start + places.stop)
        return self.inputs.at(self.start + places)


class Batch(NamedTuple):
    """Inputs of the latest call that were scored one by one."""

    scored: Scored
    places: Array | slice
    """Where they are in the call."""
    peak: float
    """The largest magnitude of their errors."""
    gravest: int
    """The highest of their outcomes, which is CORRECT only if all are."""


class Ceiling(NamedTuple):
    """What a fast path may count, since no observer needs to see it."""

    error: float
    """The largest magnitude in ULP."""
    only_correct: bool
    checks_properties: bool = False
    """If so, it counts no input that may break a property, and no wrong output without seeing both its neighbours."""
    least_result: float = -math.inf
    most_result: float = math.inf
    """These two are the function's image."""
    limits: Array = NO_LIMITS
    """A fast path holds each input that it counts to these, and notes there which ones break them."""
    may_be_flushed: bool = False
    """Whether a wrong output may be that for a zero in place of a subnormal input. Tiles and lines then count none."""


class Observer:
    """It sees every call, and then the batches of that call in order. Inputs that a fast path counts are in no batch.

    A fast path counts only correct and misrounded inputs, and none with an error above the ceiling. An observer that
    counts faults must also count their repeats.
    """

    needs_every_input = False
    """If so, no fast path runs."""
    needs_properties = False
    """If so, it sees every input that may break a property."""
    needs_misrounded = False
    """If so, it sees every misrounded input, however small the error is."""
    cells: Array | None = None
    """If it needs them only for counts by the leading bytes of two operands, a fast path may add to these instead."""
    ceiling = math.inf
    """The largest error in ULP that it need not see."""
    calls_kernel = False
    """If so, scoring stays in the kernel's thread."""

    def __init__(self, block: Block) -> None:
        self.block = block

    @classmethod
    def is_wanted(cls, block: Block) -> bool:
        return True

    def limit_tallies(self) -> Array:
        """The limits that the fast paths are to check for it. It is asked once."""
        return NO_LIMITS

    def see_call(self, call: Call) -> None:
        pass

    def see_batch(self, batch: Batch) -> None:
        pass

    def takes_repeats(self, scored: Scored) -> bool:
        """Whether these inputs, which all have one fault, may stand for all between them."""
        return not self.needs_properties

    def see_repeats(self, scored: Scored, count: int) -> None:
        """It follows their batch. So many more inputs have that fault, and are in no batch."""

    def end_call(self, call: Call) -> None:
        pass

    def tables(self) -> Tables:
        """The rows that it adds to the block's tables, at the end."""
        raise NotImplementedError


def ceiling_of(block: Block, observers: Sequence[Observer]) -> Ceiling:
    least, most = block.judge.reference.image
    return Ceiling(
        error=min(observer.ceiling for observer in observers),
        only_correct=any(observer.needs_misrounded for observer in observers),
        checks_properties=any(observer.needs_properties for observer in observers),
        least_result=float(least),
        most_result=float(most),
        limits=max((observer.limit_tallies() for observer in observers), key=len),
    )


def cells_of(observers: Sequence[Observer]) -> Array | None:
    """Where a fast path may count misrounded pairs, if no observer needs more of them."""
    needy = [observer for observer in observers if observer.needs_misrounded]
    return needy[0].cells if len(needy) == 1 else None
