"""Workers that wait for the next sweep of a suite."""

import contextlib
from collections.abc import Hashable

from accuracy._workers.worker import Worker

_MOST_IDLE_ORIGINS = 4


class IdleWorkers(contextlib.AbstractContextManager["IdleWorkers"]):
    """They are kept by the origin of the code that they have run, and ended on leaving the context.

    A worker on a device is kept only with `on_devices`, which is for sweeps of a library's own functions, and only if
    nothing has failed in it. A user's code may leave anything behind there.
    """

    def __init__(self, on_devices: bool = False) -> None:
        self.on_devices = on_devices
        self.by_origin: dict[Hashable, list[Worker]] = {}

    def take(self, origin: Hashable) -> Worker | None:
        try:
            return self.by_origin[origin].pop()
        except LookupError:
            return None

    def keep(self, origin: Hashable, worker: Worker) -> None:
        self.by_origin[origin] = [*self.by_origin.pop(origin, []), worker]
        self._shrink_to(_MOST_IDLE_ORIGINS)

    def _shrink_to(self, origins: int) -> None:
        while len(self.by_origin) > origins:
            workers = self.by_origin.pop(next(iter(self.by_origin)))
            for worker in workers:  # They then die side by side.
                worker.kill()
            for worker in workers:
                worker.end()

    def __exit__(self, *_: object) -> None:
        self._shrink_to(0)
