"""What a worker does: it holds one open job at a time, and answers calls on it."""

import contextlib
import os
import pickle
import sys
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from accuracy._runners import devices
from accuracy._support.errors import InputError, KernelError, describe
from accuracy._support.loading import forget_user_modules
from accuracy._workers.job import Job
from accuracy._workers.messages import Answer, Call, Errand, NeedsNewProcess, Opening
from accuracy._workers.open_job import OpenJob
from accuracy._workers.reuse import Settings
from accuracy._workers.watch import LOAD_SECONDS, Phase, Watch


def serve(connection: Connection, is_fork: bool) -> None:
    watch, settings = Watch(Path(os.environ["TMPDIR"], "watch")), Settings()
    own_modules = set(sys.modules)
    job: OpenJob | None = None
    while True:
        message: Opening | Errand[object] | Call[object] = connection.recv()
        outcome: object = None
        try:
            if isinstance(message, Opening):
                with _refusing_compiler_settings() if is_fork else contextlib.nullcontext():
                    job = _open(message, watch, own_modules)
                settings.note_loaded()
                outcome = job.setup
            elif isinstance(message, Errand):
                outcome = message.function(message.argument)
            else:
                assert job is not None
                outcome = message.on(job)
        except (InputError, KernelError, NeedsNewProcess) as error:
            outcome = type(error)(str(error))
        except Exception as error:
            outcome = RuntimeError(f"a worker failed with {describe(error)}")
            outcome.add_note(traceback.format_exc())
        with contextlib.suppress(OSError, ValueError):  # The kernel or the reader may have closed it.
            sys.stdout.flush()
        connection.send(Answer(outcome, settings.are_unchanged()))


@contextlib.contextmanager
def _refusing_compiler_settings() -> Iterator[None]:
    def settings() -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name.startswith(("NUMBA_", "LLVMLITE_"))}

    before = settings()
    try:
        yield
    finally:  # The settings may also be why the job could not be opened.
        if settings() != before:
            raise NeedsNewProcess


def _open(opening: Opening, watch: Watch, own_modules: set[str]) -> OpenJob:
    sys.path[:] = opening.search_path
    forget_user_modules(kept=own_modules)
    with watch.during(Phase.LOADING, LOAD_SECONDS), devices.loading(opening.outline):
        return OpenJob(_unpickled(opening.pickled_job), watch, in_worker=True, warms_up=opening.warms_up)


def _unpickled(pickled: bytes) -> Job:
    try:
        job: Job = pickle.loads(pickled)
    except (Exception, SystemExit) as error:
        raise KernelError(f"{describe(error)}, in a worker. Give it by name, as file.py:function") from error
    return job
