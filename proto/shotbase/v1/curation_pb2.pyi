import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from shotbase.v1 import admin_pb2 as _admin_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HierarchyFile(_message.Message):
    __slots__ = ("content", "name", "examples")
    class ExamplesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    name: str
    examples: _containers.ScalarMap[str, bytes]
    def __init__(self, content: _Optional[bytes] = ..., name: _Optional[str] = ..., examples: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class GetHierarchyRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetHierarchyResponse(_message.Message):
    __slots__ = ("file", "version", "concepts")
    class Concept(_message.Message):
        __slots__ = ("path", "is_tag", "descriptions", "examples")
        PATH_FIELD_NUMBER: _ClassVar[int]
        IS_TAG_FIELD_NUMBER: _ClassVar[int]
        DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
        EXAMPLES_FIELD_NUMBER: _ClassVar[int]
        path: str
        is_tag: bool
        descriptions: _containers.RepeatedScalarFieldContainer[str]
        examples: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, path: _Optional[str] = ..., is_tag: _Optional[bool] = ..., descriptions: _Optional[_Iterable[str]] = ..., examples: _Optional[_Iterable[str]] = ...) -> None: ...
    FILE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    file: HierarchyFile
    version: int
    concepts: _containers.RepeatedCompositeFieldContainer[GetHierarchyResponse.Concept]
    def __init__(self, file: _Optional[_Union[HierarchyFile, _Mapping]] = ..., version: _Optional[int] = ..., concepts: _Optional[_Iterable[_Union[GetHierarchyResponse.Concept, _Mapping]]] = ...) -> None: ...

class ApplyHierarchyRequest(_message.Message):
    __slots__ = ("file", "based_on", "dry_run", "preview")
    FILE_FIELD_NUMBER: _ClassVar[int]
    BASED_ON_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    file: HierarchyFile
    based_on: int
    dry_run: bool
    preview: str
    def __init__(self, file: _Optional[_Union[HierarchyFile, _Mapping]] = ..., based_on: _Optional[int] = ..., dry_run: _Optional[bool] = ..., preview: _Optional[str] = ...) -> None: ...

class ApplyHierarchyResponse(_message.Message):
    __slots__ = ("version", "added", "removed", "refiled_shots", "impacts", "preview_count", "preview_shots")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    REFILED_SHOTS_FIELD_NUMBER: _ClassVar[int]
    IMPACTS_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_COUNT_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_SHOTS_FIELD_NUMBER: _ClassVar[int]
    version: int
    added: _containers.RepeatedScalarFieldContainer[str]
    removed: _containers.RepeatedScalarFieldContainer[str]
    refiled_shots: int
    impacts: _containers.RepeatedCompositeFieldContainer[_admin_pb2.Impact]
    preview_count: int
    preview_shots: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    def __init__(self, version: _Optional[int] = ..., added: _Optional[_Iterable[str]] = ..., removed: _Optional[_Iterable[str]] = ..., refiled_shots: _Optional[int] = ..., impacts: _Optional[_Iterable[_Union[_admin_pb2.Impact, _Mapping]]] = ..., preview_count: _Optional[int] = ..., preview_shots: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ...) -> None: ...

class GetRefilingRequest(_message.Message):
    __slots__ = ("dry_run",)
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    dry_run: bool
    def __init__(self, dry_run: _Optional[bool] = ...) -> None: ...

class GetRefilingResponse(_message.Message):
    __slots__ = ("stage", "progress")
    STAGE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    stage: str
    progress: float
    def __init__(self, stage: _Optional[str] = ..., progress: _Optional[float] = ...) -> None: ...

class CancelRefilingRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CancelRefilingResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TrainConceptRequest(_message.Message):
    __slots__ = ("concept", "examples", "counter_examples", "adopt")
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    COUNTER_EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    ADOPT_FIELD_NUMBER: _ClassVar[int]
    concept: str
    examples: _containers.RepeatedScalarFieldContainer[bytes]
    counter_examples: _containers.RepeatedScalarFieldContainer[bytes]
    adopt: bool
    def __init__(self, concept: _Optional[str] = ..., examples: _Optional[_Iterable[bytes]] = ..., counter_examples: _Optional[_Iterable[bytes]] = ..., adopt: _Optional[bool] = ...) -> None: ...

class TrainConceptResponse(_message.Message):
    __slots__ = ("before", "after", "improved", "present_pictures", "absent_pictures")
    class Quality(_message.Message):
        __slots__ = ("precision", "recall", "deny_recall")
        PRECISION_FIELD_NUMBER: _ClassVar[int]
        RECALL_FIELD_NUMBER: _ClassVar[int]
        DENY_RECALL_FIELD_NUMBER: _ClassVar[int]
        precision: float
        recall: float
        deny_recall: float
        def __init__(self, precision: _Optional[float] = ..., recall: _Optional[float] = ..., deny_recall: _Optional[float] = ...) -> None: ...
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    IMPROVED_FIELD_NUMBER: _ClassVar[int]
    PRESENT_PICTURES_FIELD_NUMBER: _ClassVar[int]
    ABSENT_PICTURES_FIELD_NUMBER: _ClassVar[int]
    before: TrainConceptResponse.Quality
    after: TrainConceptResponse.Quality
    improved: bool
    present_pictures: int
    absent_pictures: int
    def __init__(self, before: _Optional[_Union[TrainConceptResponse.Quality, _Mapping]] = ..., after: _Optional[_Union[TrainConceptResponse.Quality, _Mapping]] = ..., improved: _Optional[bool] = ..., present_pictures: _Optional[int] = ..., absent_pictures: _Optional[int] = ...) -> None: ...

class Pin(_message.Message):
    __slots__ = ("pin_id", "video", "start", "end", "concept", "event", "absent", "author", "added", "video_name")
    PIN_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    VIDEO_NAME_FIELD_NUMBER: _ClassVar[int]
    pin_id: int
    video: str
    start: float
    end: float
    concept: str
    event: str
    absent: bool
    author: str
    added: _timestamp_pb2.Timestamp
    video_name: str
    def __init__(self, pin_id: _Optional[int] = ..., video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., concept: _Optional[str] = ..., event: _Optional[str] = ..., absent: _Optional[bool] = ..., author: _Optional[str] = ..., added: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., video_name: _Optional[str] = ...) -> None: ...

class AddPinRequest(_message.Message):
    __slots__ = ("pin", "shot_id")
    PIN_FIELD_NUMBER: _ClassVar[int]
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    pin: Pin
    shot_id: str
    def __init__(self, pin: _Optional[_Union[Pin, _Mapping]] = ..., shot_id: _Optional[str] = ...) -> None: ...

class AddPinResponse(_message.Message):
    __slots__ = ("pin_id", "shots")
    PIN_ID_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    pin_id: int
    shots: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    def __init__(self, pin_id: _Optional[int] = ..., shots: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ...) -> None: ...

class ListPinsRequest(_message.Message):
    __slots__ = ("video", "page_size", "page_token")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    video: str
    page_size: int
    page_token: str
    def __init__(self, video: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListPinsResponse(_message.Message):
    __slots__ = ("pins", "next_page_token")
    PINS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pins: _containers.RepeatedCompositeFieldContainer[Pin]
    next_page_token: str
    def __init__(self, pins: _Optional[_Iterable[_Union[Pin, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class RemovePinRequest(_message.Message):
    __slots__ = ("pin_id",)
    PIN_ID_FIELD_NUMBER: _ClassVar[int]
    pin_id: int
    def __init__(self, pin_id: _Optional[int] = ...) -> None: ...

class RemovePinResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteVideoRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class DeleteVideoResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class HoldVideoRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class HoldVideoResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReleaseVideoRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class ReleaseVideoResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
