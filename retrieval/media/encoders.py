"""The threads that encode for viewers. They are few, and give way to all other work."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import TypeVar

from catalog.errors import LimitExceeded
from catalog.priority import SOMEONE_WAITS, yielding_threads

_MOST_WAITING = 32  # pieces; more would take the threads that serve copied ones
_MOST_FOR_ONE_USER = 16
_POLL_SECONDS = 0.1

_T = TypeVar("_T")


class Encoders:
    def __init__(self, niceness: int = SOMEONE_WAITS) -> None:
        self._pool = yielding_threads(os.cpu_count(), "encoder", niceness)
        self._waiting = Counter[str]()  # by user
        self._counting = threading.Lock()

    def run(self, work: Callable[[], _T]) -> _T:
        """Waits its turn, however long."""
        return self._pool.submit(work).result()

    def run_unless_busy(self, user: str, work: Callable[[], _T], check: Callable[[], None]) -> _T:
        """`check` is called while it waits, and may raise to give up the place."""
        with self._place(user):
            turn = self._pool.submit(work)
            while not (turn.running() or wait([turn], _POLL_SECONDS).done):
                try:
                    check()
                except BaseException:
                    turn.cancel()
                    raise
            return turn.result()

    @contextmanager
    def _place(self, user: str) -> Iterator[None]:
        with self._counting:
            if self._waiting.total() >= _MOST_WAITING or self._waiting[user] >= _MOST_FOR_ONE_USER:
                raise LimitExceeded("the server is busy with encoding; try again shortly")
            self._waiting[user] += 1
        try:
            yield
        finally:
            with self._counting:
                self._waiting -= Counter([user])
