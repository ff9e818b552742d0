"""Which shots, or pieces of shots, a rule covers.

A set of rows is held as bits, eight rows to a byte. Each label's set is worked out once, and a
rule is then a few unions and intersections: at a million shots, of 125 kB each.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from acl.policy import Rule, Target
from catalog.arrays import Bytes, Mask
from catalog.collection_tree import PathKey, keys_down_to, path_key
from catalog.hierarchy import Hierarchy
from catalog.masks import DETECTED, MaskKind
from catalog.shot_table import ShotTable, bit_sets, unpacked
from catalog.videos import Video
from catalog.vocabulary import EVENTS

_SETS_KEPT = 256  # of concepts with their exceptions, and as many of collections


@dataclass(frozen=True, eq=False)
class Placement:
    """What rules need to know of whole videos: their collections, and how far masks are mined."""

    collections: Mapping[int, str] = field(default_factory=dict)
    managers_holds: Collection[int] = ()  # the held videos that their managers see
    examined: Mapping[MaskKind, Collection[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, videos: Collection[Video]) -> "Placement":
        return cls(
            {video.id: video.metadata.collection for video in videos if video.metadata.collection},
            [video.id for video in videos if video.held and video.held_by_manager],
            {kind: [video.id for video in videos if kind in video.examined] for kind in DETECTED},
        )

    def videos_in(self, collection: str) -> Sequence[int]:
        """At or below it."""
        return self._videos.get(path_key(collection), ())

    @cached_property
    def _videos(self) -> dict[PathKey, list[int]]:
        videos = defaultdict(list)
        for video, path in self.collections.items():
            for key in keys_down_to(path):
                videos[key].append(video)
        return videos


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
    """Matches rules against one table of shots. Threads may share it, and the work it keeps."""

    def __init__(self, hierarchy: Hierarchy, shots: ShotTable, placement: Placement) -> None:
        self._hierarchy = hierarchy
        self._shots = shots
        self._placement = placement
        self._tags = _Members(shots.tags)
        self._possible_concepts = _Members(shots.possible_concepts)
        self._possible_events = _Members(shots.possible_events)
        self._labels: dict[tuple[int, bool], Bytes] = {}
        self._unions: dict[Hashable, Bytes] = {}
        self._collections: dict[Hashable, Bytes] = {}
        self._events = [bit_sets(shots.event == event) for event in range(len(EVENTS))]
        self._everything = bit_sets(np.ones(len(shots), np.bool_))

    def covered(self, rule: Rule) -> Bytes:
        """The rows that an allow opens or a deny closes. Doubt closes, and never opens."""
        return self._matching(rule, doubt=rule.effect.closes)

    def doubted(self, rule: Rule) -> Bytes:
        """The rows that it covers only for what they may show."""
        return self.covered(rule) & ~self._matching(rule, doubt=False)

    def unexamined(self, rule: Rule) -> Bytes:
        """The rows that a mask covers, in videos whose faces or text are not yet mined."""
        rows = self.no_rows()
        for kind in set(rule.what).intersection(DETECTED):
            rows |= ~self._examined(kind)
        return rows & self.covered(rule)

    def no_rows(self) -> Bytes:
        return np.zeros_like(self._everything)

    def mask(self, rows: Bytes) -> Mask:
        return unpacked(rows, len(self._shots))

    def of_videos(self, videos: Iterable[int]) -> Mask:
        found = np.zeros(len(self._shots), np.bool_)
        for video in videos:
            found[self.rows_of(video)] = True
        return found

    def _matching(self, rule: Rule, *, doubt: bool) -> Bytes:
        rows = self._in_range(rule.target)
        if rule.target.collection is not None:
            rows = rows & self._in_collection(rule.target.collection)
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

    def _in_collection(self, path: str) -> Bytes:
        videos = self._placement.videos_in(path)
        return _kept(self._collections, path, lambda: bit_sets(self.of_videos(videos)))

    def _examined(self, kind: MaskKind) -> Bytes:
        videos = self._placement.examined.get(kind, ())
        return _kept(self._unions, kind, lambda: bit_sets(self.of_videos(videos)))

    def _showing_any(self, positions: Mask, doubt: bool) -> Bytes:
        def union() -> Bytes:
            rows = self.no_rows()
            for position in np.flatnonzero(positions).tolist():
                rows |= self._showing(position, doubt)
            return rows

        return _kept(self._unions, (positions.tobytes(), doubt), union)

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
        return self._video_rows.get(video, slice(0, 0))

    @cached_property
    def _video_rows(self) -> dict[int, slice]:
        video, firsts = self._shots.video, self._shots.first_rows()
        runs = map(slice, firsts.tolist(), [*firsts[1:].tolist(), len(video)])
        rows = dict(zip(video[firsts].tolist(), runs, strict=True))
        if len(rows) != len(firsts):  # a deny would reach only one of the runs
            raise ValueError("the rows of a video must be adjacent")
        return rows


def _kept(sets: dict[Hashable, Bytes], key: Hashable, make: Callable[[], Bytes]) -> Bytes:
    """A set is stored only once it is whole, since another thread may read it at once."""
    if (rows := sets.get(key)) is None:
        if len(sets) >= _SETS_KEPT:
            sets.clear()
        rows = sets[key] = make()
    return rows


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
