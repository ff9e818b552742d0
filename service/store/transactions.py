"""The transactions and locks under which a library's content changes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine, func, select

from catalog.database import OUTAGES, Lock, hold
from catalog.revision import bump_revision
from catalog.vocabulary import Progress

_POLL_SECONDS = 0.1


@contextmanager
def mining_lock(engine: Engine, video_id: int, progress: Progress) -> Iterator[None]:
    """One process at a time mines a video. The lock needs no transaction, and dies with it."""
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        try:
            while not connection.scalar(select(func.pg_try_advisory_lock(video_id))):
                progress(0)
                time.sleep(_POLL_SECONDS)
            yield
        finally:
            if not connection.invalidated:
                with suppress(*OUTAGES):  # then the lock went with the session
                    connection.execute(select(func.pg_advisory_unlock_all()))


@contextmanager
def changing_content(engine: Engine, *, alone: bool = False) -> Iterator[Connection]:
    """A transaction that adds, removes or re-files videos, under a hierarchy that holds still.

    To change the hierarchy, a transaction must be `alone`.
    """
    with engine.begin() as connection:
        hold(connection, Lock.FILING, shared=not alone)
        yield connection
        bump_revision(connection, content=True)
