from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TimedBox(_message.Message):
    __slots__ = ("start", "end", "left", "top", "right", "bottom")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    left: float
    top: float
    right: float
    bottom: float
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., left: _Optional[float] = ..., top: _Optional[float] = ..., right: _Optional[float] = ..., bottom: _Optional[float] = ...) -> None: ...

class MaskTrack(_message.Message):
    __slots__ = ("track_id", "kind", "extent", "boxes", "cleared_by")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    EXTENT_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    CLEARED_BY_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    kind: str
    extent: TimedBox
    boxes: _containers.RepeatedCompositeFieldContainer[TimedBox]
    cleared_by: int
    def __init__(self, track_id: _Optional[int] = ..., kind: _Optional[str] = ..., extent: _Optional[_Union[TimedBox, _Mapping]] = ..., boxes: _Optional[_Iterable[_Union[TimedBox, _Mapping]]] = ..., cleared_by: _Optional[int] = ...) -> None: ...

class MaskCorrection(_message.Message):
    __slots__ = ("correction_id", "kind", "box", "clears", "author")
    CORRECTION_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CLEARS_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    correction_id: int
    kind: str
    box: TimedBox
    clears: bool
    author: str
    def __init__(self, correction_id: _Optional[int] = ..., kind: _Optional[str] = ..., box: _Optional[_Union[TimedBox, _Mapping]] = ..., clears: _Optional[bool] = ..., author: _Optional[str] = ...) -> None: ...

class ListBoxesRequest(_message.Message):
    __slots__ = ("video", "start", "end")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    video: str
    start: float
    end: float
    def __init__(self, video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ...) -> None: ...

class ListBoxesResponse(_message.Message):
    __slots__ = ("examined", "tracks", "corrections")
    EXAMINED_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    examined: _containers.RepeatedScalarFieldContainer[str]
    tracks: _containers.RepeatedCompositeFieldContainer[MaskTrack]
    corrections: _containers.RepeatedCompositeFieldContainer[MaskCorrection]
    def __init__(self, examined: _Optional[_Iterable[str]] = ..., tracks: _Optional[_Iterable[_Union[MaskTrack, _Mapping]]] = ..., corrections: _Optional[_Iterable[_Union[MaskCorrection, _Mapping]]] = ...) -> None: ...

class DrawBoxRequest(_message.Message):
    __slots__ = ("video", "kind", "box")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    video: str
    kind: str
    box: TimedBox
    def __init__(self, video: _Optional[str] = ..., kind: _Optional[str] = ..., box: _Optional[_Union[TimedBox, _Mapping]] = ...) -> None: ...

class ClearTrackRequest(_message.Message):
    __slots__ = ("video", "track_id")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    video: str
    track_id: int
    def __init__(self, video: _Optional[str] = ..., track_id: _Optional[int] = ...) -> None: ...

class RemoveCorrectionRequest(_message.Message):
    __slots__ = ("video", "correction_id")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_ID_FIELD_NUMBER: _ClassVar[int]
    video: str
    correction_id: int
    def __init__(self, video: _Optional[str] = ..., correction_id: _Optional[int] = ...) -> None: ...

class RemoveCorrectionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
