"""Building segments behind the queries."""

import errno
import logging
import os
import shutil
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from filelock import FileLock
from sqlalchemy import Connection, Engine, select

from catalog.database import consistent_read, lift_time_limit
from indexer.merge_policy import MergePolicy, S, V
from indexer.segment_folder import SegmentFolder

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 5.0, 600.0
_BYTES_A_ROW = 6000  # on disk while it is merged: a shot's trees, and its vectors as they are read

_Made_co = TypeVar("_Made_co", covariant=True)

_log = logging.getLogger(__name__)


class Source(Protocol[_Made_co, V]):
    """What an index is made of. Connections are those of a `consistent_read`."""

    policy: MergePolicy[V]

    def videos(self, connection: Connection) -> Mapping[int, V]:
        """By id, as they are now. One thread at a time may ask."""

    def build(self, connection: Connection, videos: Collection[V]) -> _Made_co:
        """In memory and without branches, which is quick."""

    def write(self, connection: Connection, videos: Collection[V], folder: Path) -> None: ...

    def open(self, folder: Path) -> _Made_co: ...


class Merger(Generic[S, V]):
    """Looks after the large segments, or the small ones. Those of all processes take turns."""

    def __init__(
        self,
        engine: Engine,
        source: Source[S, V],
        folder: SegmentFolder[S],
        on_news: Callable[[], None],
        *,
        of_large: bool,
    ) -> None:
        self.of_large = of_large
        self.turn = FileLock(folder.path / f"merging-{'large' if of_large else 'small'}.lock")
        self._engine, self._source, self._folder, self._on_news = engine, source, folder, on_news
        self._thread: threading.Thread | None = None
        self._retry: threading.Timer | None = None
        self._wanted = self._is_closed = False
        self._starting = threading.Lock()

    def wake(self) -> None:
        with self._starting:
            self._wanted = not self._is_closed
            if self._wanted and self._thread is None:
                self._thread = threading.Thread(target=self._work, name="index", daemon=True)
                self._thread.start()

    def wait(self) -> bool:
        """Returns whether it was at work."""
        with self._starting:
            thread = self._thread
        if thread:
            thread.join()
        return thread is not None

    def close(self) -> None:
        """It starts nothing more. A merge that is under way is no longer waited for."""
        with self._starting:
            self._is_closed, self._wanted, self._thread = True, False, None
        if retry := self._retry:
            retry.cancel()

    def _work(self) -> None:
        while self._take_work():
            if self._retry:
                self._retry.cancel()
            try:
                with self.turn:
                    if self._merge_once():
                        self.wake()
                self._folder.open()
                self._on_news()
                self._retry = None
            except Exception:  # noqa: BLE001 - the old segments keep serving
                if self._is_closed:  # the database may have gone
                    return
                self._retry = retry = self._next_retry()
                _log.exception("the index could not be saved; trying again in %g s", retry.interval)
                retry.start()

    def _next_retry(self) -> threading.Timer:
        seconds = 2 * self._retry.interval if self._retry else _FIRST_RETRY_SECONDS
        timer = threading.Timer(min(seconds, _LONGEST_RETRY_SECONDS), self.wake)
        timer.daemon = True
        return timer

    def _take_work(self) -> bool:
        with self._starting:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted

    def _merge_once(self) -> bool:
        """Returns whether there may be more to do."""
        folder, policy = self._folder, self._source.policy
        opened = folder.open()
        folder.remove()
        with consistent_read(self._engine) as connection:
            lift_time_limit(connection)
            # No segment may be newer than what the connection sees, or it would seem outdated.
            with folder.steady:
                if folder.listed() != list(opened):
                    return True
                connection.execute(select(1))  # the first query fixes what it sees
            videos = self._source.videos(connection)
            holdings, lacking = policy.assign(filter(None, opened.values()), videos)
            merge = policy.next_merge(holdings, lacking, videos, of_large=self.of_large)
            if merge and merge.videos:
                self._check_room(policy.rows_in(merge.videos))
                with folder.draft() as draft:
                    self._source.write(connection, merge.videos, draft.add())
                    draft.publish()
        if merge:
            folder.remove(merge.replaced)
        return merge is not None

    def _check_room(self, rows: int) -> None:
        """A merge that filled the disk, at every try, would stop a database that shares it."""
        if rows * _BYTES_A_ROW > shutil.disk_usage(self._folder.path).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._folder.path))
