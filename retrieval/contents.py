"""One moment of the whole library, in memory. Reads reach it only through a `Scope`."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from acl.coverage import Coverage, Placement
from acl.masks import VideoMasks, masks_on
from acl.policy import Policy
from acl.view import AccessState, View
from catalog.arrays import Floats, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.masks import NO_COVERS, Covers
from catalog.shots import Pins
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.merge_policy import Holding
from indexer.segment import Segment
from retrieval.library_table import LibraryTable
from retrieval.placed_segment import FilteredSegment, PlacedSegment, filter_segment

CoverLoader: TypeAlias = Callable[[Video, VideoMasks], Covers]


@dataclass(frozen=True, eq=False)
class Remainders:
    """What a view leaves of the shots that it hides or masks in part, described by that alone.

    Their segment stamps each video anew, so that nothing cached for another view is taken for it.
    """

    segment: Segment
    rows: Ints  # in the table; by video id and time like any segment's, since ties go by that

    def filtered(self, space: Space, mask: Mask) -> FilteredSegment:
        return filter_segment(self.segment, space, mask[self.rows])

    def table_rows(self, own_rows: Ints) -> Ints:
        return self.rows[own_rows]

    def among(self, rows: Ints) -> tuple[Mask, Ints]:
        """Which of these rows of the table are its own, and their own numbers."""
        own_rows = self._rising.take(self.rows.searchsorted(rows, sorter=self._rising), mode="clip")
        is_own = self.rows[own_rows] == rows
        return is_own, own_rows[is_own]

    @cached_property
    def _rising(self) -> Ints:
        return np.argsort(self.rows)


class Contents:
    """Each video is served by one of the `holdings`. What `previous` has worked out is kept."""

    table: LibraryTable

    def __init__(
        self,
        hierarchy: Hierarchy,
        videos: Mapping[int, Video],
        holdings: Sequence[Holding[Segment, Video]],
        pins: Pins,
        previous: "Contents | None" = None,
    ) -> None:
        self.table = table = LibraryTable(
            hierarchy, videos, holdings, pins, previous.table if previous else None
        )
        self.hierarchy, self.videos, self.pins = hierarchy, videos, table.pins
        self.shots = self.whole_shots = table.shots
        self.remainders: Remainders | None = None
        self.load_covers: CoverLoader | None = None  # given only for a view with masks
        kept = previous.placed if previous and previous.table.laid_out == table.laid_out else []
        self.placed: list[PlacedSegment] = [
            _kept(kept, one) or PlacedSegment(one, table.first_row)
            for one in holdings
            if one.videos
        ]

    @property
    def placement(self) -> Placement:
        return self.table.placement

    @property
    def coverage(self) -> Coverage:
        return self.table.coverage

    def access(self, policy: Policy) -> AccessState:
        return self.table.access(policy)

    def with_covers(self, load: CoverLoader) -> "Contents":
        seen = copy(self)
        seen.load_covers = load
        return seen

    def covers(self, view: View, video: Video) -> Covers:
        """What a view's masks cover of a video."""
        if not (masks := masks_on(view.masks, self.rows_of(video))):
            return NO_COVERS
        assert self.load_covers, "a view with masks needs the contents as it sees them"
        return self.load_covers(self.videos[video.id], masks)

    def with_remainders(self, remainders: Remainders) -> "Contents":
        """The same rows, with these in place of their shots."""
        seen, left = copy(self), remainders.segment
        columns = self.table.changeable.copies()
        for name, column in columns.items():
            column[remainders.rows] = getattr(left.shots, name)
        stamped = {
            video: replace(self.videos[video], stamp=stamp) for video, stamp in left.stamps.items()
        }
        seen.shots, seen.videos = replace(self.shots, **columns), {**self.videos, **stamped}
        seen.remainders = remainders
        seen.videos_in_order = [seen.videos[video.id] for video in self.videos_in_order]
        return seen

    def with_events(self, events: Ints) -> "Contents":
        seen = copy(self)
        seen.shots = replace(self.shots, event=events)
        return seen

    def row_of(self, shot_id: int) -> int | None:
        for placed in self.placed:
            own_row = placed.segment.row_of(shot_id)
            if own_row is not None and (row := placed.table_row(own_row)) is not None:
                return row
        return None

    @property
    def first_rows(self) -> Ints:
        """Of each video."""
        return self.table.first_rows

    def rows_of(self, video: Video) -> slice:
        return self.table.rows_of(video)

    def vector(self, row: int, space: Space) -> Floats:
        vector: Floats = self.vectors(np.array([row]), space)[0]
        return vector

    def vectors(self, rows: Ints, space: Space) -> Floats:
        dimensions = self.placed[0].segment.trees[space].dimensions if self.placed else 0
        vectors = np.empty((len(rows), dimensions), np.float32)
        for part in self._parts():
            inside, own_rows = part.among(rows)
            if len(own_rows):
                vectors[inside] = part.segment.trees[space].vectors(own_rows)
        return vectors

    def scores(self, position: int) -> Floats:
        """Every shot's score for one concept."""
        scores = np.empty(len(self.shots), np.float32)
        for placed in self.placed:
            own = placed.segment.scores[position]
            for own_rows, rows in placed.slices():
                scores[rows] = own[own_rows]
        if remainders := self.remainders:
            scores[remainders.rows] = remainders.segment.scores[position]
        return scores

    def scores_of(self, rows: Ints, position: int) -> Floats:
        """The same of some rows, without reading the others."""
        scores = np.empty(len(rows), np.float32)
        for part in self._parts():
            inside, own_rows = part.among(rows)
            scores[inside] = part.segment.scores[position][own_rows]
        return scores

    @cached_property
    def videos_in_order(self) -> list[Video]:
        return sorted(self.videos.values(), key=lambda video: (video.name, video.id))

    def _parts(self) -> list[PlacedSegment | Remainders]:
        """Remainders come last, since they stand in for rows of the others."""
        return [*self.placed, self.remainders] if self.remainders else [*self.placed]


def _kept(
    placed: Sequence[PlacedSegment], holding: Holding[Segment, Video]
) -> PlacedSegment | None:
    for one in placed:
        if one.segment is holding.segment and one.video_ids == [v.id for v in holding.videos]:
            return one
    return None
