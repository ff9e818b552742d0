from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Outline(_message.Message):
    __slots__ = ("duration", "shots", "groups", "scenes", "clustered_scenes", "skims")
    class Shot(_message.Message):
        __slots__ = ("shot_id", "first_frame", "start", "end", "continues_take", "concept", "tags", "event", "level", "speakers")
        SHOT_ID_FIELD_NUMBER: _ClassVar[int]
        FIRST_FRAME_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        CONTINUES_TAKE_FIELD_NUMBER: _ClassVar[int]
        CONCEPT_FIELD_NUMBER: _ClassVar[int]
        TAGS_FIELD_NUMBER: _ClassVar[int]
        EVENT_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        SPEAKERS_FIELD_NUMBER: _ClassVar[int]
        shot_id: str
        first_frame: int
        start: float
        end: float
        continues_take: bool
        concept: str
        tags: _containers.RepeatedScalarFieldContainer[str]
        event: str
        level: str
        speakers: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, shot_id: _Optional[str] = ..., first_frame: _Optional[int] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., continues_take: _Optional[bool] = ..., concept: _Optional[str] = ..., tags: _Optional[_Iterable[str]] = ..., event: _Optional[str] = ..., level: _Optional[str] = ..., speakers: _Optional[_Iterable[int]] = ...) -> None: ...
    class Group(_message.Message):
        __slots__ = ("start", "end", "shots", "relation", "representative_shots")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        SHOTS_FIELD_NUMBER: _ClassVar[int]
        RELATION_FIELD_NUMBER: _ClassVar[int]
        REPRESENTATIVE_SHOTS_FIELD_NUMBER: _ClassVar[int]
        start: float
        end: float
        shots: _containers.RepeatedScalarFieldContainer[int]
        relation: str
        representative_shots: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., shots: _Optional[_Iterable[int]] = ..., relation: _Optional[str] = ..., representative_shots: _Optional[_Iterable[int]] = ...) -> None: ...
    class Scene(_message.Message):
        __slots__ = ("start", "end", "shots", "groups", "representative_group", "event", "confidence", "evidence")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        SHOTS_FIELD_NUMBER: _ClassVar[int]
        GROUPS_FIELD_NUMBER: _ClassVar[int]
        REPRESENTATIVE_GROUP_FIELD_NUMBER: _ClassVar[int]
        EVENT_FIELD_NUMBER: _ClassVar[int]
        CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
        EVIDENCE_FIELD_NUMBER: _ClassVar[int]
        start: float
        end: float
        shots: _containers.RepeatedScalarFieldContainer[int]
        groups: _containers.RepeatedScalarFieldContainer[int]
        representative_group: int
        event: str
        confidence: float
        evidence: str
        def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., shots: _Optional[_Iterable[int]] = ..., groups: _Optional[_Iterable[int]] = ..., representative_group: _Optional[int] = ..., event: _Optional[str] = ..., confidence: _Optional[float] = ..., evidence: _Optional[str] = ...) -> None: ...
    class ClusteredScene(_message.Message):
        __slots__ = ("scenes", "representative_group")
        SCENES_FIELD_NUMBER: _ClassVar[int]
        REPRESENTATIVE_GROUP_FIELD_NUMBER: _ClassVar[int]
        scenes: _containers.RepeatedScalarFieldContainer[int]
        representative_group: int
        def __init__(self, scenes: _Optional[_Iterable[int]] = ..., representative_group: _Optional[int] = ...) -> None: ...
    class Skim(_message.Message):
        __slots__ = ("level", "shots", "frame_compression_ratio")
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        SHOTS_FIELD_NUMBER: _ClassVar[int]
        FRAME_COMPRESSION_RATIO_FIELD_NUMBER: _ClassVar[int]
        level: int
        shots: _containers.RepeatedScalarFieldContainer[int]
        frame_compression_ratio: float
        def __init__(self, level: _Optional[int] = ..., shots: _Optional[_Iterable[int]] = ..., frame_compression_ratio: _Optional[float] = ...) -> None: ...
    DURATION_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SCENES_FIELD_NUMBER: _ClassVar[int]
    CLUSTERED_SCENES_FIELD_NUMBER: _ClassVar[int]
    SKIMS_FIELD_NUMBER: _ClassVar[int]
    duration: float
    shots: _containers.RepeatedCompositeFieldContainer[Outline.Shot]
    groups: _containers.RepeatedCompositeFieldContainer[Outline.Group]
    scenes: _containers.RepeatedCompositeFieldContainer[Outline.Scene]
    clustered_scenes: _containers.RepeatedCompositeFieldContainer[Outline.ClusteredScene]
    skims: _containers.RepeatedCompositeFieldContainer[Outline.Skim]
    def __init__(self, duration: _Optional[float] = ..., shots: _Optional[_Iterable[_Union[Outline.Shot, _Mapping]]] = ..., groups: _Optional[_Iterable[_Union[Outline.Group, _Mapping]]] = ..., scenes: _Optional[_Iterable[_Union[Outline.Scene, _Mapping]]] = ..., clustered_scenes: _Optional[_Iterable[_Union[Outline.ClusteredScene, _Mapping]]] = ..., skims: _Optional[_Iterable[_Union[Outline.Skim, _Mapping]]] = ...) -> None: ...
