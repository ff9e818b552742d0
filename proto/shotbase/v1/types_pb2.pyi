import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Shot(_message.Message):
    __slots__ = ("shot_id", "video_id", "video", "start", "end", "concept", "event", "level", "score", "title")
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    video_id: str
    video: str
    start: float
    end: float
    concept: str
    event: str
    level: str
    score: float
    title: str
    def __init__(self, shot_id: _Optional[str] = ..., video_id: _Optional[str] = ..., video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., concept: _Optional[str] = ..., event: _Optional[str] = ..., level: _Optional[str] = ..., score: _Optional[float] = ..., title: _Optional[str] = ...) -> None: ...

class Video(_message.Message):
    __slots__ = ("video_id", "name", "state", "shots", "duration", "width", "height", "has_sound", "damage", "title", "collection", "channel", "air_time", "managed", "readiness")
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    HAS_SOUND_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    AIR_TIME_FIELD_NUMBER: _ClassVar[int]
    MANAGED_FIELD_NUMBER: _ClassVar[int]
    READINESS_FIELD_NUMBER: _ClassVar[int]
    video_id: str
    name: str
    state: str
    shots: int
    duration: float
    width: int
    height: int
    has_sound: bool
    damage: str
    title: str
    collection: str
    channel: str
    air_time: _timestamp_pb2.Timestamp
    managed: bool
    readiness: str
    def __init__(self, video_id: _Optional[str] = ..., name: _Optional[str] = ..., state: _Optional[str] = ..., shots: _Optional[int] = ..., duration: _Optional[float] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., has_sound: _Optional[bool] = ..., damage: _Optional[str] = ..., title: _Optional[str] = ..., collection: _Optional[str] = ..., channel: _Optional[str] = ..., air_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., managed: _Optional[bool] = ..., readiness: _Optional[str] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("start", "end")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ...) -> None: ...
