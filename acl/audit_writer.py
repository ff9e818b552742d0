"""Audit entries of reads, written in batches behind the requests."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event, Lock, Thread

from sqlalchemy import Engine

from acl.audit import Entry, record
from acl.strangers import Strangers
from acl.viewings import note_viewings
from catalog.errors import Unavailable

_log = logging.getLogger(__name__)


class AuditWriter:
    """Refuses entries, and so the requests behind them, while earlier ones cannot be written.

    Entries that failed are kept and tried again. A killed process loses those of its last
    `interval` seconds, and a commit whose answer is lost leaves its entries twice.
    """

    def __init__(self, engine: Engine, *, interval: float = 0.2, capacity: int = 10_000) -> None:
        self.has_siblings = False
        self._engine = engine
        self._interval = interval
        self._capacity = capacity
        self._waiting: list[Entry] = []
        self._latest: dict[tuple[str, str], Entry] = {}
        self._strangers = Strangers()
        self._failing = False
        self._adding = Lock()
        self._writing = Lock()
        self._closed = Event()
        self._thread = Thread(target=self._run, name="audit", daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        """Then `add` waits for the database."""
        return self._failing or len(self._waiting) >= self._capacity

    def add(self, entry: Entry) -> None:
        """Call it before the reply leaves."""
        if self.is_behind:
            self.flush()
        self.add_at_once(entry)

    def add_at_once(self, entry: Entry) -> None:
        """For a caller who must not wait, and has just found that it is not behind."""
        with self._adding:
            if self._closed.is_set():
                raise Unavailable("the server is stopping")
            self._waiting.append(entry)
            self._latest[entry.actor, entry.action] = entry

    def add_of_stranger(self, entry: Entry) -> None:
        """For a sender who has not signed in, and whom no rate limit holds back."""
        with self._adding:
            if self._strangers.is_first(entry):
                self._waiting.append(entry)

    def latest(self, actor: str, action: str) -> Entry | None:
        """Of those that this process has added."""
        return self._latest.get((actor, action))

    def flush(self) -> None:
        with self._adding:
            now = datetime.now(UTC)
            if self._closed.is_set() or self._strangers.is_due(now):
                self._waiting += self._strangers.sum_up(now)
        with self._writing:
            batch = self._waiting.copy()
            if not batch:
                return
            try:
                with self._engine.begin() as connection:
                    record(connection, *batch)
                    note_viewings(connection, batch)
            except Exception as error:
                if not self._failing:
                    _log.error("cannot write the audit log: %s", getattr(error, "orig", error))
                self._failing = True
                raise Unavailable("the audit log cannot be written") from error
            self._failing = False
            del self._waiting[: len(batch)]

    def catch_up(self) -> None:
        """Before the log is read. The server's other processes write theirs meanwhile."""
        if self.has_siblings:
            self._closed.wait(1.25 * self._interval)
        self.flush()

    def close(self) -> None:
        with self._adding:
            self._closed.set()
        self._thread.join()
        self.flush()

    def _run(self) -> None:
        while not self._closed.wait(self._interval):
            with suppress(Unavailable):
                self.flush()
