"""One process at a time mines a video."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Engine, func, select

from catalog.database import OUTAGES
from service.mining.work import Work

_POLL_SECONDS = 0.1


@contextmanager
def mining_lock(engine: Engine, video_id: int, work: Work) -> Iterator[None]:
    """It keeps no transaction open and dies with its process. The wait for it can be cancelled."""
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        try:
            while not connection.scalar(select(func.pg_try_advisory_lock(video_id))):
                work.progress(0)
                time.sleep(_POLL_SECONDS)
            yield
        finally:
            if not connection.invalidated:
                with suppress(*OUTAGES):  # then the lock went with the session
                    connection.execute(select(func.pg_advisory_unlock_all()))
