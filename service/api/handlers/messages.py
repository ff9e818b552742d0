"""The parts of messages that several calls share: shots, videos, times and pages."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from google.protobuf.message import Message

from catalog.errors import InvalidInput, bad_page_token
from catalog.ids import format_id
from catalog.videos import Video
from retrieval.scope import Scope
from service.library import Library
from service.store.readiness import Readiness
from service.use_cases.viewing.listings import look_up_readiness
from service.use_cases.viewing.playback import Clip, window_of
from shotbase.v1 import library_pb2
from shotbase.v1 import types_pb2 as pb

DEFAULT_PAGE = 100
MAX_PAGE = 1000

_T = TypeVar("_T")


def video_messages(library: Library, scope: Scope, videos: Sequence[Video]) -> list[pb.Video]:
    of_video = look_up_readiness(library.engine, library.settings, videos)
    return [video_message(scope, video, of_video[video.id]) for video in videos]


def video_message(scope: Scope, video: Video, readiness: Readiness) -> pb.Video:
    facts, metadata = video.facts, video.metadata
    return pb.Video(
        video_id=format_id(video.id),
        name=video.name,
        state=video.state,
        readiness=readiness.value,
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
        managed=scope.manages(video),
    )


def page_size(asked: int) -> int:
    return min(asked or DEFAULT_PAGE, MAX_PAGE)


def by_falling_id(
    request: Any, load: Callable[[int, int | None], Sequence[_T]], id_of: Callable[[_T], int]
) -> tuple[Sequence[_T], str]:
    """A page, and the next one's token. `load` takes a count, and the id to stay below."""
    size, token = page_size(request.page_size), request.page_token
    if not re.fullmatch(r"[0-9]{0,18}", token):
        raise bad_page_token()
    found = load(size + 1, int(token) if token else None)
    return found[:size], str(id_of(found[size - 1])) if len(found) > size else ""


def moment_of(message: Message, field: str) -> datetime | None:
    """A `Timestamp` field, if it is set."""
    if not message.HasField(field):
        return None
    try:
        moment: datetime = getattr(message, field).ToDatetime(UTC)
    except ValueError:
        raise InvalidInput(f'"{field}" is not a time between the years 1 and 9999') from None
    return moment


def required_moment(message: Message, field: str) -> datetime:
    if moment := moment_of(message, field):
        return moment
    raise InvalidInput(f'"{field}" is missing')


def optional(message: Message, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None


def clip_of(clip: library_pb2.Clip) -> Clip:
    return Clip(clip.video, window_of(clip.start, optional(clip, "end")), clip.skim_level)
