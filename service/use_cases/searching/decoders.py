"""The pictures and clips of searches are decoded in child processes, within limits."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from catalog.arrays import Picture
from catalog.errors import InvalidInput, LimitExceeded, Unavailable
from catalog.priority import SOMEONE_WAITS
from catalog.vocabulary import Progress, ignore_progress
from indexer.media.stills import read_picture
from service.use_cases.sandbox import Crashed, Sandbox

MAX_SECONDS = 30.0
MAX_BYTES = 1 << 30

_CHILDREN = 4
_CHILDREN_OF_A_USER = 2
_LONGEST_WAIT = 5.0  # seconds; a search that waits holds one of the server's threads
_LARGEST_IDLE_BYTES = 300 << 20
_POLL_SECONDS = 0.1

_T = TypeVar("_T")


class Decoders:
    """Safe to share between threads. A child starts when those before it are all busy."""

    def __init__(
        self, seconds: float = MAX_SECONDS, memory: int = MAX_BYTES, wait: float = _LONGEST_WAIT
    ) -> None:
        self._seconds, self._memory, self._wait = seconds, memory, wait
        self._idle = [Sandbox(SOMEONE_WAITS) for _ in range(_CHILDREN)]
        self._in_use = Counter[str]()
        self._freed = threading.Condition()

    def run(self, user: str, progress: Progress, function: Callable[..., _T], *given: Any) -> _T:
        """As `Sandbox.run`. Decoding stops when it passes a limit, or when `progress` raises."""
        with self._borrowed(user, progress) as sandbox:
            deadline = time.monotonic() + self._seconds

            def watch(fraction: float) -> None:
                progress(fraction)
                if time.monotonic() > deadline:
                    raise InvalidInput(f"decoding takes over {self._seconds:g} s; reduce the file")
                if sandbox.memory() > self._memory:
                    most = f"{self._memory >> 20:,} MiB"
                    raise InvalidInput(f"decoding takes over {most} of memory; reduce the file")

            try:
                return sandbox.run(function, given, watch)
            except Crashed as error:
                raise Unavailable(f"the file could not be decoded: {error}") from error

    def warm_up(self) -> None:
        """Start the first child, so that the first search does not."""
        self.run("", ignore_progress, _load_libraries)

    def close(self) -> None:
        for sandbox in self._idle:
            sandbox.close()

    @contextmanager
    def _borrowed(self, user: str, progress: Progress) -> Iterator[Sandbox]:
        deadline = time.monotonic() + self._wait
        with self._freed:
            while not self._idle or self._in_use[user] >= _CHILDREN_OF_A_USER:
                progress(0)
                if time.monotonic() > deadline:
                    raise LimitExceeded("the server is busy decoding examples; try again shortly")
                self._freed.wait(_POLL_SECONDS)
            sandbox = self._idle.pop()
            self._in_use[user] += 1
        try:
            yield sandbox
        finally:
            if sandbox.memory() > _LARGEST_IDLE_BYTES:
                sandbox.close()
            with self._freed:
                self._idle.append(sandbox)
                self._idle.sort(key=lambda idle: idle.is_started)
                self._in_use[user] -= 1
                self._freed.notify_all()


DECODERS = Decoders()
"""The limits hold for a whole process. Its children end with it."""


def reduced_picture(data: bytes, reduce: Callable[[Picture], _T], _progress: Progress) -> _T:
    """For `Decoders.run`. Only what `reduce` makes of the picture comes back to the server."""
    return reduce(read_picture(data))


def _load_libraries(_progress: Progress) -> None:
    import cv2  # noqa: F401

    import retrieval.query.opening  # noqa: F401
