"""The shots that pass both a view and a search's filters."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from acl.view import View
from catalog.arrays import Floats, Ints, Mask
from catalog.shot_table import intersects
from catalog.vocabulary import EVENTS, Event, Level, Space
from retrieval.contents import Contents
from retrieval.descent.opening import Opening, open_branches


class Filter(NamedTuple):
    concept: int | None = None  # a position; shots filed at or below it, or tagged with it
    event: Event | None = None
    video: int | None = None


class Selection:
    """Kept between searches, with the branches of each tree that it leaves open."""

    def __init__(self, contents: Contents, view: View, wanted: Filter) -> None:
        self.contents = contents
        self.mask = _passing(contents, view.allows(Level.FIND), wanted)
        self.size = int(np.count_nonzero(self.mask))
        self._wanted = wanted
        self._openings: dict[Space, list[Opening]] = {}

    def openings(self, space: Space) -> list[Opening]:
        """One for each of `contents.placed`."""
        if space not in self._openings:
            openings = []
            for placed in self.contents.placed:
                own = np.zeros(len(placed.segment.shots), np.bool_)
                own[placed.current] = self.mask[placed.rows]
                openings.append(open_branches(placed.segment.trees[space], own))
            self._openings[space] = openings
        return self._openings[space]

    @cached_property
    def clearest(self) -> tuple[Ints, Floats]:
        """Its rows and their scores for the filter's concept, best first."""
        rows = np.flatnonzero(self.mask)
        concept = self._wanted.concept
        scores = np.ones(len(rows)) if concept is None else self.contents.scores(concept)[rows]
        order = best_first(self.contents, rows, scores)
        return rows[order], scores[order]


def best_first(contents: Contents, rows: Ints, scores: Floats) -> Ints:
    """The order of all hits. Ties go by video and time, which no other video can disturb."""
    return np.lexsort((contents.shots.start[rows], contents.shots.video[rows], -scores))


def under_concept(contents: Contents, position: int) -> Mask:
    hierarchy, shots = contents.hierarchy, contents.shots
    subtree = hierarchy.subtree(position)
    return intersects(shots.tags, subtree) if hierarchy.is_tag[position] else subtree[shots.concept]


def _passing(contents: Contents, mask: Mask, wanted: Filter) -> Mask:
    if wanted.concept is not None:
        mask = mask & under_concept(contents, wanted.concept)
    if wanted.event is not None:
        mask = mask & (contents.shots.event == EVENTS.index(wanted.event))
    if wanted.video is not None:
        mask = mask & (contents.shots.video == wanted.video)
    return mask
