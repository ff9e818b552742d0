from shotbase.v1 import library_pb2 as _library_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WordTrack(_message.Message):
    __slots__ = ("key", "kind", "language", "lines", "problem")
    KEY_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    key: str
    kind: str
    language: str
    lines: _containers.RepeatedCompositeFieldContainer[WordLine]
    problem: str
    def __init__(self, key: _Optional[str] = ..., kind: _Optional[str] = ..., language: _Optional[str] = ..., lines: _Optional[_Iterable[_Union[WordLine, _Mapping]]] = ..., problem: _Optional[str] = ...) -> None: ...

class WordLine(_message.Message):
    __slots__ = ("start", "end", "text")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    text: str
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., text: _Optional[str] = ...) -> None: ...

class GetTranscriptRequest(_message.Message):
    __slots__ = ("video", "start", "end")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    video: str
    start: float
    end: float
    def __init__(self, video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ...) -> None: ...

class GetTranscriptResponse(_message.Message):
    __slots__ = ("tracks", "restorable")
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    RESTORABLE_FIELD_NUMBER: _ClassVar[int]
    tracks: _containers.RepeatedCompositeFieldContainer[WordTrack]
    restorable: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tracks: _Optional[_Iterable[_Union[WordTrack, _Mapping]]] = ..., restorable: _Optional[_Iterable[str]] = ...) -> None: ...

class GetCaptionsRequest(_message.Message):
    __slots__ = ("clip", "track", "language")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    clip: _library_pb2.Clip
    track: str
    language: str
    def __init__(self, clip: _Optional[_Union[_library_pb2.Clip, _Mapping]] = ..., track: _Optional[str] = ..., language: _Optional[str] = ...) -> None: ...

class GetCaptionsResponse(_message.Message):
    __slots__ = ("webvtt", "track", "language", "languages")
    WEBVTT_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    webvtt: str
    track: str
    language: str
    languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, webvtt: _Optional[str] = ..., track: _Optional[str] = ..., language: _Optional[str] = ..., languages: _Optional[_Iterable[str]] = ...) -> None: ...

class Chapter(_message.Message):
    __slots__ = ("start", "end", "title", "proposed")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    title: str
    proposed: bool
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., title: _Optional[str] = ..., proposed: _Optional[bool] = ...) -> None: ...

class GetChaptersRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class GetChaptersResponse(_message.Message):
    __slots__ = ("chapters",)
    CHAPTERS_FIELD_NUMBER: _ClassVar[int]
    chapters: _containers.RepeatedCompositeFieldContainer[Chapter]
    def __init__(self, chapters: _Optional[_Iterable[_Union[Chapter, _Mapping]]] = ...) -> None: ...

class AddSubtitlesRequest(_message.Message):
    __slots__ = ("video", "name", "content")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    video: str
    name: str
    content: bytes
    def __init__(self, video: _Optional[str] = ..., name: _Optional[str] = ..., content: _Optional[bytes] = ...) -> None: ...

class AddSubtitlesResponse(_message.Message):
    __slots__ = ("track", "lines")
    TRACK_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    track: str
    lines: int
    def __init__(self, track: _Optional[str] = ..., lines: _Optional[int] = ...) -> None: ...

class RemoveSubtitlesRequest(_message.Message):
    __slots__ = ("video", "name")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    video: str
    name: str
    def __init__(self, video: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class RemoveSubtitlesResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
