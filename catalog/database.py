"""Ways of using the database that every package shares."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

import psycopg2
import psycopg2.errors
import psycopg2.extensions
from sqlalchemy import Connection, Engine, exc, func, select, text

from catalog.errors import Unavailable

OUTAGES = (
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
    psycopg2.errors.ReadOnlySqlTransaction,  # the primary was demoted
    exc.OperationalError,
    exc.InterfaceError,
    exc.TimeoutError,
)
_SERVER_LEFT = ("08", "57P", "25006")  # the connection failed; it stops; it is read-only now


class Lock(IntEnum):
    """Keys of PostgreSQL advisory locks.

    A video that is being mined is locked by its id, and its upload by the id's complement. An
    upload in parts is locked by its own id while it is finished.
    """

    SCHEMA = 0x5B01
    FILING = 0x5B02  # shared while a video is filed, exclusive while a hierarchy takes effect
    WORKERS = 0x5B03  # with a worker's id, for as long as it lives
    NEXT_HIERARCHY = 0x5B09  # while shots are filed under it
    ATTENDED_JOBS = 0x5B0A  # with a job's id, while a request runs it
    LOGIN_ATTEMPTS = 0x5B10
    VIEWINGS = 0x5B11
    FEEDS = 0x5B12  # with a hash of the user's name
    SHARING = 0x5B20


def hold(connection: Connection, key: int, *, shared: bool = False) -> None:
    """Wait for an advisory lock, and keep it until the transaction ends."""
    lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
    connection.execute(select(lock(int(key))))


def try_to_share(connection: Connection, key: int) -> bool:
    """The same, unless it would have to wait."""
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock_shared(int(key)))))


@contextmanager
def session(engine: Engine) -> Iterator[Connection]:
    """For locks that outlast transactions, and end with the block or with the process.

    Long work under a lock belongs here: an open transaction holds up vacuuming, and may time out.
    """
    with engine.connect() as connection:
        try:
            yield connection
        finally:
            if not connection.invalidated:
                with suppress(*OUTAGES):  # then the locks went with the session
                    connection.rollback()
                    connection.execute(select(func.pg_advisory_unlock_all()))


def take(connection: Connection, key: int) -> None:
    """In a `session`, between transactions. It waits for the lock, as `hold` does."""
    with connection.begin():
        connection.execute(select(func.pg_advisory_lock(key)))


def try_to_take(connection: Connection, key: int) -> bool:
    """The same, unless it would have to wait."""
    with connection.begin():
        return bool(connection.scalar(select(func.pg_try_advisory_lock(key))))


@contextmanager
def consistent_read(engine: Engine) -> Iterator[Connection]:
    """A connection whose queries all see one moment of the database."""
    with engine.connect() as connection:
        yield connection.execution_options(isolation_level="REPEATABLE READ")


def lift_time_limit(connection: Connection) -> None:
    """For a transaction that takes as long as the library is large, such as a backup."""
    limits = "statement_timeout", "idle_in_transaction_session_timeout"
    connection.execute(text("; ".join(f"SET LOCAL {limit} = 0" for limit in limits)))


def is_demoted(connection: psycopg2.extensions.connection) -> bool:
    """Then what it reads may be stale. The server reports this with its answers, unasked."""
    reports = ("in_hot_standby", "default_transaction_read_only")
    return any(connection.get_parameter_status(name) == "on" for name in reports)


def is_interruption(error: BaseException) -> bool:
    """Whether the server went away, as against refusing or cancelling one statement."""
    return isinstance(error, OUTAGES) and (_code(error) or "08").startswith(_SERVER_LEFT)


def outage(error: Exception) -> Unavailable:
    lines = str(getattr(error, "orig", error)).strip().splitlines()
    # A failure to connect has a line for each host. The server's own errors go on to quote data.
    causes = lines[:1] if _code(error) else [line for line in lines if line[:1].strip()]
    return Unavailable(f"the database is unavailable: {'; '.join(causes)}")


def _code(error: BaseException) -> str | None:
    """PostgreSQL's SQLSTATE. There is none when the connection fails."""
    return getattr(getattr(error, "orig", error), "pgcode", None)


@contextmanager
def reporting_outages() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        raise outage(error) from error
