"""Keeping an index in step with PostgreSQL: shared segments, and the videos changed since."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic

from sqlalchemy import Connection, Engine

from indexer.merge_policy import Holding, S, V
from indexer.segment_folder import SegmentFolder
from service.store.merger import Merger, Source

_log = logging.getLogger(__name__)


class LiveSegments(Generic[S, V]):
    """`on_rebuilt` is called, on another thread, when `holdings` has other segments to give."""

    def __init__(
        self,
        engine: Engine,
        folder: Path,
        new_source: Callable[[], Source[S, V]],
        on_rebuilt: Callable[[], None],
    ) -> None:
        self._source, self._on_rebuilt = new_source(), on_rebuilt
        self._policy = self._source.policy
        self.folder = saved_in = SegmentFolder(folder, self._source.open)
        self._small = Merger(engine, new_source(), saved_in, self._after_small, of_large=False)
        self._large = Merger(engine, new_source(), saved_in, self._take_news, of_large=True)
        self.mergers = self._small, self._large
        self._saved: list[S] | None = None  # until it is first asked
        self._unsaved: list[S] = []

    def holdings(self, connection: Connection) -> tuple[Mapping[int, V], list[Holding[S, V]]]:
        """The videos in a `consistent_read`, and where each is. One thread at a time may ask."""
        videos = self._source.videos(connection)
        saved, lacking = self._from_disk(connection, videos)
        unsaved = self._in_memory(connection, lacking)
        self._saved, self._unsaved = ([one.segment for one in some] for some in (saved, unsaved))
        for merger in self.mergers:
            if self._policy.next_merge(saved, lacking, videos, of_large=merger.of_large):
                merger.wake()
        if self.folder.has_news():
            self._small.wake()
        return videos, [*saved, *unsaved]

    def rebuild_soon(self) -> None:
        """Behind the queries, and only if it pays or something must leave the disk."""
        for merger in self.mergers:
            merger.wake()

    def wait(self) -> None:
        while any(merger.wait() for merger in self.mergers):
            pass

    def abandon_large_merges(self) -> None:
        """For a process that must end soon. One may take minutes, and is safe to break off."""
        self._large.close()

    def close(self) -> None:
        self.wait()
        for merger in self.mergers:
            merger.close()

    def _after_small(self) -> None:
        self._take_news()
        self._large.wake()  # the result may be its concern

    def _take_news(self) -> None:
        if self._saved is not None and set(self.folder.segments) != set(self._saved):
            self._on_rebuilt()

    def _from_disk(
        self, connection: Connection, videos: Mapping[int, V]
    ) -> tuple[list[Holding[S, V]], dict[int, V]]:
        """The mergers open new segments, unless a query cannot do without them."""
        folder, policy = self.folder, self._policy
        saved, lacking = policy.assign(folder.segments, videos)
        if policy.rows_in(lacking.values()) > policy.most_unsaved:
            lost = [one for one in self._saved or () if one not in folder.segments]
            self._unsaved += lost  # they serve on
        if self._saved is None or self._unindexed(lacking) > policy.most_unsaved:
            with folder.steady:  # a replacement is published by now
                pass
            folder.open()
            saved, lacking = policy.assign(folder.segments, videos)
        if self._unindexed(lacking) > policy.most_scanned:
            self._save_lacking(connection, videos)
            saved, lacking = policy.assign(folder.segments, videos)
        return saved, lacking

    def _save_lacking(self, connection: Connection, videos: Mapping[int, V]) -> None:
        folder, policy = self.folder, self._policy
        with self._small.turn, folder.draft() as draft:
            folder.open()  # another process may just have done it
            _, lacking = policy.assign(folder.segments, videos)
            _log.info("indexing %d rows in %s", policy.rows_in(lacking.values()), folder.path)
            for group in policy.in_groups(lacking.values()):
                self._source.write(connection, group, draft.add())
            draft.publish()
        folder.open()

    def _unindexed(self, lacking: Mapping[int, V]) -> int:
        return self._policy.rows_in(self._policy.assign(self._unsaved, lacking)[1].values())

    def _in_memory(self, connection: Connection, videos: Mapping[int, V]) -> list[Holding[S, V]]:
        """A new segment takes in those that are no larger, so that they stay few."""
        rows_in, small = self._policy.rows_in, self._policy.most_unsaved // 8
        holdings, lacking = self._policy.assign(self._unsaved, videos)
        holdings, new = [one for one in holdings if one.videos], list(lacking.values())
        while holdings and rows_in(holdings[-1].videos) <= min(rows_in(new), small):
            new += holdings.pop().videos
        if new:
            holdings.append(Holding(self._source.build(connection, new), new))
        return holdings
