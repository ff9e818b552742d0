"""One moment of the whole library, in memory. Reads reach it only through a `Scope`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, stacked
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.snapshot import Segment


class PlacedSegment(NamedTuple):
    """A segment within the library's one table."""

    segment: Segment
    current: Ints  # its own rows that are neither deleted nor re-filed since it was built
    first_row: int  # in the table, of the first of those

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.current))

    def table_rows(self, own_rows: Ints) -> Ints:
        if len(self.current) < len(self.segment.shots):
            own_rows = self.current.searchsorted(own_rows)
        return own_rows + self.first_row


class Contents:
    """The rows of `segments` that still hold for `videos`; each video's stand in just one."""

    def __init__(
        self, hierarchy: Hierarchy, videos: Mapping[int, Video], segments: Iterable[Segment]
    ) -> None:
        self.hierarchy = hierarchy
        self.videos = videos
        self.held_videos = frozenset(video.id for video in videos.values() if video.held)
        self.placed: list[PlacedSegment] = []
        tables: list[ShotTable] = []
        for segment in segments:
            current = np.flatnonzero(~np.isin(segment.shots.video, _outdated(segment, videos)))
            if len(current):
                self.placed.append(PlacedSegment(segment, current, sum(map(len, tables))))
            is_whole = len(current) == len(segment.shots)
            tables.append(segment.shots if is_whole else segment.shots.subset(current))
        self.shots = stacked(tables)

    def row_of(self, shot_id: int) -> int | None:
        order, ids = self._by_id
        index = ids.searchsorted(shot_id)
        return int(order[index]) if index < len(ids) and ids[index] == shot_id else None

    def rows_of(self, video: Video) -> slice:
        first = self._first_rows[video.id]
        return slice(first, first + video.shot_count)

    def vector(self, row: int, space: Space) -> Floats:
        placed = next(placed for placed in self.placed if row < placed.rows.stop)
        own_rows = placed.current[[row - placed.first_row]]
        vector: Floats = placed.segment.trees[space].vectors(own_rows)[0]
        return vector

    def scores(self, position: int) -> Floats:
        """Every shot's score for one concept."""
        parts = [placed.segment.scores[position][placed.current] for placed in self.placed]
        return np.concatenate([np.empty(0), *parts], dtype=np.float32)

    def scores_of(self, rows: Ints, position: int) -> Floats:
        """The same of some rising rows, without reading the others."""
        parts = [np.empty(0)]
        for placed in self.placed:
            first, stop = rows.searchsorted([placed.rows.start, placed.rows.stop])
            own_rows = placed.current[rows[first:stop] - placed.first_row]
            parts.append(placed.segment.scores[position][own_rows])
        return np.concatenate(parts, dtype=np.float32)

    @cached_property
    def videos_in_order(self) -> list[Video]:
        return sorted(self.videos.values(), key=lambda video: (video.name, video.id))

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.shots.id)
        return order, self.shots.id[order]

    @cached_property
    def _first_rows(self) -> dict[int, int]:
        firsts = self.shots.first_rows()
        return dict(zip(self.shots.video[firsts].tolist(), firsts.tolist(), strict=True))


def _outdated(segment: Segment, videos: Mapping[int, Video]) -> list[int]:
    """The segment's videos that have since been deleted or changed."""
    return [
        video
        for video, stamp in segment.stamps.items()
        if video not in videos or videos[video].stamp != stamp
    ]
