"""The operations of a model, as recorded by tracing it."""

import sys
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accuracy._formats import Format
from accuracy._support.errors import InputError
from accuracy.emulation._targets import Target

Kind = Format | str
INT = "int32"
BOOL = "bool"

# Flags in a graph's status.
STUCK = 1
OVERRUN = 2
HARD = 4  # compiled code only: a logarithm lies too near a tie for float64

_HERE = str(Path(__file__).parent)


@dataclass(frozen=True, eq=False)
class Node:
    op: str
    args: tuple["Node", ...]
    kind: Kind
    detail: Any = None
    """A constant's value, an operand's position, a rounding mode, a logarithm's base or a Loop."""
    place: tuple[str, int] | None = None
    """File and line; None for reading the operands and rounding the result."""


@dataclass(frozen=True)
class Loop:
    """A "loop" node starts `state` at its args and has a status as its value; "after" nodes read the final state."""

    state: tuple[Node, ...]
    nodes: tuple[Node, ...]
    condition: Node
    following: tuple[Node, ...]
    max_turns: int


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    arity: int
    result: Node
    status: Node | None
    """None if the graph has no loop."""

    @property
    def format(self) -> Format:
        assert isinstance(self.result.kind, Format)
        return self.result.kind

    def operation_count(self) -> int:
        """Operations that the result depends on, in every branch; those of a loop count once."""
        seen: set[Node] = set()
        waiting = [self.result]
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += node.args
                if node.op == "loop":
                    waiting += [node.detail.condition, *node.detail.following]
        free = ("input", "constant", "bits", "from_bits", "state", "after", "loop", "flush")
        return sum(node.op not in free for node in seen)


@dataclass
class Tracer:
    target: Target
    nodes: list[Node] = field(default_factory=list)
    loop_statuses: list[Node] | None = None
    """Inside a loop: the statuses of the outer values that it uses."""


TRACER: ContextVar[Tracer] = ContextVar("tracer")


def tracer() -> Tracer:
    if (active := TRACER.get(None)) is None:
        raise InputError("accuracy.emulation works only inside a model. Put @model above the function and sweep it.")
    return active


def record(op: str, args: tuple[Node, ...], kind: Kind, detail: Any = None) -> Node:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_HERE) and frame.f_code.co_name != "trace":
        frame = frame.f_back
    in_model = not frame.f_code.co_filename.startswith(_HERE)
    node = Node(op, args, kind, detail, (frame.f_code.co_filename, frame.f_lineno) if in_model else None)
    tracer().nodes.append(node)
    return node
