"""Ways of using the database that every package shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import psycopg2
from sqlalchemy import Connection, Engine, exc, func, select

from catalog.errors import Unavailable

OUTAGES = (
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
    exc.OperationalError,
    exc.InterfaceError,
    exc.TimeoutError,
)


class Lock(IntEnum):
    """Keys of PostgreSQL advisory locks. A video that is being mined is locked by its id."""

    SCHEMA = 0x5B01
    FILING = 0x5B02  # shared while a video is filed, exclusive while the hierarchy changes
    STOP_REFILING = 0x5B03  # held by whoever waits for a change of hierarchy to give up
    LOGIN_ATTEMPTS = 0x5B10


def hold(connection: Connection, key: int, *, shared: bool = False) -> None:
    """Wait for an advisory lock, and keep it until the transaction ends."""
    take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
    connection.execute(select(take(int(key))))


@contextmanager
def consistent_read(engine: Engine) -> Iterator[Connection]:
    """A connection whose queries all see one moment of the database."""
    with engine.connect() as connection:
        yield connection.execution_options(isolation_level="REPEATABLE READ")


def outage(error: Exception) -> Unavailable:
    cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
    return Unavailable(f"the database is unavailable: {cause}")


@contextmanager
def reporting_outages() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        raise outage(error) from error
