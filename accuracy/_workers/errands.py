"""Sharing work of our own, such as drawing plots, with one worker."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from accuracy._workers.messages import Errand, R
from accuracy._workers.template import current_template
from accuracy._workers.worker import Worker

T = TypeVar("T")
_FEWEST_ITEMS = 8
"""The worker's imports take as long as a few plots do."""


@contextlib.contextmanager
def begun_aside(
    function: Callable[[T], R], items: Sequence[T], may_share: bool, copy: Callable[[T], T]
) -> Iterator[Callable[[], list[R]]]:
    """A worker begins on the items. Calling what is yielded does the rest here, and returns all results in order.

    Only a command has such a worker, since a program may have changed settings that a worker would lack. It is sent
    a `copy` of each item, as the item itself may change here meanwhile.
    """
    waiting, results = deque(range(len(items))), dict[int, R]()

    def work(worker: Worker) -> None:
        for place in _taken(waiting):
            if not isinstance(outcome := worker.ask(Errand(function, copy(items[place]))).outcome, Exception):
                results[place] = outcome

    def finish() -> list[R]:
        for place in _taken(waiting):
            results[place] = function(items[place])
        aside.shutdown()
        # What failed in the worker is done again, so that an error arises here if it is a real one.
        return [results[place] if place in results else function(items[place]) for place in range(len(items))]

    with contextlib.ExitStack() as held:
        aside = ThreadPoolExecutor(1)
        if may_share and len(items) >= _FEWEST_ITEMS and current_template():
            worker = Worker(None, may_fork=True)
            for step in (worker.end, aside.shutdown, worker.kill):  # They run in the reverse order.
                held.callback(step)
            aside.submit(work, worker)
        yield finish


def _taken(waiting: deque[int]) -> Iterator[int]:
    """Another thread takes from it too."""
    with contextlib.suppress(IndexError):
        while True:
            yield waiting.popleft()
