"""Keeping the index in step with PostgreSQL: a shared snapshot, plus the videos changed since."""

import logging
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from sqlalchemy import Connection, Engine

from catalog.database import consistent_read
from catalog.hierarchy import Hierarchy
from catalog.videos import Video
from indexer.snapshot import Segment, Snapshots
from retrieval.contents import Contents
from service.store.hierarchy import load_hierarchy
from service.store.pins import by_video, load_pins
from service.store.segments import load_segment
from service.store.videos import ServedVideos, load_videos

# Every change indexes the recent shots again, so their number bounds how long it takes to show.
_FEW_RECENT = 200
_MOST_RECENT = 4000
_TOO_MANY_TO_WAIT = 40_000

_log = logging.getLogger(__name__)


class LiveIndex:
    def __init__(self, engine: Engine, folder: Path, on_rebuilt: Callable[[], None]) -> None:
        self._engine = engine
        self._snapshots = Snapshots(folder)
        self._on_rebuilt = on_rebuilt
        self._videos = ServedVideos()
        self._base: Segment | None = None
        self._recent: Segment | None = None
        self._rebuilding: threading.Thread | None = None
        self._wanted = False
        self._starting = threading.Lock()

    def contents(self, connection: Connection) -> Contents:
        """The library as the connection sees it. One thread at a time may ask."""
        hierarchy, videos = load_hierarchy(connection).hierarchy, self._videos.load(connection)
        candidates = dict.fromkeys([self._snapshots.newest(), self._base])  # mostly the same one
        base = min(candidates, key=lambda segment: _shots_in(_lacking(segment, videos)))
        if _shots_in(_lacking(base, videos)) > _TOO_MANY_TO_WAIT:
            base = self.rebuild(connection, hierarchy, videos)
        elif _needs_rebuilding(base, videos):
            self.rebuild_soon()

        recent, lacking = self._recent, _lacking(base, videos)
        if not lacking or recent is None or recent.stamps != {v.id: v.stamp for v in lacking}:
            recent = load_segment(connection, hierarchy, lacking, self._snapshots.folder)
        self._base, self._recent = base, recent
        segments = [base, recent] if base else [recent]
        return Contents(hierarchy, videos, segments, by_video(load_pins(connection)))

    def rebuild(
        self, connection: Connection, hierarchy: Hierarchy, videos: Mapping[int, Video]
    ) -> Segment | None:
        """Bring the snapshot up to what the connection sees, unless another process just did."""
        snapshots = self._snapshots
        with snapshots.writing:
            if _needs_rebuilding(snapshots.newest(), videos):
                _log.info("indexing %d shots", _shots_in(list(videos.values())))
                snapshots.publish(self.prepare(connection, hierarchy, videos))
            return snapshots.newest()

    def prepare(
        self, connection: Connection, hierarchy: Hierarchy, videos: Mapping[int, Video]
    ) -> Segment:
        """The index of a change that is not yet committed. `publish` it after the commit."""
        return load_segment(connection, hierarchy, videos.values(), self._snapshots.folder)

    def publish(self, segment: Segment) -> None:
        try:
            self._snapshots.publish(segment)
        except OSError as error:  # the change stands, and the next request indexes it again
            _log.error("the index could not be saved: %s", error)

    def rebuild_soon(self) -> None:
        """Behind the queries, and only if it pays or a deleted video must leave the disk."""
        with self._starting:
            self._wanted = True
            if self._rebuilding is None:
                self._rebuilding = threading.Thread(target=self._work, name="index", daemon=True)
                self._rebuilding.start()

    def wait(self) -> None:
        if rebuilding := self._rebuilding:
            rebuilding.join()

    def _work(self) -> None:
        while self._take_work():
            try:
                with consistent_read(self._engine) as connection:
                    hierarchy = load_hierarchy(connection).hierarchy
                    newest = self.rebuild(connection, hierarchy, load_videos(connection))
                if newest is not self._base:
                    self._on_rebuilt()
            except Exception:  # noqa: BLE001 - the old snapshot keeps serving
                _log.exception("the index could not be rebuilt; the next change tries again")

    def _take_work(self) -> bool:
        with self._starting:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._rebuilding = None
            return wanted


def _needs_rebuilding(snapshot: Segment | None, videos: Mapping[int, Video]) -> bool:
    if snapshot is not None and not snapshot.stamps.keys() <= videos.keys():
        return True
    bearable = min(max(_FEW_RECENT, len(snapshot.shots) // 10 if snapshot else 0), _MOST_RECENT)
    return _shots_in(_lacking(snapshot, videos)) > bearable


def _lacking(segment: Segment | None, videos: Mapping[int, Video]) -> list[Video]:
    stamps = segment.stamps if segment else {}
    return [video for video in videos.values() if stamps.get(video.id) != video.stamp]


def _shots_in(videos: list[Video]) -> int:
    return sum(video.shot_count for video in videos)
