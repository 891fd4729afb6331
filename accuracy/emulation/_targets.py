"""The chips whose primitives a model can emulate."""

from dataclasses import dataclass

from accuracy._support.errors import unknown


@dataclass(frozen=True)
class Target:
    name: str
    description: str
    flushes: bool = False
    """Whether ln and division treat subnormal operands and results as zeros."""


TARGETS = {
    target.name: target
    for target in (
        Target("ieee", "ln and division correctly rounded, subnormals kept"),
        Target("ascend-a2", "arch 2201; as ieee, since the vendor states no bound"),
        Target("ascend-950", "arch 3510; ln and division flush subnormal operands and results", flushes=True),
    )
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise unknown("target", name, TARGETS)
    return TARGETS[name]
