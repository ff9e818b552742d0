"""The other processes of a server. They answer on its ports, and do nothing else."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Self

from joblib import cpu_count
from sqlalchemy import Engine, func, select

from catalog.settings import Settings, Shared

FOLLOWER = "ops.cli.follow"
CAN_SHARE_PORTS = sys.platform == "linux"  # elsewhere one process would get every connection

_MOST_UNASKED = 8  # each takes its own memory for Python and the text model
_CONNECTIONS = 40  # to the database, for each process under full load
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 20.0

_log = logging.getLogger(__name__)


def most_processes(settings: Settings) -> int:
    """Unless the settings say, one for each core that this process may use."""
    return (settings.processes or min(int(cpu_count()), _MOST_UNASKED)) if CAN_SHARE_PORTS else 1


def process_count(engine: Engine, settings: Settings) -> int:
    """As many of those as the database has connections for."""
    if settings.processes:
        return most_processes(settings)
    with engine.connect() as connection:
        connections = int(connection.scalar(select(func.current_setting("max_connections"))) or 0)
    return max(min(most_processes(settings), connections // _CONNECTIONS), 1)


def own_cores(processes: int) -> Sequence[int | None]:
    """One each, if they fill the machine. Where cores are spare, the kernel chooses better."""
    cores = sorted(os.sched_getaffinity(0)) if processes > 1 else []
    return cores if len(cores) == processes else [None] * processes


@contextmanager
def sharing() -> Iterator[Shared | None]:
    if not CAN_SHARE_PORTS:
        yield None
        return
    with (
        TemporaryDirectory(prefix="shotbase-server-") as folder,
        TemporaryFile(dir="/dev/shm") as memory,  # conda's Pythons lack `os.memfd_create`
    ):
        yield Shared(Path(folder), memory.fileno())


class Follower:
    """Replaced whenever it dies. It stops at the end of its input, so never outlives its leader.

    It starts before it has orders, so that it imports its modules while the leader does.
    """

    def __init__(self, shared: Shared | None) -> None:
        self._orders, self._has_orders = b"", threading.Event()
        self._kept_open = [shared.memory] if shared else []
        self._process: subprocess.Popen[bytes] | None = None
        self._has_tried, self._stopping = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._keeper = threading.Thread(target=self._keep_running, name="follower", daemon=True)

    def __enter__(self) -> Self:
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        try:
            self._keeper.join(_STOP_SECONDS)
        finally:  # a second signal ends the wait
            if self._process:
                self._process.kill()

    def follow(self, orders: bytes) -> None:
        self._orders = orders
        self._has_orders.set()

    def wait_until_serving(self) -> None:
        """Or until its first start has failed."""
        self._has_tried.wait()

    def stop(self) -> None:
        """Without waiting, so that all processes end their requests at once."""
        with self._starting:
            self._stopping.set()
            self._has_orders.set()
            if self._process:
                self._process.terminate()

    def _keep_running(self) -> None:
        while True:
            try:
                ending = self._run()
            except OSError as error:
                ending = str(error)
            self._has_tried.set()
            if self._stopping.wait(_RESTART_SECONDS):
                return
            _log.error("a process of the server ended (%s), and is replaced", ending)

    def _run(self) -> str:
        command, pipe = [sys.executable, "-P", "-m", FOLLOWER], subprocess.PIPE
        with self._starting:
            if self._stopping.is_set():
                return ""
            # In a group of its own, so that Ctrl+C reaches only the leader.
            self._process = subprocess.Popen(
                command, 0, stdin=pipe, stdout=pipe, pass_fds=self._kept_open, process_group=0
            )
        with self._process as process:
            assert process.stdin
            assert process.stdout
            self._has_orders.wait()
            with suppress(BrokenPipeError):
                process.stdin.write(self._orders)
            process.stdout.readline()
            self._has_tried.set()
            return f"status {process.wait()}"
