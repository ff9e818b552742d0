"""All the shots that are served, as one table in which a video keeps its rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl.coverage import Coverage, Placement
from acl.pieces import cuts_within, pin_bounds
from acl.policy import Policy
from acl.view import AccessState
from catalog.arrays import Ints
from catalog.hierarchy import Hierarchy
from catalog.shared_arrays import SharedArrays
from catalog.shot_table import ShotTable, no_shots
from catalog.shots import Pin, Pins
from catalog.videos import Video
from indexer.merge_policy import Holding, shots_in
from indexer.segment import Segment

_versions = count()


class LibraryTable:
    """Never changes. Its successor shares its memory, and adds new videos beyond its end.

    Only a video that has gone or changed its length, or another hierarchy, makes a successor lay
    out all rows anew. Versions rise, and those from `laid_out` on agree on every video's rows.
    """

    shots: ShotTable

    def __init__(
        self,
        hierarchy: Hierarchy,
        videos: Mapping[int, Video],
        holdings: Sequence[Holding[Segment, Video]],
        pins: Pins,
        previous: "LibraryTable | None" = None,
    ) -> None:
        self.hierarchy, self.videos, self.version = hierarchy, videos, next(_versions)
        if previous and (changed := previous._changes_in(hierarchy, videos)) is not None:
            self._follow(previous, changed)
        else:
            changed = dict(videos)
            self._start()
        self._write(holdings, changed, previous if self.laid_out < self.version else None)
        for video in changed.values():
            own = pins.get(video.id)
            if own and cuts_within(self.shots, self.rows_of(video), pin_bounds(own)):
                self.pins[video.id] = own  # the others are applied to whole shots, in their labels

    def rows_of(self, video: Video) -> slice:
        first = self.first_row[video.id]
        return slice(first, first + video.shot_count)

    def changed_since(self, version: int) -> set[int] | None:
        """The ids of the videos that are new or differ. None if that table's rows are others."""
        if not self.laid_out <= version <= self.version:
            return None
        later = takewhile(lambda change: change[1] > version, reversed(self._changed.items()))
        return {video for video, _ in later}

    def access(self, policy: Policy) -> AccessState:
        return AccessState(
            policy, self.hierarchy, self.shots, self.held_videos, self.pins, self.placement
        )

    def part(self, policy: Policy, video_ids: Iterable[int]) -> tuple[Ints, AccessState]:
        """The rising rows of some videos, and `access` to those alone."""
        videos = [self.videos[video] for video in sorted(video_ids, key=self.first_row.__getitem__)]
        spans = map(self.rows_of, videos)
        rows = np.concatenate([np.arange(0), *(np.arange(s.start, s.stop) for s in spans)])
        pins = {video.id: self.pins[video.id] for video in videos if video.id in self.pins}
        return rows, AccessState(
            policy,
            self.hierarchy,
            self.shots.subset(rows),
            _held(videos),
            pins,
            Placement.of(videos),
        )

    @cached_property
    def held_videos(self) -> frozenset[int]:
        return _held(self.videos.values())

    @cached_property
    def placement(self) -> Placement:
        return Placement.of(self.videos.values())

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.hierarchy, self.shots, self.placement)

    @cached_property
    def first_rows(self) -> Ints:
        return np.fromiter(self.first_row.values(), np.intp, len(self.first_row))

    @cached_property
    def changeable(self) -> SharedArrays:
        """The columns in which a remainder differs from its shot."""
        names = ("start", "end", "scene", "concept", "event", "tags")
        return SharedArrays({name: getattr(self.shots, name) for name in names})

    def _changes_in(
        self, hierarchy: Hierarchy, videos: Mapping[int, Video]
    ) -> dict[int, Video] | None:
        """None if it cannot be followed."""
        old = self.videos
        if not (self._room and old.keys() <= videos.keys()):
            return None
        changed = {key: video for key, video in videos.items() if old.get(key) is not video}
        fits = all(old.get(key, new).shot_count == new.shot_count for key, new in changed.items())
        is_alike = fits and hierarchy.concepts == self.hierarchy.concepts
        return changed if is_alike else None

    def _start(self) -> None:
        self.laid_out = self.version
        self.first_row: dict[int, int] = {}  # by video id, rising
        self.pins: dict[int, Sequence[Pin]] = {}
        self._changed: dict[int, int] = {}  # the version of each video's last change, rising
        self._room = no_shots(len(self.hierarchy)).columns()

    def _follow(self, previous: "LibraryTable", changed: Collection[int]) -> None:
        self.laid_out, self.first_row = previous.laid_out, previous.first_row.copy()
        self.pins, self._changed = previous.pins.copy(), previous._changed.copy()
        for video in changed:
            self.pins.pop(video, None)
            self._changed.pop(video, None)
            self._changed[video] = self.version
        self._room, previous._room = previous._room, {}  # only one successor may write there

    def _write(
        self,
        holdings: Sequence[Holding[Segment, Video]],
        changed: Mapping[int, Video],
        previous: "LibraryTable | None",
    ) -> None:
        """The changed videos' rows. A column is copied before any row of `previous` changes."""
        shared = end = len(previous.shots) if previous else 0
        size = end + shots_in(v for v in changed.values() if v.id not in self.first_row)
        room, own = self._room, set[str]()
        if size > len(room["id"]):
            for name, column in room.items():
                room[name] = _copy(column, shared, 2 * size)
            own.update(room)
        for segment, served in holdings:
            columns = segment.shots.columns()
            for video in (video for video in served if video.id in changed):
                if video.id not in self.first_row:
                    self.first_row[video.id], end = end, end + video.shot_count
                rows, first = self.rows_of(video), segment.first_row[video.id]
                for name, column in columns.items():
                    values = column[first : first + video.shot_count]
                    if rows.start < shared and name not in own:
                        if np.array_equal(room[name][rows], values):
                            continue
                        room[name] = _copy(room[name], size, len(room[name]))
                        own.add(name)
                    room[name][rows] = values
        if end != size or len(self.first_row) != len(self.videos):
            raise ValueError("a video is in no segment")
        self.shots = ShotTable(**{name: column[:size] for name, column in room.items()})


def _held(videos: Iterable[Video]) -> frozenset[int]:
    return frozenset(video.id for video in videos if video.held)


def _copy(column: NDArray[Any], used: int, size: int) -> NDArray[Any]:
    """The rest takes no memory until it is written."""
    copy = np.empty((size, *column.shape[1:]), column.dtype)
    copy[:used] = column[:used]
    return copy
