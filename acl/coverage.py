"""Which shots, or pieces of shots, a rule covers.

A set of rows is held as bits, eight rows to a byte. Each label's set is worked out once, and a
rule is then a few unions and intersections: at a million shots, of 125 kB each.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from acl.policy import Effect, Rule, Target
from catalog.arrays import Bytes, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, bit_sets, unpacked
from catalog.vocabulary import EVENTS


def label_sets(rule: Rule, hierarchy: Hierarchy) -> list[Mask]:
    """For its concept and for its tag, the positions of which a shot must show one."""
    concept, tag = rule.target.concept, rule.target.tag
    sets = []
    if concept is not None or rule.exceptions:
        filed = ~hierarchy.is_tag
        if concept is not None:
            filed = filed & _subtree(hierarchy, concept)
        for exception in rule.exceptions:
            filed = filed & ~_subtree(hierarchy, exception)
        sets.append(filed)
    if tag is not None:
        sets.append(_subtree(hierarchy, tag))
    return sets


def _subtree(hierarchy: Hierarchy, path: str) -> Mask:
    return hierarchy.subtree(hierarchy.position(path))


class Coverage:
    """Matches rules against one table of shots. It remembers its work, so keep it briefly."""

    def __init__(self, hierarchy: Hierarchy, shots: ShotTable) -> None:
        self._hierarchy = hierarchy
        self._shots = shots
        self._tags = _Members(shots.tags)
        self._possible_concepts = _Members(shots.possible_concepts)
        self._possible_events = _Members(shots.possible_events)
        self._labels: dict[tuple[int, bool], Bytes] = {}
        self._unions: dict[tuple[bytes, bool], Bytes] = {}
        self._events = [bit_sets(shots.event == event) for event in range(len(EVENTS))]
        self._everything = bit_sets(np.ones(len(shots), np.bool_))

    def covered(self, rule: Rule) -> Bytes:
        """The rows that an allow opens or a deny closes. Doubt closes, and never opens."""
        return self._matching(rule, doubt=rule.effect is Effect.DENY)

    def doubted(self, rule: Rule) -> Bytes:
        """The rows that it covers only for what they may show."""
        return self.covered(rule) & ~self._matching(rule, doubt=False)

    def no_rows(self) -> Bytes:
        return np.zeros_like(self._everything)

    def mask(self, rows: Bytes) -> Mask:
        return unpacked(rows, len(self._shots))

    def of_videos(self, videos: Collection[int]) -> Mask:
        found = np.zeros(len(self._shots), np.bool_)
        for video in videos:
            found[self.rows_of(video)] = True
        return found

    def _matching(self, rule: Rule, *, doubt: bool) -> Bytes:
        rows = self._in_range(rule.target)
        for positions in label_sets(rule, self._hierarchy):
            rows = rows & self._showing_any(positions, doubt)
        if rule.target.event is not None:
            event = EVENTS.index(rule.target.event)
            taken = self._events[event]
            rows = rows & (taken | self._possible_events.rows(event) if doubt else taken)
        return rows

    def _in_range(self, target: Target) -> Bytes:
        """By the row's middle. That is exact, since a shot that a range cuts goes by its pieces."""
        if target.video is None:
            return self._everything
        rows = self.rows_of(target.video)
        middle = (self._shots.start[rows] + self._shots.end[rows]) / 2
        found = np.zeros(len(self._shots), np.bool_)
        found[rows] = (target.span.start <= middle) & (middle < target.span.end)
        return bit_sets(found)

    def _showing_any(self, positions: Mask, doubt: bool) -> Bytes:
        key = (positions.tobytes(), doubt)
        if key not in self._unions:
            self._unions[key] = self.no_rows()
            for position in np.flatnonzero(positions).tolist():
                self._unions[key] |= self._showing(position, doubt)
        return self._unions[key]

    def _showing(self, position: int, doubt: bool) -> Bytes:
        if (position, doubt) not in self._labels:
            if doubt:
                rows = self._showing(position, False) | self._possible_concepts.rows(position)
            elif self._hierarchy.is_tag[position]:
                rows = self._tags.rows(position)
            else:
                rows = bit_sets(self._shots.concept == position)
            self._labels[position, doubt] = rows
        return self._labels[position, doubt]

    def rows_of(self, video: int) -> slice:
        runs, bounds = self._video_runs
        run = runs.get(video)
        return slice(0, 0) if run is None else slice(bounds[run], bounds[run + 1])

    @cached_property
    def _video_runs(self) -> tuple[dict[int, int], Ints]:
        """Each video's place among the runs of adjacent rows, and the runs' bounds."""
        video, firsts = self._shots.video, self._shots.first_rows()
        runs = dict(zip(video[firsts].tolist(), range(len(firsts)), strict=True))
        if len(runs) != len(firsts):  # a deny would reach only one of the runs
            raise ValueError("the rows of a video must be adjacent")
        return runs, np.append(firsts, len(video))


class _Members:
    """Turns one bit set per row into one set of rows per member."""

    def __init__(self, sets: Bytes) -> None:
        self._sets = sets
        self._rows: dict[int, Bytes] = {}

    def rows(self, member: int) -> Bytes:
        if member not in self._rows:
            byte = member // 8
            column = np.ascontiguousarray(self._sets[:, byte])  # the slow step: do all eight bits
            for bit in range(8):
                self._rows[8 * byte + bit] = bit_sets((column & (1 << bit)) != 0)
        return self._rows[member]
