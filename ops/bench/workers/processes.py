"""`shotbase worker` in a process of its own, and waiting for the queue to empty."""

import os
import subprocess
import threading
import time
from collections import deque
from typing import Self

from sqlalchemy import Engine

from catalog.errors import Unavailable
from catalog.settings import Settings
from ops.bench.server_process import command, environment
from service.store.jobs import UNFINISHED, load_jobs

_ONE_THREAD = dict.fromkeys(("SHOTBASE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class WorkerProcess:
    """Ready when it is made. With a `core`, it and its child run on that one alone."""

    def __init__(self, settings: Settings, core: int | None = None) -> None:
        self.process = subprocess.Popen(
            command("worker"),
            env=environment(settings) | _ONE_THREAD,
            stderr=subprocess.PIPE,
            text=True,
        )
        if core is not None:
            os.sched_setaffinity(self.process.pid, {core})
        lines = self.process.stderr or ()
        self.log: deque[str] = deque(maxlen=1000)
        for line in lines:
            self.log.append(line)
            if "Waiting for jobs" in line:
                break
        else:
            self.process.wait()
            raise Unavailable(f"the worker did not start: {''.join(self.log)}")
        threading.Thread(target=self.log.extend, args=[lines], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


def wait_for_jobs(engine: Engine, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while True:
        with engine.connect() as connection:
            unfinished = load_jobs(connection, UNFINISHED, limit=1)
        if not unfinished:
            return
        if time.monotonic() > deadline:
            raise Unavailable(f"a job has not ended after {seconds:g} s: {unfinished[0]}")
        time.sleep(0.1)
