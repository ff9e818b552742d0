import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from shotbase.v1 import collections_pb2 as _collections_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SetMetadataRequest(_message.Message):
    __slots__ = ("video", "title", "collection", "channel", "air_time", "clear_air_time", "dry_run", "lift_denies")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    AIR_TIME_FIELD_NUMBER: _ClassVar[int]
    CLEAR_AIR_TIME_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    LIFT_DENIES_FIELD_NUMBER: _ClassVar[int]
    video: str
    title: str
    collection: str
    channel: str
    air_time: _timestamp_pb2.Timestamp
    clear_air_time: bool
    dry_run: bool
    lift_denies: bool
    def __init__(self, video: _Optional[str] = ..., title: _Optional[str] = ..., collection: _Optional[str] = ..., channel: _Optional[str] = ..., air_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., clear_air_time: _Optional[bool] = ..., dry_run: _Optional[bool] = ..., lift_denies: _Optional[bool] = ...) -> None: ...

class SetMetadataResponse(_message.Message):
    __slots__ = ("video", "effect")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    video: _types_pb2.Video
    effect: _collections_pb2.MoveEffect
    def __init__(self, video: _Optional[_Union[_types_pb2.Video, _Mapping]] = ..., effect: _Optional[_Union[_collections_pb2.MoveEffect, _Mapping]] = ...) -> None: ...

class ImportMetadataRequest(_message.Message):
    __slots__ = ("content", "file_name", "date_order", "time_zone", "encoding", "skip_unknown", "dry_run", "lift_denies")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    DATE_ORDER_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    SKIP_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    LIFT_DENIES_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    file_name: str
    date_order: str
    time_zone: str
    encoding: str
    skip_unknown: bool
    dry_run: bool
    lift_denies: bool
    def __init__(self, content: _Optional[bytes] = ..., file_name: _Optional[str] = ..., date_order: _Optional[str] = ..., time_zone: _Optional[str] = ..., encoding: _Optional[str] = ..., skip_unknown: _Optional[bool] = ..., dry_run: _Optional[bool] = ..., lift_denies: _Optional[bool] = ...) -> None: ...

class ImportMetadataResponse(_message.Message):
    __slots__ = ("videos", "ignored_columns", "unknown_videos", "assumed_encoding", "effect")
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    IGNORED_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_VIDEOS_FIELD_NUMBER: _ClassVar[int]
    ASSUMED_ENCODING_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    videos: _containers.RepeatedCompositeFieldContainer[_types_pb2.Video]
    ignored_columns: _containers.RepeatedScalarFieldContainer[str]
    unknown_videos: _containers.RepeatedScalarFieldContainer[str]
    assumed_encoding: str
    effect: _collections_pb2.MoveEffect
    def __init__(self, videos: _Optional[_Iterable[_Union[_types_pb2.Video, _Mapping]]] = ..., ignored_columns: _Optional[_Iterable[str]] = ..., unknown_videos: _Optional[_Iterable[str]] = ..., assumed_encoding: _Optional[str] = ..., effect: _Optional[_Union[_collections_pb2.MoveEffect, _Mapping]] = ...) -> None: ...
