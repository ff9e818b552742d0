"""The shots that pass both a view and a search's filters."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from datetime import datetime
from typing import NamedTuple

import numpy as np

from acl.view import View
from catalog.arrays import Floats, Ints, Mask
from catalog.collection_tree import is_within
from catalog.folding import fold
from catalog.spans import TOLERANCE
from catalog.videos import Metadata
from catalog.vocabulary import EVENTS, Event, Level, Space
from retrieval.concept_expression import clarity, parse_expression, satisfying
from retrieval.contents import Contents, Remainders
from retrieval.descent.filtering import FilteredTree
from retrieval.placed_segment import PlacedSegment


class Details(NamedTuple):
    """Filters on a video's metadata and on a shot's length."""

    collection: str = ""  # with those below it
    channel: str = ""
    aired_from: datetime | None = None
    aired_until: datetime | None = None  # exclusive
    min_duration: float | None = None
    max_duration: float | None = None

    def admit(self, metadata: Metadata) -> bool:
        aired = metadata.air_time
        return (
            is_within(metadata.collection, self.collection)
            and (not self.channel or fold(metadata.channel) == fold(self.channel))
            and (self.aired_from is None or (aired is not None and self.aired_from <= aired))
            and (self.aired_until is None or (aired is not None and aired < self.aired_until))
        )


class Filter(NamedTuple):
    concepts: str = ""  # an expression, left as text so that a kept selection needs no parsing
    event: Event | None = None
    video: int | None = None
    details: Details | None = None


class SelectedTree(NamedTuple):
    tree: FilteredTree
    table_rows: Callable[[Ints], Ints]  # of its segment's rows
    region_shots: Ints | None = None  # for a tree of regions, the segment's row of each

    def shot_rows(self, own_rows: Ints) -> Ints:
        """In the table."""
        regions = self.region_shots
        return self.table_rows(own_rows if regions is None else regions[own_rows])


class Selection:
    """Kept between searches, with the branches of each tree that it leaves open."""

    _clearest: tuple[Ints, Floats] | None

    def __init__(self, contents: Contents, view: View, wanted: Filter) -> None:
        self.contents = contents
        self.is_admin = view.is_admin
        self._concepts = None
        mask = _passing(contents, view.allows(Level.FIND), wanted)
        if wanted.concepts:
            self._concepts = parse_expression(wanted.concepts, contents.hierarchy)
            mask = mask & satisfying(contents, self._concepts)
        self._hold(mask)

    def narrowed(self, mask: Mask) -> "Selection":
        """Those of its shots that are also in `mask`."""
        narrower = copy(self)
        narrower._hold(self.mask & mask)
        return narrower

    def only(self, rows: Ints) -> "Selection":
        mask = np.zeros_like(self.mask)
        mask[rows] = True
        return self.narrowed(mask)

    def without(self, rows: Ints) -> "Selection":
        return self.narrowed(~self.only(rows).mask) if len(rows) else self

    def has_trees(self, space: Space) -> bool:
        return space in self._trees

    def trees(self, space: Space) -> list[SelectedTree]:
        if space not in self._trees:
            self._trees[space] = list(self._filter_trees(space))
        return self._trees[space]

    @property
    def clearest(self) -> tuple[Ints, Floats]:
        """Its rows and how clearly they are cases of the filter's concepts, best first."""
        if self._clearest is None:
            rows, concepts = np.flatnonzero(self.mask), self._concepts
            scores = clarity(self.contents, concepts)[rows] if concepts else np.ones(len(rows))
            order = best_first(self.contents, rows, scores)
            self._clearest = rows[order], scores[order]
        return self._clearest

    def _filter_trees(self, space: Space) -> Iterator[SelectedTree]:
        contents, mask = self.contents, self.mask
        parts: list[tuple[PlacedSegment | Remainders, Mask]] = []
        if remainders := contents.remainders:
            parts.append((remainders, mask))
            mask = mask.copy()
            mask[remainders.rows] = False
        for part, wanted in [*((placed, mask) for placed in contents.placed), *parts]:
            shots, regions = part.filtered(space, wanted)
            if shots.size:
                yield SelectedTree(shots, part.table_rows)
            if regions and regions.size:
                yield SelectedTree(regions, part.table_rows, part.segment.region_shots)

    def _hold(self, mask: Mask) -> None:
        self.mask = mask
        self.size = int(np.count_nonzero(mask))
        self._trees: dict[Space, list[SelectedTree]] = {}
        self._clearest = None


def best_first(contents: Contents, rows: Ints, scores: Floats) -> Ints:
    """The order of all hits. Ties go by video and time, which no other video can disturb."""
    return np.lexsort((rows, contents.shots.video[rows], -scores))


def of_videos(contents: Contents, video_ids: Iterable[int]) -> Mask:
    mask = np.zeros(len(contents.shots), np.bool_)
    for video_id in video_ids:
        mask[contents.rows_of(contents.videos[video_id])] = True
    return mask


def _passing(contents: Contents, mask: Mask, wanted: Filter) -> Mask:
    shots = contents.shots
    if wanted.event is not None:
        mask = mask & (shots.event == EVENTS.index(wanted.event))
    if wanted.video is not None:
        mask = mask & of_videos(contents, [wanted.video])
    if (details := wanted.details) is not None:
        admitted = (video.id for video in contents.videos.values() if details.admit(video.metadata))
        mask = mask & of_videos(contents, admitted)
        if details.min_duration is not None:
            mask &= shots.end - shots.start >= details.min_duration - TOLERANCE
        if details.max_duration is not None:
            mask &= shots.end - shots.start <= details.max_duration + TOLERANCE
    return mask
