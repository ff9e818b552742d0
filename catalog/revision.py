"""The one number that tells every process whether anything that it has cached may be stale."""

import asyncio
import os
import secrets
import socket
import threading
from contextlib import ExitStack, closing
from typing import Any

import psycopg2.extensions
from sqlalchemy import Connection, Engine, select, update

from catalog.database import OUTAGES, is_demoted
from catalog.schema.library import library

_MOST_READERS = 8  # a read is brief, and PostgreSQL has few connections to give
_LONGEST_STEP = 1 << 30
_CONNECT_SECONDS = 10
_PREPARE = "PREPARE read_revision AS SELECT revision FROM library"
_EXECUTE = "EXECUTE read_revision"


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
        cursor.execute(_EXECUTE)
        revision = _fetched(cursor)
        self._idle.append(cursor)
        return revision

    def _new_cursor(self) -> psycopg2.extensions.cursor:
        pooled = self._engine.raw_connection()
        connection = pooled.driver_connection
        assert isinstance(connection, psycopg2.extensions.connection)
        pooled.detach()
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(_PREPARE)
        return cursor


class AsyncRevisionReader:
    """The same for an event loop, one read at a time. A thread would cost more than the read."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cursor: psycopg2.extensions.cursor | None = None

    async def read(self) -> int:
        try:
            cursor = self._cursor or await self._connect()
            cursor.execute(_EXECUTE)
            await _finished(cursor.connection)
            return _fetched(cursor)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if cursor := self._cursor:
            self._cursor = None
            cursor.connection.close()

    async def _connect(self) -> psycopg2.extensions.cursor:
        parameters = await asyncio.to_thread(self._parameters)
        with ExitStack() as unless_ready:
            connection: psycopg2.extensions.connection = psycopg2.connect(**parameters, async_=True)
            unless_ready.callback(connection.close)
            async with asyncio.timeout(_CONNECT_SECONDS):  # libpq leaves that to its caller here
                await _finished(connection)
                (cursor := connection.cursor()).execute(_PREPARE)
                await _finished(connection)
            unless_ready.pop_all()
        self._cursor = cursor
        return cursor

    def _parameters(self) -> Any:
        """Of the host that the engine has chosen, which makes no such connections itself."""
        with closing(self._engine.raw_connection()) as pooled:
            assert isinstance(pooled.driver_connection, psycopg2.extensions.connection)
            info: Any = pooled.driver_connection.info
            chosen = {"host": info.host, "port": info.port, "password": info.password}
            with socket.socket(fileno=os.dup(pooled.driver_connection.fileno())) as peer:
                if peer.family != socket.AF_UNIX:  # or libpq would look the name up on the loop
                    chosen["hostaddr"] = peer.getpeername()[0]
            return info.dsn_parameters | chosen


def _fetched(cursor: psycopg2.extensions.cursor) -> int:
    [(revision,)] = cursor.fetchall()
    if is_demoted(cursor.connection):
        raise psycopg2.OperationalError("the server is no longer the primary")
    return int(revision)


async def _finished(connection: psycopg2.extensions.connection) -> None:
    loop = asyncio.get_running_loop()
    while (state := connection.poll()) != psycopg2.extensions.POLL_OK:
        descriptor, ready = connection.fileno(), asyncio.Event()
        is_reading = state == psycopg2.extensions.POLL_READ
        (loop.add_reader if is_reading else loop.add_writer)(descriptor, ready.set)
        try:
            await ready.wait()
        finally:
            (loop.remove_reader if is_reading else loop.remove_writer)(descriptor)
