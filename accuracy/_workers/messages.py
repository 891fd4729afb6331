"""What passes between an executor and its worker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from accuracy._runners.runner import Kernel
from accuracy._scoring.setup import Setup
from accuracy._workers.open_job import OpenJob

P = ParamSpec("P")
R = TypeVar("R")


class Message(Generic[R]):
    """Something asked of a worker, whose result has the type R."""


@dataclass(frozen=True)
class Opening(Message[Setup]):
    """Asks a worker to open a job in place of the one that it holds."""

    pickled_job: bytes
    outline: Kernel | None
    """Names the device, which must be chosen before unpickling the job runs users' code. A dump has none."""
    search_path: list[str]
    warms_up: bool = False


@dataclass(frozen=True)
class Errand(Message[R]):
    """Asks a worker to call a function of ours, which needs no job."""

    function: Callable[[Any], R]
    argument: object


class NeedsNewProcess(Exception):
    """A fork's answer to an opening. The user's code sets up Numba, which the template has loaded already."""


class Call(Message[R]):
    """A method of OpenJob with its arguments. The method is pickled by its name, and mypy checks the arguments."""

    def __init__(self, method: Callable[Concatenate[OpenJob, P], R], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self._method: Callable[..., R] = method
        self._args: tuple[Any, ...] = args
        self._kwargs: dict[str, Any] = kwargs

    def on(self, job: OpenJob) -> R:
        return self._method(job, *self._args, **self._kwargs)


@dataclass(frozen=True)
class Answer(Generic[R]):
    outcome: R | Exception
    is_reusable: bool
    """Whether the worker's settings are as they were, so that it may serve another sweep."""


class JobHandle:
    """Reaches an open job, wherever that is."""

    def call(self, method: Callable[Concatenate[OpenJob, P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """For example, `call(OpenJob.measure, [3])`. A crash or a hang raises KernelError."""
        return self.make(Call(method, *args, **kwargs))

    def make(self, call: Call[R]) -> R:
        raise NotImplementedError

    def close(self) -> None:
        """Ends any call under way."""
