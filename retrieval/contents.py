"""One moment of the whole library, in memory. Reads reach it only through a `Scope`."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from acl.coverage import Coverage, Placement
from acl.masks import VideoMasks, masks_on
from acl.pieces import cuts_within, pin_bounds
from acl.policy import Policy
from acl.view import AccessState, View
from catalog.arrays import Floats, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.masks import NO_COVERS, Covers
from catalog.shared_arrays import SharedArrays
from catalog.shot_table import ShotTable, stacked
from catalog.shots import Pins
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.snapshot import Segment

CoverLoader: TypeAlias = Callable[[Video, VideoMasks], Covers]


class PlacedSegment(NamedTuple):
    """A segment within the library's one table."""

    segment: Segment
    current: Ints  # its own rows that are neither deleted nor re-filed since it was built
    first_row: int  # in the table, of the first of those

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.current))

    def own_mask(self, mask: Mask) -> Mask:
        """Over its own rows, from one over the table's."""
        if len(self.current) == len(self.segment.shots):
            return mask[self.rows]
        own = np.zeros(len(self.segment.shots), np.bool_)
        own[self.current] = mask[self.rows]
        return own

    def table_rows(self, own_rows: Ints) -> Ints:
        if len(self.current) < len(self.segment.shots):
            own_rows = self.current.searchsorted(own_rows)
        return own_rows + self.first_row


@dataclass(frozen=True, slots=True, eq=False)
class Remainders:
    """What a view leaves of the shots that it hides or masks in part, described by that alone.

    Their segment stamps each video anew, so that nothing cached for another view is taken for it.
    """

    segment: Segment
    rows: Ints  # in the table, rising

    def own_mask(self, mask: Mask) -> Mask:
        return mask[self.rows]

    def table_rows(self, own_rows: Ints) -> Ints:
        return self.rows[own_rows]

    def among(self, rows: Ints) -> tuple[Mask, Ints]:
        """Which of these rows of the table are its own, and their own numbers."""
        own_rows = self.rows.searchsorted(rows).clip(max=len(self.rows) - 1)
        is_own = self.rows[own_rows] == rows
        return is_own, own_rows[is_own]


class Contents:
    """The rows of `segments` that still hold for `videos`; each video's stand in just one."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        videos: Mapping[int, Video],
        segments: Iterable[Segment],
        pins: Pins,
    ) -> None:
        self.hierarchy = hierarchy
        self.videos = videos
        self.held_videos = frozenset(video.id for video in videos.values() if video.held)
        self.placement = Placement.of(videos.values())
        self.placed: list[PlacedSegment] = []
        self.remainders: Remainders | None = None
        self.load_covers: CoverLoader | None = None  # given only for a view with masks
        tables: list[ShotTable] = []
        for segment in segments:
            current = np.flatnonzero(~np.isin(segment.shots.video, _outdated(segment, videos)))
            if len(current):
                self.placed.append(PlacedSegment(segment, current, sum(map(len, tables))))
            is_whole = len(current) == len(segment.shots)
            tables.append(segment.shots if is_whole else segment.shots.subset(current))
        self.shots = self.whole_shots = stacked(tables)
        self._lookups = _Lookups(self.shots)
        self.coverage = Coverage(hierarchy, self.shots, self.placement)
        self.pins = {  # the others are applied to whole shots, in their labels
            video: own
            for video, own in pins.items()
            if video in videos
            and cuts_within(self.shots, self.rows_of(videos[video]), pin_bounds(own))
        }

    def access(self, policy: Policy) -> AccessState:
        return AccessState(
            policy, self.hierarchy, self.whole_shots, self.held_videos, self.pins, self.placement
        )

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
        columns = self._lookups.changeable.copies()
        for name, column in columns.items():
            column[remainders.rows] = getattr(left.shots, name)
        stamped = {
            video: replace(self.videos[video], stamp=stamp) for video, stamp in left.stamps.items()
        }
        seen.shots, seen.videos = replace(self.shots, **columns), {**self.videos, **stamped}
        seen.remainders = remainders
        seen.videos_in_order = [seen.videos[video.id] for video in self.videos_in_order]
        return seen

    def row_of(self, shot_id: int) -> int | None:
        order, ids = self._lookups.by_id
        index = ids.searchsorted(shot_id)
        return int(order[index]) if index < len(ids) and ids[index] == shot_id else None

    @property
    def first_rows(self) -> Ints:
        """Of each video."""
        return self._lookups.first_rows

    def rows_of(self, video: Video) -> slice:
        first = self._lookups.first_row[video.id]
        return slice(first, first + video.shot_count)

    def vector(self, row: int, space: Space) -> Floats:
        vector: Floats = self.vectors(np.array([row]), space)[0]
        return vector

    def vectors(self, rows: Ints, space: Space) -> Floats:
        vectors = np.empty((len(rows), self.placed[0].segment.trees[space].dimensions), np.float32)
        for placed in self.placed:
            inside = (placed.rows.start <= rows) & (rows < placed.rows.stop)
            own_rows = placed.current[rows[inside] - placed.first_row]
            vectors[inside] = placed.segment.trees[space].vectors(own_rows)
        if remainders := self.remainders:
            inside, own_rows = remainders.among(rows)
            vectors[inside] = remainders.segment.trees[space].vectors(own_rows)
        return vectors

    def scores(self, position: int) -> Floats:
        """Every shot's score for one concept."""
        parts = [placed.segment.scores[position][placed.current] for placed in self.placed]
        scores = np.concatenate([np.empty(0), *parts], dtype=np.float32)
        if remainders := self.remainders:
            scores[remainders.rows] = remainders.segment.scores[position]
        return scores

    def scores_of(self, rows: Ints, position: int) -> Floats:
        """The same of some rising rows, without reading the others."""
        parts = [np.empty(0)]
        for placed in self.placed:
            first, stop = rows.searchsorted([placed.rows.start, placed.rows.stop])
            own_rows = placed.current[rows[first:stop] - placed.first_row]
            parts.append(placed.segment.scores[position][own_rows])
        scores = np.concatenate(parts, dtype=np.float32)
        if remainders := self.remainders:
            inside, own_rows = remainders.among(rows)
            scores[inside] = remainders.segment.scores[position][own_rows]
        return scores

    @cached_property
    def videos_in_order(self) -> list[Video]:
        return sorted(self.videos.values(), key=lambda video: (video.name, video.id))


@dataclass(frozen=True)
class _Lookups:
    """Worked out when first needed, once for all views."""

    shots: ShotTable

    @cached_property
    def by_id(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.shots.id)
        return order, self.shots.id[order]

    @cached_property
    def changeable(self) -> SharedArrays:
        """The columns in which a remainder differs from its shot."""
        names = ("start", "end", "concept", "tags")
        return SharedArrays({name: getattr(self.shots, name) for name in names})

    @cached_property
    def first_rows(self) -> Ints:
        return self.shots.first_rows()

    @cached_property
    def first_row(self) -> dict[int, int]:
        firsts = self.first_rows
        return dict(zip(self.shots.video[firsts].tolist(), firsts.tolist(), strict=True))


def _outdated(segment: Segment, videos: Mapping[int, Video]) -> list[int]:
    """The segment's videos that have since been deleted or changed."""
    return [
        video
        for video, stamp in segment.stamps.items()
        if video not in videos or videos[video].stamp != stamp
    ]
