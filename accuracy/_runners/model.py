"""Running a model: eagerly where that is quicker than compiling it."""

from collections.abc import Sequence

import numpy as np

from accuracy._formats import FP32, Format
from accuracy._graph.nodes import OVERRUN, STUCK, Graph
from accuracy._graph.rounded.compiling import Evaluator, compile_by_range, compile_graph
from accuracy._graph.rounded.eager import evaluate
from accuracy._runners.runner import WHOLE, Kernel, Outputs, Runner
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError
from accuracy.emulation import Model
from accuracy.emulation._model import trace

_WORTH_COMPILING = 1 << 21
"""Past so many inputs, compiling a model saves more time than it takes."""
_WORTH_SIMPLIFYING = 1 << 28
"""Past so many inputs, so does simplifying it for each range of its operand."""
_EAGER_CHUNK = 1 << 13
"""With so many inputs at a time, the intermediate arrays stay in the cache."""


class GraphEvaluator:
    """Gives a graph's output bits and its status, which may be None if it is all zeros."""

    def __init__(self, graph: Graph, formats: Sequence[Format]) -> None:
        self.graph, self.formats = graph, formats
        self._evaluate: Evaluator = self._eagerly

    def __call__(self, operands: Sequence[Array]) -> tuple[Array, Array | None]:
        return self._evaluate(operands)

    def prepare(self, input_count: int) -> None:
        if input_count > _WORTH_SIMPLIFYING and list(self.formats) == [FP32] and self.graph.status is None:
            self._evaluate = compile_by_range(self.graph)
        elif input_count > _WORTH_COMPILING:
            self._evaluate = compile_graph(self.graph, self.formats)

    def _eagerly(self, operands: Sequence[Array]) -> tuple[Array, Array]:
        starts = range(0, operands[0].size, _EAGER_CHUNK)
        parts = [evaluate(self.graph, [column[at : at + _EAGER_CHUNK] for column in operands]) for at in starts]
        return np.concatenate([bits for bits, _ in parts]), np.concatenate([status for _, status in parts])


class ModelRunner(Runner):
    options = ("target",)
    source = "model"
    is_foreign = False
    is_self_contained = True
    graph: Graph

    def __init__(self, kernel: Kernel, model: Model) -> None:
        super().__init__(kernel)
        if kernel.runner or kernel.names_device:
            raise InputError(f"{kernel.label} is a model, which has no runner or device. --target chooses its chip.")
        self.default_target = model.target
        self.target = kernel.target or model.target
        self.graph = trace(model, kernel.formats, kernel.out_format, self.target, kernel.params)
        self.ref, self.arity = model.ref, self.graph.arity
        # A model has no timeout, so its calls can be long. In a sweep of tuples most calls have a few special inputs.
        self.call_size = Runner.call_size << (self.arity > 1)
        self._evaluator = GraphEvaluator(self.graph, kernel.formats_for(self.arity))

    def prepare(self, input_count: int) -> None:
        self._evaluator.prepare(input_count)

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        operands = [column[view] for column in operands]
        bits, status = self._evaluator(operands)
        if status is None or self.graph.status is None:
            return Outputs(bits)
        if (overrun := np.flatnonzero(status & OVERRUN)).size:
            witness = self.kernel.format.hex(operands[0][overrun[0]])
            raise InputError(f"a loop in {self.kernel.label} passes its max_turns for {witness}. Raise max_turns.")
        return Outputs(bits, status & STUCK != 0)
