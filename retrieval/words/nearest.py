"""The passages nearest to a question, among those that a user may read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Level, Span
from catalog.words import Kind
from indexer.tree.tuning import FEWEST_BRANCHED
from indexer.words.passage_segment import PassageSegment
from retrieval.descent.filtering import FilteredTree, filter_tree
from retrieval.descent.search import search
from retrieval.scope import Scope
from retrieval.selection import Selection
from retrieval.words.hits import video_rows_of
from retrieval.words.withholding import WITHHELD, Stretches, rows_shown

_WIDTH = 2.0  # margins are calibrated with passages, and a question lies farther from them


class Near(NamedTuple):
    likeness: float
    stamp: int  # of its set
    place: int  # in that set
    row: int  # of the shot in which it begins
    moment: float
    said: Span | None  # unless it is on a slide


class LiveSegment:
    """A segment, which of its sets still hold, and what each selection leaves open of those."""

    def __init__(self, segment: PassageSegment, is_live: Mask) -> None:
        self.segment, self.is_live = segment, is_live
        self._firsts = np.cumsum(segment.sets["size"]) - segment.sets["size"]
        self._filtered = WeakKeyDictionary[Selection, FilteredTree]()

    def nearest(
        self, scope: Scope, selection: Selection, vector: Floats, count: int, *, exact: bool
    ) -> Iterator[Near]:
        """Hidden passages shape the tree, so few permitted ones are scanned."""
        tree = self._filter(scope, selection)
        exact = exact or tree.size < FEWEST_BRANCHED
        found, cosines, *_ = search(tree, vector, count, exact=exact, width=_WIDTH)
        likeness = cosines * np.linalg.norm(vector)
        sets = self._firsts.searchsorted(found, "right") - 1
        video_rows = video_rows_of(scope.contents, self.segment.sets["video"][sets])
        rows, shots = self._rows_shown(scope, found, sets, video_rows), scope.contents.shots
        moments = self.segment.times["moment"][found].clip(shots.start[rows], shots.end[rows])
        columns = likeness, self.segment.sets["stamp"][sets], found - self._firsts[sets], rows
        spans = map(Span, *(self.segment.times[edge][found].tolist() for edge in Span._fields))
        written = zip(spans, self.segment.sets["kind"][sets] == Kind.SLIDE.number, strict=True)
        said = (None if is_written else span for span, is_written in written)
        return map(Near, *(column.tolist() for column in (*columns, moments)), said)

    def _filter(self, scope: Scope, selection: Selection) -> FilteredTree:
        if (tree := self._filtered.get(selection)) is None:
            listed, wanted = self.segment.sets, selection.mask & scope.view.allows(Level.PREVIEW)
            video_rows = video_rows_of(scope.contents, listed["video"])
            first, stop = np.flatnonzero(wanted).searchsorted(video_rows).T
            mask = np.repeat(self.is_live & (first < stop), listed["size"])
            sets = np.repeat(np.arange(len(listed)), listed["size"])[mask]
            rows = self._rows_shown(scope, np.flatnonzero(mask), sets, video_rows[sets])
            mask[mask] = (rows != WITHHELD) & wanted[rows]
            tree = self._filtered[selection] = filter_tree(self.segment.tree, mask)
        return tree

    def _rows_shown(self, scope: Scope, passages: Ints, sets: Ints, video_rows: Ints) -> Ints:
        start, end, moment = (self.segment.times[name][passages] for name in Stretches._fields[1:4])
        stretches = Stretches(video_rows, start, end, moment, self.segment.sets["kind"][sets])
        return rows_shown(scope, Level.PREVIEW, stretches)


def nearest_passages(
    scope: Scope,
    selection: Selection,
    segments: Iterable[LiveSegment],
    vector: Floats,
    count: int,
    *,
    exact: bool,
) -> list[Near]:
    """The best first. Equals go by video and time, like hits."""
    videos = scope.contents.shots.video
    found = [
        near
        for segment in segments
        for near in segment.nearest(scope, selection, vector, count, exact=exact)
    ]
    return sorted(found, key=lambda near: (-near.likeness, videos[near.row], near.moment))[:count]
