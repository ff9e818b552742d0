from shotbase.v1 import curation_pb2 as _curation_pb2
from shotbase.v1 import jobs_pb2 as _jobs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Improvement(_message.Message):
    __slots__ = ("name", "gain", "command", "videos", "video_seconds", "core_seconds", "cost")
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    VIDEO_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CORE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    name: str
    gain: str
    command: str
    videos: int
    video_seconds: float
    core_seconds: float
    cost: str
    def __init__(self, name: _Optional[str] = ..., gain: _Optional[str] = ..., command: _Optional[str] = ..., videos: _Optional[int] = ..., video_seconds: _Optional[float] = ..., core_seconds: _Optional[float] = ..., cost: _Optional[str] = ...) -> None: ...

class ListImprovementsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListImprovementsResponse(_message.Message):
    __slots__ = ("improvements",)
    IMPROVEMENTS_FIELD_NUMBER: _ClassVar[int]
    improvements: _containers.RepeatedCompositeFieldContainer[Improvement]
    def __init__(self, improvements: _Optional[_Iterable[_Union[Improvement, _Mapping]]] = ...) -> None: ...

class AdoptCalibrationRequest(_message.Message):
    __slots__ = ("dry_run",)
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    dry_run: bool
    def __init__(self, dry_run: _Optional[bool] = ...) -> None: ...

class RemineOutdatedRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
