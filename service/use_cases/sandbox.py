"""A child process for reading users' files, so that a decoder can crash or hang and do no harm."""

import mmap
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from catalog.errors import ShotbaseError
from catalog.vocabulary import Progress
from indexer.models import is_preparing

STALL_SECONDS = 120.0
BACKGROUND_NICENESS = 10

_POLL_SECONDS = 0.1
_HEARTBEAT_SECONDS = 0.5

_T = TypeVar("_T")


class Crashed(ShotbaseError):
    """The child died, stalled or ran short of something. Another try may succeed."""


class Unforeseen(ShotbaseError):
    """The child raised what no code expects, and would again. A note holds its traceback."""


class _Result(NamedTuple):
    value: Any
    error: ShotbaseError | None = None


class _Child(NamedTuple):
    process: BaseProcess
    pipe: Connection


class Sandbox:
    """The child starts when first needed and is kept, with its models loaded, until it fails."""

    def __init__(
        self, niceness: int = BACKGROUND_NICENESS, stall_seconds: float = STALL_SECONDS
    ) -> None:
        self._niceness = niceness
        self._stall_seconds = stall_seconds
        self._child: _Child | None = None

    def run(self, function: Callable[..., _T], arguments: Sequence[Any], progress: Progress) -> _T:
        """`progress` is called several times a second. If it raises, the child is killed."""
        child = self._living_child()
        try:
            result = self._ask(child, (function, arguments), progress)
        except BaseException:
            self.close()
            raise
        if result.error:
            raise result.error
        return cast(_T, result.value)

    @property
    def is_started(self) -> bool:
        return self._child is not None

    def memory(self) -> int:
        """The bytes that the child holds, by Linux's count."""
        pages = _counters(self._child.process, "statm").split() if self._child else []
        return int(pages[1]) * mmap.PAGESIZE if pages else 0

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.process.kill()
            child.process.join(1)  # a read from a dead mount can outlast even SIGKILL
            child.pipe.close()

    def _living_child(self) -> _Child:
        if self._child is None or not self._child.process.is_alive():
            self.close()
            context = multiprocessing.get_context("spawn")  # gRPC's threads do not survive a fork
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(theirs, self._niceness), daemon=True)
                process.start()
            self._child = _Child(process, ours)
        return self._child

    def _ask(self, child: _Child, request: object, progress: Progress) -> _Result:
        with suppress(ConnectionError):  # its death is noticed below
            child.pipe.send(request)
        fraction, activity, last_active = 0.0, b"", time.monotonic()
        while True:
            if child.pipe.poll(_POLL_SECONDS):
                message = _receive(child)
                if isinstance(message, _Result):
                    return message
                fraction, last_active = fraction if message is None else message, time.monotonic()
            elif (now := _counters(child.process, "io")) != activity:  # it reads its file
                activity, last_active = now, time.monotonic()
            elif time.monotonic() - last_active > self._stall_seconds:
                raise Crashed(f"the decoder made no progress for {self._stall_seconds:g} s")
            progress(fraction)


def _receive(child: _Child) -> _Result | float | None:
    """The result, the progress, or a mere sign of life."""
    try:
        return cast(_Result | float | None, child.pipe.recv())
    except (EOFError, OSError):
        child.process.join(1)
        code = child.process.exitcode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        raise Crashed(f"the decoder crashed ({cause})") from None


def _counters(process: BaseProcess, name: str) -> bytes:
    with suppress(OSError):
        return Path(f"/proc/{process.pid}/{name}").read_bytes()
    return b""


def _serve(pipe: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    os.nice(niceness)
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # they would overwrite the job's own
    # Nothing forks, but under "spawn" a library's locks (tqdm's) have names and outlive a kill.
    multiprocessing.set_start_method("fork", force=True)
    sending = threading.Lock()

    def send(message: _Result | float | None) -> None:
        with sending:
            pipe.send(message)

    threading.Thread(target=_keep_in_touch, args=(send,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            send(_call(function, *arguments, lambda fraction: send(float(fraction))))


def _call(function: Callable[..., object], *arguments: object) -> _Result:
    try:
        return _Result(function(*arguments))
    except ShotbaseError as error:
        return _Result(None, error)
    except Exception as error:  # noqa: BLE001 - of any kind, and perhaps one that does not pickle
        kind = Crashed if isinstance(error, OSError | MemoryError) else Unforeseen
        failure = kind(f"mining failed ({type(error).__name__}: {error})")
        failure.add_note(traceback.format_exc())
        return _Result(None, failure)


def _keep_in_touch(send: Callable[[None], None]) -> None:
    """Tells the parent that waiting for a model is no hang, and ends the child when it is gone."""
    if parent := multiprocessing.parent_process():
        with suppress(OSError):
            while parent.is_alive():
                if is_preparing():
                    send(None)
                parent.join(_HEARTBEAT_SECONDS)
        os._exit(1)


class Work:
    """Runs everything in this process, unwatched. A job's `Work` isolates, reports and cancels."""

    def progress(self, fraction: float) -> None:
        """Report how much is done, from 0 to 1. Raises if the work should stop."""

    def run(self, function: Callable[..., _T], *arguments: Any) -> _T:
        """Return `function(*arguments, progress)`, for anything that reads a user's file.

        It may be called in another process, so all of it must pickle and none may use the database.
        """
        return function(*arguments, self.progress)
