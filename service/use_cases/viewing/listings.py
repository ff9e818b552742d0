"""Shots and videos as they are listed."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.collection_tree import collection_path, is_within
from catalog.errors import InvalidInput, NotFound, one_of
from catalog.folding import fold
from catalog.ids import format_id
from catalog.videos import Video, one_line
from catalog.vocabulary import EVENTS, Level
from retrieval.scope import Scope

MAX_SHOTS = 1000
MAX_VIDEOS_PER_PAGE = 1000

_STATES = ("ready", "partial", "held")

_LEVEL_NAMES = tuple(level.label for level in Level)


_EVENT_NAMES = tuple(event.value for event in EVENTS)


def shot_fields(scope: Scope, rows: Ints, scores: Floats | None = None) -> list[dict[str, Any]]:
    """What the API's `Shot` holds, for each row. A message is built from these, not copied."""
    shots, videos = scope.contents.shots, scope.contents.videos
    concepts = scope.contents.hierarchy.concepts
    columns = (shots.id, shots.video, shots.start, shots.end, shots.concept, shots.event)
    values = zip(
        *(column[rows].tolist() for column in (*columns, scope.view.levels)),
        [0.0] * len(rows) if scores is None else scores.tolist(),
        strict=True,
    )
    return [
        {
            "shot_id": format_id(shot),
            "video_id": format_id(video),
            "video": videos[video].name,
            "title": videos[video].metadata.title,
            "start": start,
            "end": end,
            "concept": concepts[concept].path,
            "event": _EVENT_NAMES[event],
            "level": _LEVEL_NAMES[level],
            "score": score,
        }
        for shot, video, start, end, concept, event, level, score in values
    ]


def find_shots(scope: Scope, shot_ids: Sequence[str]) -> Ints:
    """The rows of those that may be found."""
    if len(shot_ids) > MAX_SHOTS:
        raise InvalidInput(f"ask for {MAX_SHOTS:,} shots at most, not {len(shot_ids):,}")
    rows = []
    for shot_id in shot_ids:
        with suppress(NotFound):
            rows.append(scope.shot(shot_id))
    return np.array(rows, np.intp)


def list_videos(
    scope: Scope, state: str, containing: str, collection: str, size: int, token: str
) -> tuple[Sequence[Video], str, int]:
    """A page, the token of the next, and how many videos match."""
    videos, size = scope.all_videos, min(size or MAX_VIDEOS_PER_PAGE, MAX_VIDEOS_PER_PAGE)
    if state:
        state = one_of("state", _STATES, state)
        videos = [video for video in videos if video.state == state]
    videos = in_collection(videos, collection)
    if containing:
        part = fold(one_line("containing", containing))
        videos = [
            video
            for video in videos
            if part == format_id(video.id) or part in fold(f"{video.name}\n{video.metadata.title}")
        ]
    return *page_of(videos, size, token), len(videos)


def in_collection(videos: Sequence[Video], collection: str) -> Sequence[Video]:
    """Or below it. An unknown collection is as empty as a hidden one."""
    if not collection:
        return videos
    top = collection_path(collection)
    return [video for video in videos if is_within(video.metadata.collection, top)]


def page_of(videos: Sequence[Video], size: int, token: str) -> tuple[Sequence[Video], str]:
    """Of videos in order of name, with the token of the next page."""
    name, _, video_id = token.rpartition("/")
    first = bisect_left(videos, (name, video_id), key=lambda v: (v.name, format_id(v.id)))
    following = videos[first + size : first + size + 1]
    token = next((f"{video.name}/{format_id(video.id)}" for video in following), "")
    return videos[first : first + size], token
