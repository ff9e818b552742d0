"""One private PostgreSQL per data folder, shared by the processes that use that folder.

The first process starts it and the last one to leave stops it. File locks say who is alive,
because the kernel drops them when their holder is killed, which it does not do for pid files.
"""

import fcntl
import os
import shutil
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock

from catalog.errors import Unavailable
from ops.postgres.programs import hand_over, launch, major_version
from ops.short_paths import short_path

SUPERUSER = "shotbase"
DATABASE = "postgres"
CLUSTER = "postgres"  # within the data folder

_FIRST_START_SECONDS = 120
_RESTART_SECONDS = 10  # after which callers fail at once, so that none holds up a shutdown
_CLEAN_STOP_SECONDS = 5
_STOP_SECONDS = 30
_POLL_SECONDS = 0.005
_CLUSTER_OPTIONS = (
    f"--username={SUPERUSER}",
    "--auth-local=trust",  # the socket's folder admits only its owner
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",
)
_SERVER_OPTIONS = (
    "--listen_addresses=",
    "--unix_socket_directories=.",  # the cluster's folder
    "--unix_socket_permissions=0700",
    "--max_connections=400",  # for a busy server's processes
    "--logging_collector=off",  # some distributions turn it on, which would move the log
    "--log_checkpoints=off",
    "--log_min_error_statement=panic",  # a statement may hold a search or a password's hash
)


class _Postmaster(NamedTuple):
    pid: int
    sockets: Path  # from the cluster's folder
    ready: bool


class EmbeddedPostgres:
    def __init__(self, data: Path, programs: Path) -> None:
        self._programs = programs
        self._patience = _FIRST_START_SECONDS
        self._deadline: float | None = None  # for the start that is under way
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._cluster = data / CLUSTER
        self._log = data / "postgres.log"
        self._running = data / "postgres.running"
        self._turn = FileLock(data / "postgres.turn", mode=0o600)
        self._presence = _lock_file(data / "postgres.users")
        with self._turn:
            fcntl.flock(self._presence, fcntl.LOCK_SH)

    def socket_folder(self) -> Path:
        """Where the server listens, once it does. Starts it, also after a crash."""
        started = False
        while True:
            with self._turn:  # for one look only, or nobody could leave during a recovery
                if self._presence.closed:
                    raise Unavailable("the embedded PostgreSQL was closed")
                if not self._is_running():
                    if started:
                        self._check_version()
                        raise self._failure("did not start")
                    self._start()
                    started, self._deadline = True, None
                elif (postmaster := self._postmaster()) and postmaster.ready:
                    self._patience, self._deadline = _RESTART_SECONDS, None
                    return short_path(self._cluster) / postmaster.sockets
                self._deadline = self._deadline or time.monotonic() + self._patience
                if time.monotonic() > self._deadline:
                    raise self._failure("is still starting")
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        """Leave, and stop the server unless another process still uses it."""
        with self._turn, self._presence:
            if _try_lock(self._presence):
                try:
                    self._stop(signal.SIGINT, _CLEAN_STOP_SECONDS)
                finally:
                    # While it recovers from a crash, PostgreSQL may never finish a clean stop.
                    # This one loses no commit either: the next start replays the log.
                    self._stop(signal.SIGQUIT, _STOP_SECONDS)

    def _stop(self, how: signal.Signals, seconds: float) -> None:
        deadline, told = time.monotonic() + seconds, False
        while self._is_running() and time.monotonic() < deadline:
            if not told and (postmaster := self._postmaster()):  # a new one has yet to write it
                with suppress(ProcessLookupError):
                    os.kill(postmaster.pid, how)
                told = True
            time.sleep(_POLL_SECONDS)

    def _create_cluster(self) -> None:
        draft = self._cluster.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        hand_over(draft)
        options = [*_CLUSTER_OPTIONS, *_unicode_options(major_version(self._programs))]
        if launch(self._programs / "initdb", draft, options, log=self._log).wait() != 0:
            raise self._failure("could not be set up")
        draft.rename(self._cluster)

    def _start(self) -> None:
        if not self._cluster.exists():
            self._create_cluster()
        for stale in (self._cluster / "postmaster.pid", *self._cluster.glob(".s.PGSQL.*")):
            stale.unlink(missing_ok=True)  # the process id in it may now be another program's
        program = self._programs / "postgres"
        with _lock_file(self._running) as running:
            fcntl.flock(running, fcntl.LOCK_EX)
            server = launch(
                program, self._cluster, _SERVER_OPTIONS, log=self._log, keep_open=[running.fileno()]
            )
        threading.Thread(target=server.wait, name="postgres-reaper", daemon=True).start()

    def _check_version(self) -> None:
        made_by = int((self._cluster / "PG_VERSION").read_text())
        if made_by != (version := major_version(self._programs)):
            raise Unavailable(
                f"{self._cluster} was made by PostgreSQL {made_by}, and {self._programs} holds "
                f"{version}. Set SHOTBASE_POSTGRES to the programs of {made_by}. To change "
                "versions, make a backup with those and restore it into a new data folder."
            )

    def _is_running(self) -> bool:
        """Whether any server process lives: they all inherit the lock that `_start` took."""
        with _lock_file(self._running) as running:
            return not _try_lock(running)

    def _postmaster(self) -> _Postmaster | None:
        try:
            lines = (self._cluster / "postmaster.pid").read_text().splitlines()
            pid, _, _, _, sockets, _, _, status = lines
        except (FileNotFoundError, ValueError):  # the server writes it a few lines at a time
            return None
        return _Postmaster(int(pid), Path(sockets), status.strip() == "ready")

    def _failure(self, what: str) -> Unavailable:
        if shutil.disk_usage(self._log.parent).free < 1 << 20:  # then it cannot log the cause
            return Unavailable(f"the embedded PostgreSQL {what}: the disk of {self._log} is full")
        last_lines = " ".join(self._log.read_text(errors="replace").splitlines()[-3:])
        return Unavailable(f"the embedded PostgreSQL {what}. {self._log} ends: {last_lines}")


def _unicode_options(version: int) -> list[str]:
    """Text sorts by code point and has Unicode's cases. From 17 on, that needs no system locale."""
    if version < 17:
        return ["--lc-ctype=C.UTF-8"]
    return ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]


def _lock_file(path: Path) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")


def _try_lock(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
