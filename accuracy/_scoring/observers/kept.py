"""The outputs that a run keeps: all of a small sweep, and a selection of a large one."""

from bisect import bisect_left
from functools import cache

import numpy as np

from accuracy._formats import Format
from accuracy._inputs.draws import drawn_inputs
from accuracy._inputs.search import Steered
from accuracy._inputs.sets import Span
from accuracy._scoring.observer import Batch, Block, Call, Observer
from accuracy._scoring.tables import Tables, pattern_type
from accuracy._support.arrays import Array, stacked

_KEPT_OF_LARGE_SWEEPS = 1 << 14
_FEW = 8


@cache
def _sorted_draws(format: Format) -> Array:
    return np.sort(drawn_inputs(format).astype(np.int64))


class EveryOutput(Observer):
    needs_every_input = True

    @classmethod
    def is_wanted(cls, block: Block) -> bool:
        """A search keeps the outputs of its sample and of its last block."""
        setup = block.setup
        if isinstance(block.inputs, Steered):
            return block.stretch[0] == setup.rounds[-1]
        return setup.keeps_outputs or bool(setup.search)

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        self.parts: list[Array] = []

    def see_batch(self, batch: Batch) -> None:
        self.parts.append(batch.scored.rows("kept"))

    def tables(self) -> Tables:
        return {"kept": stacked(self.parts)}


class SpacedOutputs(Observer):
    """It keeps evenly spaced inputs and those of the vendors' draws, and scores them again at the end."""

    @classmethod
    def is_wanted(cls, block: Block) -> bool:
        return not (block.setup.keeps_outputs or block.setup.search)

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        inputs, (start, stop) = block.inputs, block.stretch
        # An even stride would keep only patterns that end in zeros, and of pairs only a few second operands.
        stride = inputs.size // _KEPT_OF_LARGE_SWEEPS | 1
        self.positions = np.arange(start + -start % stride, stop, stride)
        if isinstance(inputs, Span):
            drawn = _sorted_draws(inputs.format)
            if (here := drawn[slice(*drawn.searchsorted(block.stretch))]).size:
                self.positions = np.union1d(self.positions, here)
        self.listed = self.positions.tolist()
        self.outputs = np.zeros(self.positions.size, pattern_type(block.setup.formats.out))
        self.missing = np.zeros(self.positions.size, np.bool_)

    def see_call(self, call: Call) -> None:
        begin, end = bisect_left(self.listed, call.start), bisect_left(self.listed, call.start + call.outputs.size)
        if end - begin <= _FEW and call.missing is None:  # Single indices are then far quicker than an array.
            for here in range(begin, end):
                self.outputs[here] = call.outputs[self.listed[here] - call.start]
            return
        places = self.positions[begin:end] - call.start
        self.outputs[begin:end] = call.outputs[places]
        if call.missing is not None:
            self.missing[begin:end] = call.missing[places]

    def tables(self) -> Tables:
        if not self.positions.size:
            return {}
        operands = self.block.inputs.at(self.positions)
        return {"kept": self.block.judge.score(operands, self.outputs, self.missing).rows("kept")}
