from shotbase.v1 import words_pb2 as _words_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LineEdit(_message.Message):
    __slots__ = ("before", "after")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    before: _words_pb2.WordLine
    after: _words_pb2.WordLine
    def __init__(self, before: _Optional[_Union[_words_pb2.WordLine, _Mapping]] = ..., after: _Optional[_Union[_words_pb2.WordLine, _Mapping]] = ...) -> None: ...

class EditLinesRequest(_message.Message):
    __slots__ = ("video", "track", "edits")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    video: str
    track: str
    edits: _containers.RepeatedCompositeFieldContainer[LineEdit]
    def __init__(self, video: _Optional[str] = ..., track: _Optional[str] = ..., edits: _Optional[_Iterable[_Union[LineEdit, _Mapping]]] = ...) -> None: ...

class EditLinesResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReplaceTermRequest(_message.Message):
    __slots__ = ("video", "term", "replacement", "dry_run")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    video: str
    term: str
    replacement: str
    dry_run: bool
    def __init__(self, video: _Optional[str] = ..., term: _Optional[str] = ..., replacement: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ReplaceTermResponse(_message.Message):
    __slots__ = ("places", "videos", "examples")
    class Example(_message.Message):
        __slots__ = ("video", "track", "edit")
        VIDEO_FIELD_NUMBER: _ClassVar[int]
        TRACK_FIELD_NUMBER: _ClassVar[int]
        EDIT_FIELD_NUMBER: _ClassVar[int]
        video: str
        track: str
        edit: LineEdit
        def __init__(self, video: _Optional[str] = ..., track: _Optional[str] = ..., edit: _Optional[_Union[LineEdit, _Mapping]] = ...) -> None: ...
    PLACES_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    places: int
    videos: int
    examples: _containers.RepeatedCompositeFieldContainer[ReplaceTermResponse.Example]
    def __init__(self, places: _Optional[int] = ..., videos: _Optional[int] = ..., examples: _Optional[_Iterable[_Union[ReplaceTermResponse.Example, _Mapping]]] = ...) -> None: ...

class RemoveTrackRequest(_message.Message):
    __slots__ = ("video", "track")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    video: str
    track: str
    def __init__(self, video: _Optional[str] = ..., track: _Optional[str] = ...) -> None: ...

class RemoveTrackResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RestoreTrackRequest(_message.Message):
    __slots__ = ("video", "track")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    video: str
    track: str
    def __init__(self, video: _Optional[str] = ..., track: _Optional[str] = ...) -> None: ...

class RestoreTrackResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class EditChapterRequest(_message.Message):
    __slots__ = ("video", "before", "after")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    video: str
    before: _words_pb2.Chapter
    after: _words_pb2.Chapter
    def __init__(self, video: _Optional[str] = ..., before: _Optional[_Union[_words_pb2.Chapter, _Mapping]] = ..., after: _Optional[_Union[_words_pb2.Chapter, _Mapping]] = ...) -> None: ...

class EditChapterResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ResetChaptersRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class ResetChaptersResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
