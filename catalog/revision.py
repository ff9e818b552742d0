"""The one number that tells every process whether anything that it has cached may be stale."""

import secrets
import threading

import psycopg2.extensions
from sqlalchemy import Connection, Engine, select, update

from catalog.database import OUTAGES, is_demoted
from catalog.schema.library import library

_MOST_READERS = 8  # a read is brief, and PostgreSQL has few connections to give
_LONGEST_STEP = 1 << 30


def lock_library(connection: Connection) -> None:
    """Wait for other writers, so that what is read from here on holds until the commit."""
    connection.execute(select(library.c.revision).with_for_update())


def read_revisions(connection: Connection) -> tuple[int, int]:
    """Of everything, and of the content alone."""
    return tuple(connection.execute(select(*library.c["revision", "content_revision"])).one())


def bump_revision(connection: Connection, *, content: bool = False) -> None:
    """Mark this transaction as a change of access or, with `content`, of videos or labels.

    Takes the same lock as `lock_library`. The step is random, so that after a failover or a
    restore no number that a server has cached comes to mean something else.
    """
    raised = library.c.revision + 1 + secrets.randbelow(_LONGEST_STEP)
    changes = {"revision": raised, "content_revision": raised} if content else {"revision": raised}
    connection.execute(update(library).values(changes))


class RevisionReader:
    """Reads the revision for every request, so it keeps prepared cursors outside the pool."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._idle: list[psycopg2.extensions.cursor] = []
        self._turns = threading.Semaphore(_MOST_READERS)

    def read(self) -> int:
        with self._turns:
            return self._read()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().connection.close()

    def _read(self) -> int:
        while True:
            try:
                cursor = self._idle.pop()
            except IndexError:
                return self._read_with(self._new_cursor())
            try:
                return self._read_with(cursor)
            except OUTAGES:  # it may date from before a restart
                cursor.connection.close()

    def _read_with(self, cursor: psycopg2.extensions.cursor) -> int:
        cursor.execute("EXECUTE read_revision")
        [(revision,)] = cursor.fetchall()
        if is_demoted(cursor.connection):
            raise psycopg2.OperationalError("the server is no longer the primary")
        self._idle.append(cursor)
        return int(revision)

    def _new_cursor(self) -> psycopg2.extensions.cursor:
        pooled = self._engine.raw_connection()
        connection = pooled.driver_connection
        assert isinstance(connection, psycopg2.extensions.connection)
        pooled.detach()
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute("PREPARE read_revision AS SELECT revision FROM library")
        return cursor
