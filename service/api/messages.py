"""Shots and videos as the messages that several calls share."""

from typing import Any

from catalog.arrays import Floats, Ints
from catalog.ids import format_id
from catalog.videos import Video
from catalog.vocabulary import EVENTS, Level
from retrieval.scope import Scope
from shotbase.v1 import types_pb2 as pb

_LEVEL_NAMES = tuple(level.label for level in Level)

_EVENT_NAMES = tuple(event.value for event in EVENTS)


def shot_fields(scope: Scope, rows: Ints, scores: Floats | None = None) -> list[dict[str, Any]]:
    """A `Shot` message's fields for each row. Its parent builds it faster than it would copy it."""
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


def video_message(scope: Scope, video: Video) -> pb.Video:
    facts, metadata = video.facts, video.metadata
    return pb.Video(
        video_id=format_id(video.id),
        name=video.name,
        state=video.state,
        shots=scope.shot_count(video),
        duration=facts.duration,
        width=facts.width,
        height=facts.height,
        has_sound=facts.has_sound,
        damage=facts.damage,
        title=metadata.title,
        collection=metadata.collection,
        channel=metadata.channel,
        air_time=metadata.air_time,
    )
