"""`shotbase worker` in a process of its own, and waiting for the queue to empty."""

import os
import time
from collections.abc import Callable

from sqlalchemy import Engine

from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.bench.server_process import CommandProcess, environment
from service.store.jobs import UNFINISHED, load_jobs

_ONE_THREAD = dict.fromkeys(("SHOTBASE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class WorkerProcess(CommandProcess):
    """`shotbase worker`, ready when it is made. With a `core`, it and its child run on that one."""

    def __init__(self, settings: Settings, core: int | None = None) -> None:
        super().__init__(["worker"], environment(settings) | _ONE_THREAD)
        if core is not None:
            os.sched_setaffinity(self.process.pid, {core})
        self._wait_for("Waiting for jobs")


def wait_until(holds: Callable[[], object], failure: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise Unavailable(f"{failure} within {seconds:g} s")
        time.sleep(0.1)


def wait_for_jobs(engine: Engine, seconds: float = 120) -> None:
    def have_ended() -> bool:
        with engine.connect() as connection:
            return not load_jobs(connection, UNFINISHED, limit=1)

    wait_until(have_ended, "the jobs did not end", seconds)
