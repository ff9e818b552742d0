"""Building segments behind the queries."""

import logging
import threading
from collections.abc import Callable

from filelock import FileLock
from sqlalchemy import Engine

from catalog.database import consistent_read
from indexer.merge_policy import assign, next_merge
from indexer.segment_folder import SegmentFolder
from service.store.hierarchy import load_hierarchy
from service.store.segments import load_segment
from service.store.videos import ServedVideos

_log = logging.getLogger(__name__)


class Merger:
    """Looks after the large segments, or the small ones. Those of all processes take turns."""

    def __init__(
        self, engine: Engine, folder: SegmentFolder, on_news: Callable[[], None], *, of_large: bool
    ) -> None:
        self.of_large = of_large
        self.turn = FileLock(folder.path / f"merging-{'large' if of_large else 'small'}.lock")
        self._engine, self._folder, self._on_news = engine, folder, on_news
        self._videos = ServedVideos()
        self._thread: threading.Thread | None = None
        self._wanted = False
        self._starting = threading.Lock()

    def wake(self) -> None:
        with self._starting:
            self._wanted = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="index", daemon=True)
                self._thread.start()

    def wait(self) -> bool:
        """Returns whether it was at work."""
        with self._starting:
            thread = self._thread
        if thread:
            thread.join()
        return thread is not None

    def _work(self) -> None:
        while self._take_work():
            try:
                with self.turn:
                    if self._merge_once():
                        self.wake()
                self._folder.open()
                self._on_news()
            except Exception:  # noqa: BLE001 - the old segments keep serving
                _log.exception("the index could not be saved; the next change tries again")

    def _take_work(self) -> bool:
        with self._starting:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted

    def _merge_once(self) -> bool:
        """Returns whether there may be more to do."""
        folder = self._folder
        opened = folder.open()
        folder.remove()
        with consistent_read(self._engine) as connection:
            # No segment may be newer than what the connection sees, or it would seem outdated.
            with folder.steady:
                if folder.listed() != list(opened):
                    return True
                hierarchy = load_hierarchy(connection).hierarchy
            videos = self._videos.load(connection)
            holdings, lacking = assign(filter(None, opened.values()), videos)
            merge = next_merge(holdings, lacking, videos, of_large=self.of_large)
            if merge and merge.videos:
                with folder.draft() as draft:
                    draft.add(load_segment(connection, hierarchy, merge.videos, folder.path))
                    draft.publish()
        if merge:
            folder.remove(merge.replaced)
        return merge is not None
