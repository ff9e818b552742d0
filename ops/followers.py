"""The other processes of a server. They answer on its ports, and do nothing else."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from joblib import cpu_count
from sqlalchemy import Engine, func, select

from catalog.settings import Settings, Shared
from ops.listeners import CAN_SHARE_PORTS, Listening

FOLLOWER = "ops.cli.follow"

_MOST_UNASKED = 8  # each takes its own memory for Python and the text model
_CONNECTIONS = 40  # to the database, for each process under full load
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 20.0

_log = logging.getLogger(__name__)


def process_count(engine: Engine, settings: Settings) -> int:
    """One for each core that this process may use, as far as the database has connections."""
    if not CAN_SHARE_PORTS:
        return 1
    if settings.processes:
        return settings.processes
    with engine.connect() as connection:
        connections = int(connection.scalar(select(func.current_setting("max_connections"))) or 0)
    return max(min(int(cpu_count()), connections // _CONNECTIONS, _MOST_UNASKED), 1)


@contextmanager
def sharing() -> Iterator[Shared | None]:
    if not CAN_SHARE_PORTS:
        yield None
        return
    with (
        TemporaryDirectory(prefix="shotbase-server-") as folder,
        os.fdopen(os.memfd_create("allowances"), "r+b") as memory,
    ):
        yield Shared(Path(folder), memory.fileno())


class Follower:
    """Replaced whenever it dies. It stops at the end of its input, so never outlives its leader."""

    def __init__(self, settings: Settings, listening: Listening) -> None:
        ports = {f.name: getattr(listening, f.name) for f in fields(listening)}
        del ports["stopping"]
        self._orders = pickle.dumps((settings, ports))
        self._kept_open = [settings.shared.memory] if settings.shared else []
        self._process: subprocess.Popen[bytes] | None = None
        self._has_tried, self._stopping = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._keeper = threading.Thread(target=self._keep_running, name="follower", daemon=True)

    def __enter__(self) -> Self:
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._keeper.join(_STOP_SECONDS)
        if self._process:
            self._process.kill()

    def wait_until_serving(self) -> None:
        """Or until its first start has failed."""
        self._has_tried.wait()

    def stop(self) -> None:
        """Without waiting, so that all processes end their requests at once."""
        with self._starting:
            self._stopping.set()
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
            with suppress(BrokenPipeError):
                process.stdin.write(self._orders)
            process.stdout.readline()
            self._has_tried.set()
            return f"status {process.wait()}"
