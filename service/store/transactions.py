"""The transactions and locks under which a library's content changes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine

from catalog.database import Lock, hold, session, try_to_take
from catalog.revision import bump_revision
from catalog.vocabulary import Progress

_POLL_SECONDS = 0.1


@contextmanager
def mining_lock(engine: Engine, video_id: int, progress: Progress) -> Iterator[None]:
    """One process at a time mines a video. The lock needs no transaction, and dies with it."""
    with session(engine) as connection:
        while not try_to_take(connection, video_id):
            progress(0)
            time.sleep(_POLL_SECONDS)
        yield


@contextmanager
def changing_content(engine: Engine, *, alone: bool = False) -> Iterator[Connection]:
    """A transaction that adds, removes or re-files videos, under a hierarchy that holds still.

    To change the hierarchy, a transaction must be `alone`.
    """
    with engine.begin() as connection:
        hold(connection, Lock.FILING, shared=not alone)
        yield connection
        bump_revision(connection, content=True)
