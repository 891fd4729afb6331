"""The bins and the worst inputs of one block, while they are being counted."""

import bisect

import deflate
import numpy as np
from zlib_ng import zlib_ng

from accuracy._inputs.sets import Inputs, Stretch
from accuracy._options import RULES
from accuracy._scoring.classify import Scores
from accuracy._scoring.counting import count_scores, runs_of
from accuracy._scoring.setup import Formats
from accuracy._scoring.tables import TALLY, WITNESSES, WORST_COUNT, Tables, as_operands, dtypes_for
from accuracy._support.arrays import Array


class Checksummed:
    """Elements whose checksum is computed only once."""

    def __init__(self, elements: Array) -> None:
        self.elements, self.checksum = elements, deflate.crc32(elements.data)


class Tallies:
    def __init__(self, inputs: Inputs, block: Stretch, shift: int, formats: Formats) -> None:
        self.inputs, self.shift, self.dtypes = inputs, shift, dtypes_for(formats)
        bins, starts = inputs.bins(*block, shift)
        self.borders = np.append(starts, block[1])
        """Row k has the positions from `borders[k]` up to the next."""
        self._borders, self.checksums = self.borders.tolist(), [0] * bins.size
        self.rows = np.zeros(bins.size, TALLY)
        self.rows["bin"], self.rows["low"], self.rows["high"] = bins, np.inf, -np.inf
        for name in WITNESSES:
            self.rows[name] = -1
        self.worst, self.worst_at = np.zeros(WORST_COUNT), np.full(WORST_COUNT, -1)
        self.output_at: dict[int, int] = {}

    @property
    def peak(self) -> float:
        """The largest error so far."""
        return abs(float(self.worst[0]))

    def row_at(self, position: int) -> int:
        return bisect.bisect_right(self._borders, position) - 1

    def add_to_checksums(self, start: int, elements: Array) -> None:
        row, done = self.row_at(start), 0
        while done < elements.size:
            end = self._borders[row + 1] - start
            # Only this library uses the 256-bit instructions for it, which nearly halves the time.
            self.checksums[row] = deflate.crc32(elements[done:end].data, self.checksums[row])
            row, done = row + 1, end

    def repeat_in_checksums(self, start: int, known: Checksummed) -> None:
        row = self.row_at(start)
        if start + known.elements.size <= self._borders[row + 1]:
            self.checksums[row] = zlib_ng.crc32_combine(self.checksums[row], known.checksum, known.elements.nbytes)
        else:
            self.add_to_checksums(start, known.elements)

    def target(self, stretches: Array) -> tuple[Array, Array, Array, Array]:
        """The first arguments of each compiled loop that counts these stretches: rows, runs and the worst inputs."""
        return self.rows, runs_of(stretches, self.borders), self.worst, self.worst_at

    def count(self, stretches: Array, scores: Scores, arbitrated: Array, allowed: int) -> float:
        """Counts the inputs of several stretches of positions. Returns the largest error's magnitude."""
        rows, runs, worst, worst_at = self.target(stretches)
        if arbitrated.size:
            np.add.at(rows["arbitrated"], runs[runs[:, -1].searchsorted(arbitrated, "right"), 0], 1)
        return count_scores(rows, runs, worst, worst_at, scores, allowed)

    def count_repeats(self, position: int, fault: int, fits: int, count: int) -> None:
        """Counts more inputs with a fault, which lie between counted ones of the same bin."""
        row = self.rows[self.row_at(position)]
        row["outcomes"][fault] += count
        row["fits"] += np.array([count * (fits >> rule & 1) for rule in range(len(RULES))], row["fits"].dtype)

    def keep_worst_outputs(self, start: int, outputs: Array) -> None:
        """For the latest call, whose positions are the highest so far."""
        if max(positions := self.worst_at.tolist()) >= start:
            self.output_at |= {at: outputs.item(at - start) for at in positions if at >= start}

    def tables(self) -> Tables:
        self.rows["crc"] = self.checksums
        bins = np.zeros(self.rows.size, self.dtypes["bins"])
        for name in bins.dtype.names or ():
            bins[name] = self._operands_at(self.rows[name]) if name in WITNESSES else self.rows[name]
        found = self.worst_at[self.worst_at >= 0]
        worst = np.zeros(found.size, self.dtypes["worst"])
        worst["operands"], worst["error"] = self._operands_at(found), self.worst[: found.size]
        worst["y"] = [self.output_at[position] for position in found.tolist()]
        return {"bins": bins, "worst": worst}

    def _operands_at(self, positions: Array) -> Array:
        operands = np.zeros((*positions.shape, self.inputs.arity), self.dtypes["worst"]["operands"].base)
        if (known := positions >= 0).any():
            operands[known] = as_operands(self.inputs.at(positions[known]))
        return operands
