"""Shots and videos as they are listed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Engine

from catalog.arrays import Floats, Ints
from catalog.collection_tree import is_within
from catalog.errors import InvalidInput, NotFound, one_of
from catalog.folding import fold
from catalog.ids import format_id
from catalog.settings import Settings
from catalog.videos import Video, one_line
from catalog.vocabulary import EVENTS, Level
from retrieval.scope import Scope
from service.store.readiness import Readiness, readiness_of

MAX_SHOTS = 1000
MAX_VIDEOS_PER_PAGE = 1000

_STATES = ("ready", "partial", "held")

_LEVEL_NAMES = tuple(level.label for level in Level)


_EVENT_NAMES = tuple(event.value for event in EVENTS)


def shot_values(scope: Scope, rows: Ints, scores: Floats | None) -> Iterator[tuple[Any, ...]]:
    """Of each row: its id, video, start, end, concept, event, level and score, as numbers."""
    shots = scope.contents.shots
    columns = (shots.id, shots.video, shots.start, shots.end, shots.concept, shots.event)
    return zip(
        *[column[rows].tolist() for column in (*columns, scope.view.levels)],
        [0.0] * len(rows) if scores is None else scores.tolist(),
        strict=True,
    )


def shot_fields(scope: Scope, rows: Ints, scores: Floats | None = None) -> list[dict[str, Any]]:
    """What the API's `Shot` holds, for each row. A message is built from these, not copied."""
    videos, concepts = scope.contents.videos, scope.contents.hierarchy.concepts
    values = shot_values(scope, rows, scores)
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


class VideoFilter(NamedTuple):
    """Videos that match every field given."""

    state: str = ""
    containing: str = ""
    collection: str = ""
    channel: str = ""
    readiness: str = ""


def list_videos(
    engine: Engine, settings: Settings, scope: Scope, wanted: VideoFilter, size: int, token: str
) -> tuple[Sequence[Video], str, int]:
    """A page, the token of the next, and how many videos match."""
    size = min(size or MAX_VIDEOS_PER_PAGE, MAX_VIDEOS_PER_PAGE)
    videos = in_collection(scope.all_videos, wanted.collection)
    if wanted.state:
        state = one_of("state", _STATES, wanted.state)
        videos = [video for video in videos if video.state == state]
    if channel := fold(one_line("channel", wanted.channel)):
        videos = [video for video in videos if fold(video.metadata.channel) == channel]
    if wanted.containing:
        part = fold(one_line("containing", wanted.containing))
        videos = [
            video
            for video in videos
            if part == format_id(video.id) or part in fold(f"{video.name}\n{video.metadata.title}")
        ]
    if wanted.readiness:
        readiness = one_of("readiness", Readiness, wanted.readiness)
        of_video = look_up_readiness(engine, settings, videos)
        videos = [video for video in videos if of_video[video.id] is readiness]
    return *page_of(videos, size, token), len(videos)


def look_up_readiness(
    engine: Engine, settings: Settings, videos: Sequence[Video]
) -> dict[int, Readiness]:
    with engine.connect() as connection:
        return readiness_of(connection, settings, [video.id for video in videos])


def in_collection(videos: Sequence[Video], collection: str) -> Sequence[Video]:
    """Or below it. An unknown collection is as empty as a hidden one."""
    if top := one_line("collection", collection):
        return [video for video in videos if is_within(video.metadata.collection, top)]
    return videos


def page_of(videos: Sequence[Video], size: int, token: str) -> tuple[Sequence[Video], str]:
    """Of videos in order of name, with the token of the next page."""
    name, _, video_id = token.rpartition("/")
    first = bisect_left(videos, (name, video_id), key=lambda v: (v.name, format_id(v.id)))
    following = videos[first + size : first + size + 1]
    token = next((f"{video.name}/{format_id(video.id)}" for video in following), "")
    return videos[first : first + size], token
