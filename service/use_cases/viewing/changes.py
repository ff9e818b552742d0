"""Streams of what has changed for one user."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Connection, Engine

from acl.policy import Principal
from acl.users import OWNER
from catalog.errors import LimitExceeded
from service.store.feeds import Feed
from service.use_cases.actor import Actor

MOST_PER_USER = 4  # at one process
BATCH = 1000
LOOK_SECONDS = 1.0
HEARTBEAT_SECONDS = 20.0  # under the time after which proxies drop a silent connection

_SHARE_OF_A_CORE = 0.1  # that the streams which have caught up aim to take together

_T = TypeVar("_T")


class Sight(NamedTuple, Generic[_T]):
    """All that a user may know at one moment."""

    digests: Mapping[int, int]  # by id; one changes when what is known of its item does
    describe: Callable[[int], _T]


class Batch(NamedTuple, Generic[_T]):
    changed: list[_T]
    removed: list[int]
    token: str
    is_caught_up: bool


class Streams:
    """Those of one process. They take turns, so together they hold one database connection."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._open = Counter[str]()
        self._counting = threading.Lock()
        self._looking = threading.Lock()

    def batches(
        self,
        actor: Actor,
        user: Principal,
        subject: str,
        look: Callable[[Connection], Sight[_T]],
        token: str,
        *,
        follow: bool,
    ) -> Iterator[Batch[_T]]:
        """`look` checks the user's rights anew, and is called before every batch."""
        cursor = _Cursor(Feed(None if user.name == OWNER.name else user.name, subject), token)
        with self._admitted(actor.name):
            heartbeat = 0.0
            while True:
                with self._looking, self._engine.begin() as connection:
                    began = time.monotonic()
                    batch = cursor.advance(connection, look)
                    work = time.monotonic() - began
                if batch.changed or batch.removed or time.monotonic() >= heartbeat:
                    yield batch
                    heartbeat = time.monotonic() + HEARTBEAT_SECONDS * batch.is_caught_up
                if batch.is_caught_up:
                    if not follow:
                        return
                    rest = min(work * self._count() / _SHARE_OF_A_CORE, HEARTBEAT_SECONDS)
                    _pause(actor, max(LOOK_SECONDS, rest))

    def _count(self) -> int:
        with self._counting:
            return self._open.total()

    @contextmanager
    def _admitted(self, name: str) -> Iterator[None]:
        with self._counting:
            if self._open[name] >= MOST_PER_USER:
                raise LimitExceeded(f"a user may have {MOST_PER_USER} streams open at one process")
            self._open[name] += 1
        try:
            yield
        finally:
            with self._counting:
                self._open -= Counter([name])


class _Cursor:
    def __init__(self, feed: Feed, token: str) -> None:
        self._feed, self._token = feed, token
        self._place: int | None = None
        self._untold_until = 0  # a newcomer need not hear of what went before it came
        self._recorded: tuple[int, Mapping[int, int]] | None = None

    def advance(self, connection: Connection, look: Callable[[Connection], Sight[_T]]) -> Batch[_T]:
        feed = self._feed
        feed.lock(connection)  # first, or an older sight could be recorded after a newer one
        sight = look(connection)
        if self._recorded != (feed.newest(connection), sight.digests):
            feed.catch_up(connection, sight.digests)
            self._recorded = feed.newest(connection), sight.digests
        if self._place is None:
            self._place = feed.place_of(connection, self._token) if self._token else 0
            self._untold_until = self._place or feed.newest(connection)
        entries = feed.after(connection, self._place, BATCH)
        if entries:
            self._place, self._token = entries[-1].id, entries[-1].token
        return Batch(
            [sight.describe(entry.item) for entry in entries if not entry.is_removal],
            [entry.item for entry in entries if entry.is_removal and entry.id > self._untold_until],
            self._token,
            len(entries) < BATCH,
        )


def _pause(actor: Actor, seconds: float) -> None:
    """In steps, so that a client who leaves soon frees its place."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, LOOK_SECONDS / 4))
        actor.stop_if_gone()
