"""The index of passages. It is loaded when a search by meaning first needs it."""

import threading
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.database import consistent_read
from indexer.merge_policy import PASSAGES, Holding, Worded
from indexer.words.passage_segment import PassageSegment
from retrieval.words.nearest import LiveSegment
from service.store.live_segments import LiveSegments
from service.store.passages import load_sets, worded_videos


class _Passages:
    """The `Source` of this index."""

    def __init__(self) -> None:
        self.policy = PASSAGES

    def videos(self, connection: Connection) -> Mapping[int, Worded]:
        return worded_videos(connection)

    def build(self, connection: Connection, videos: Collection[Worded]) -> PassageSegment:
        return PassageSegment.of(load_sets(connection, videos), branched=False)

    def write(self, connection: Connection, videos: Collection[Worded], folder: Path) -> None:
        PassageSegment.of(load_sets(connection, videos), branched=True).save(folder)

    def open(self, folder: Path) -> PassageSegment:
        return PassageSegment.load(folder)


class PassageIndex(LiveSegments[PassageSegment, Worded]):
    def __init__(self, engine: Engine, folder: Path) -> None:
        super().__init__(engine, folder, _Passages, self._forget_version)
        self._engine = engine
        self._live: list[LiveSegment] = []
        self._version: int | None = None
        self._refreshing = threading.Lock()

    def segments(self, version: int) -> list[LiveSegment]:
        """Each current set is live in one of them. `version` is a `PassageState`'s."""
        with self._refreshing:
            if version != self._version:
                with consistent_read(self._engine) as connection:
                    _, holdings = self.holdings(connection)
                self._live = [self._as_live(one) for one in holdings if one.videos]
                self._version = version
            return self._live

    def _as_live(self, holding: Holding[PassageSegment, Worded]) -> LiveSegment:
        """The same as before if it can be, with the filters that it has worked out."""
        is_live = np.isin(holding.segment.sets["video"], [video.id for video in holding.videos])
        for known in self._live:
            if known.segment is holding.segment and (known.is_live == is_live).all():
                return known
        return LiveSegment(holding.segment, is_live)

    def _forget_version(self) -> None:
        with self._refreshing:
            self._version = None
