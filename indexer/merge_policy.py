"""Which videos each segment serves, and which segments are built again as one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from catalog.videos import Video
from indexer.segment import Segment

# A segment is merged with the smaller ones until it is this many times their size. Each costs a
# search one more descent, and a shot is indexed about half this many times on each step up.
GROWTH = 8
MOST_SHOTS = 4_000_000  # in one segment, which bounds a merge's memory, disk and time
LARGE = 100_000  # shots; larger segments are merged apart, so that new videos do not wait for them
# Unsaved shots are scanned by every search, and held by every process.
FEW_UNSAVED, MOST_UNSAVED = 200, 4000


class Holding(NamedTuple):
    """A segment, and those of its videos that it serves."""

    segment: Segment
    videos: list[Video]


class Merge(NamedTuple):
    replaced: list[Segment]
    videos: list[Video]  # of the new segment, unless there are none


def shots_in(videos: Iterable[Video]) -> int:
    return sum(video.shot_count for video in videos)


def assign(
    segments: Iterable[Segment], videos: Mapping[int, Video]
) -> tuple[list[Holding], dict[int, Video]]:
    """Also the videos that none holds as they are now. The fullest segment comes first.

    A merge's inputs may outlast it. They then serve nothing.
    """

    def holding(segment: Segment) -> Holding:
        found = ((videos.get(video), stamp) for video, stamp in segment.stamps.items())
        return Holding(segment, [video for video, stamp in found if video and video.stamp == stamp])

    lacking, holdings = dict(videos), []
    for segment, current in sorted(
        map(holding, segments), key=lambda one: (-shots_in(one.videos), len(one.segment.shots))
    ):
        holdings.append(Holding(segment, [v for v in current if lacking.pop(v.id, None)]))
    return holdings, lacking


def next_merge(
    holdings: Sequence[Holding],
    lacking: Mapping[int, Video],
    videos: Mapping[int, Video],
    *,
    of_large: bool,
) -> Merge | None:
    """Of the large segments, or else of the small ones and the videos that are in none."""
    own = [one for one in holdings if (len(one.segment.shots) >= LARGE) == of_large]
    if idle := [one.segment for one in own if not one.videos]:
        return Merge(idle, [])
    for segment, served in own:
        has_deleted = not segment.stamps.keys() <= videos.keys()  # it must leave the disk
        if has_deleted or 2 * shots_in(served) < len(segment.shots):
            return Merge([segment], served)

    parts = [Merge([one.segment], one.videos) for one in own]
    saved = sum(len(one.segment.shots) for one in holdings)
    bearable = min(max(FEW_UNSAVED, saved // 10), MOST_UNSAVED)
    if of_large or shots_in(lacking.values()) <= bearable:
        return _of_like_size(parts)
    unsaved = Merge([], next(in_segments(lacking.values())))
    return _of_like_size([*parts, unsaved]) or unsaved


def in_segments(videos: Iterable[Video], most: int | None = None) -> Iterator[list[Video]]:
    """In groups of at most this many shots, unless one video has more."""
    group: list[Video] = []
    count = 0
    for video in videos:
        if group and count + video.shot_count > (most or MOST_SHOTS):
            yield group
            group, count = [], 0
        group.append(video)
        count += video.shot_count
    if group:
        yield group


def _of_like_size(parts: list[Merge]) -> Merge | None:
    """The smallest, up to the last that is not yet `GROWTH` times all those before it."""
    parts.sort(key=lambda part: shots_in(part.videos))
    below = chosen = 0
    for count, part in enumerate(parts, 1):
        size = shots_in(part.videos)
        if 2 * size > MOST_SHOTS or below + size > MOST_SHOTS:
            break
        if size < GROWTH * below:
            chosen = count
        below += size
    replaced = [segment for part in parts[:chosen] for segment in part.replaced]
    return Merge(replaced, [v for part in parts[:chosen] for v in part.videos]) if chosen else None
