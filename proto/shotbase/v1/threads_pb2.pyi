from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetNeighbourhoodRequest(_message.Message):
    __slots__ = ("shot_id", "kind", "across", "down", "along")
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ACROSS_FIELD_NUMBER: _ClassVar[int]
    DOWN_FIELD_NUMBER: _ClassVar[int]
    ALONG_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    kind: str
    across: int
    down: int
    along: str
    def __init__(self, shot_id: _Optional[str] = ..., kind: _Optional[str] = ..., across: _Optional[int] = ..., down: _Optional[int] = ..., along: _Optional[str] = ...) -> None: ...

class GetNeighbourhoodResponse(_message.Message):
    __slots__ = ("columns", "centre")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    centre: int
    def __init__(self, columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., centre: _Optional[int] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("shot", "before", "after")
    SHOT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    shot: _types_pb2.Shot
    before: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    after: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    def __init__(self, shot: _Optional[_Union[_types_pb2.Shot, _Mapping]] = ..., before: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ..., after: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ...) -> None: ...

class GetThreadRequest(_message.Message):
    __slots__ = ("shot_id", "kind", "reach")
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    kind: str
    reach: int
    def __init__(self, shot_id: _Optional[str] = ..., kind: _Optional[str] = ..., reach: _Optional[int] = ...) -> None: ...

class GetThreadResponse(_message.Message):
    __slots__ = ("shots", "centre", "offset", "length")
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    shots: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    centre: int
    offset: int
    length: int
    def __init__(self, shots: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ..., centre: _Optional[int] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class ThreadSettings(_message.Message):
    __slots__ = ("distance", "clustering", "order", "longest", "threshold", "most_shots", "top_n")
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    CLUSTERING_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    LONGEST_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MOST_SHOTS_FIELD_NUMBER: _ClassVar[int]
    TOP_N_FIELD_NUMBER: _ClassVar[int]
    distance: str
    clustering: str
    order: str
    longest: int
    threshold: float
    most_shots: int
    top_n: int
    def __init__(self, distance: _Optional[str] = ..., clustering: _Optional[str] = ..., order: _Optional[str] = ..., longest: _Optional[int] = ..., threshold: _Optional[float] = ..., most_shots: _Optional[int] = ..., top_n: _Optional[int] = ...) -> None: ...

class ConfigureThreadsRequest(_message.Message):
    __slots__ = ("changes",)
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    changes: ThreadSettings
    def __init__(self, changes: _Optional[_Union[ThreadSettings, _Mapping]] = ...) -> None: ...

class ConfigureThreadsResponse(_message.Message):
    __slots__ = ("settings",)
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    settings: ThreadSettings
    def __init__(self, settings: _Optional[_Union[ThreadSettings, _Mapping]] = ...) -> None: ...
