"""Which videos each segment serves, and which segments are built again as one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

from catalog.videos import Video

# A segment is merged with the smaller ones until it is this many times their size. Each costs a
# search one more descent, and a row is indexed about half this many times on each step up.
GROWTH = 8


class Stamped(Protocol):
    """A video. Its stamp changes with whatever a segment holds of it."""

    @property
    def id(self) -> int: ...

    @property
    def stamp(self) -> int: ...


class Indexed(Protocol):
    """A segment. Its length is the number of its rows."""

    @property
    def stamps(self) -> Mapping[int, int]: ...  # by video id

    def __len__(self) -> int: ...


S = TypeVar("S", bound=Indexed)
V = TypeVar("V", bound=Stamped)


class Holding(NamedTuple, Generic[S, V]):
    """A segment, and those of its videos that it serves."""

    segment: S
    videos: list[V]


class Merge(NamedTuple, Generic[S, V]):
    replaced: list[S]
    videos: list[V]  # of the new segment, unless there are none


@dataclass(slots=True)
class MergePolicy(Generic[V]):
    """Sizes are in rows: shots, or passages."""

    rows_of: Callable[[V], int]
    most: int  # in one segment, which bounds a merge's memory, disk and time
    large: int  # larger segments are merged apart, so that new videos do not wait for them
    # Unsaved rows are scanned by every search, and held by every process.
    few_unsaved: int
    most_unsaved: int
    most_scanned: int  # with more, as when the folder is lost, queries wait for them to be saved
    keeps_outdated: bool  # whether a changed video's old rows may stay on disk

    def rows_in(self, videos: Iterable[V]) -> int:
        return sum(map(self.rows_of, videos))

    def assign(
        self, segments: Iterable[S], videos: Mapping[int, V]
    ) -> tuple[list[Holding[S, V]], dict[int, V]]:
        """Also the videos that none holds as they are now. The fullest segment comes first.

        A merge's inputs may outlast it. They then serve nothing.
        """

        def holding(segment: S) -> Holding[S, V]:
            found = ((videos.get(video), stamp) for video, stamp in segment.stamps.items())
            return Holding(segment, [v for v, stamp in found if v and v.stamp == stamp])

        lacking, holdings = dict(videos), []
        for segment, current in sorted(
            map(holding, segments), key=lambda one: (-self.rows_in(one.videos), len(one.segment))
        ):
            holdings.append(Holding(segment, [v for v in current if lacking.pop(v.id, None)]))
        return holdings, lacking

    def next_merge(
        self,
        holdings: Sequence[Holding[S, V]],
        lacking: Mapping[int, V],
        videos: Mapping[int, V],
        *,
        of_large: bool,
    ) -> Merge[S, V] | None:
        """Of the large segments, or else of the small ones and the videos that are in none."""
        own = [one for one in holdings if (len(one.segment) >= self.large) == of_large]
        if idle := [one.segment for one in own if not one.videos]:
            return Merge(idle, [])
        for segment, served in own:
            has_deleted = not segment.stamps.keys() <= videos.keys()  # it must leave the disk
            bearable = len(segment) // 2 if self.keeps_outdated else 0
            if has_deleted or len(segment) - self.rows_in(served) > bearable:
                return Merge([segment], served)

        parts = [Merge([one.segment], one.videos) for one in own]
        saved = sum(len(one.segment) for one in holdings)
        bearable = min(max(self.few_unsaved, saved // 10), self.most_unsaved)
        if of_large or self.rows_in(lacking.values()) <= bearable:
            return self._of_like_size(parts)
        unsaved: Merge[S, V] = Merge([], next(self.in_groups(lacking.values())))
        return self._of_like_size([*parts, unsaved]) or unsaved

    def in_groups(self, videos: Iterable[V], most: int | None = None) -> Iterator[list[V]]:
        """Of at most this many rows, or a segment's, unless one video has more."""
        group: list[V] = []
        count = 0
        for video in videos:
            if group and count + self.rows_of(video) > (most or self.most):
                yield group
                group, count = [], 0
            group.append(video)
            count += self.rows_of(video)
        if group:
            yield group

    def _of_like_size(self, parts: list[Merge[S, V]]) -> Merge[S, V] | None:
        """The smallest, up to the last that is not yet `GROWTH` times all those before it."""
        parts.sort(key=lambda part: self.rows_in(part.videos))
        below = chosen = 0
        for count, part in enumerate(parts, 1):
            size = self.rows_in(part.videos)
            if 2 * size > self.most or below + size > self.most:
                break
            if size < GROWTH * below:
                chosen = count
            below += size
        replaced = [segment for part in parts[:chosen] for segment in part.replaced]
        videos = [video for part in parts[:chosen] for video in part.videos]
        return Merge(replaced, videos) if chosen else None


class Worded(NamedTuple):
    """A video that has passages."""

    id: int
    stamp: int
    passages: int


SHOTS: MergePolicy[Video] = MergePolicy(
    attrgetter("shot_count"),
    most=4_000_000,
    large=100_000,
    few_unsaved=200,
    most_unsaved=4000,
    most_scanned=40_000,
    keeps_outdated=True,
)
# Words that an edit removes must leave the disk. That rewrites their segment, so none is huge.
PASSAGES: MergePolicy[Worded] = MergePolicy(
    attrgetter("passages"),
    most=200_000,
    large=50_000,
    few_unsaved=4000,
    most_unsaved=4000,
    most_scanned=100_000,
    keeps_outdated=False,
)

shots_in = SHOTS.rows_in
