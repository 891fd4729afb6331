"""The failures of a kernel of two operands, counted by the leading byte of each operand."""

import numpy as np

from accuracy._formats.patterns import leading_byte
from accuracy._scoring.observer import Batch, Block, Observer
from accuracy._scoring.tables import CORRECT, EXCUSED, Tables, dtypes_for

_SIDE = 256


class HeatMap(Observer):
    needs_misrounded = True

    @classmethod
    def is_wanted(cls, block: Block) -> bool:
        return block.setup.arity == 2

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        self.wrong = np.zeros(_SIDE * _SIDE, np.int64)
        self.cells = self.wrong.reshape(_SIDE, _SIDE)

    def see_batch(self, batch: Batch) -> None:
        if batch.gravest != CORRECT:
            scored, outcomes = batch.scored, batch.scored.scores.outcomes
            wrong = np.flatnonzero((outcomes != CORRECT) & (outcomes != EXCUSED))
            x, y = map(leading_byte, scored.formats.operands, (column[wrong] for column in scored.operands))
            np.add.at(self.wrong, x * _SIDE + y, 1)

    def tables(self) -> Tables:
        cells = np.flatnonzero(self.wrong)
        rows = np.zeros(cells.size, dtypes_for(self.block.setup.formats)["heat"])
        rows["cell"], rows["wrong"] = cells, self.wrong[cells]
        return {"heat": rows}
