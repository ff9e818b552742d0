import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchRequest(_message.Message):
    __slots__ = ("shot_id", "image", "text", "vector", "clip", "shot_ids", "images", "space", "fields", "loose", "right", "wrong", "concept", "event", "video", "collection", "channel", "aired_from", "aired_until", "min_duration", "max_duration", "then", "group_by", "counts", "only_counts", "k", "page_token", "exact", "width", "metric")
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    SHOT_IDS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    LOOSE_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    WRONG_FIELD_NUMBER: _ClassVar[int]
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    AIRED_FROM_FIELD_NUMBER: _ClassVar[int]
    AIRED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    MIN_DURATION_FIELD_NUMBER: _ClassVar[int]
    MAX_DURATION_FIELD_NUMBER: _ClassVar[int]
    THEN_FIELD_NUMBER: _ClassVar[int]
    GROUP_BY_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    ONLY_COUNTS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    image: bytes
    text: str
    vector: bytes
    clip: bytes
    shot_ids: _containers.RepeatedScalarFieldContainer[str]
    images: _containers.RepeatedScalarFieldContainer[bytes]
    space: str
    fields: _containers.RepeatedScalarFieldContainer[str]
    loose: bool
    right: _containers.RepeatedScalarFieldContainer[str]
    wrong: _containers.RepeatedScalarFieldContainer[str]
    concept: str
    event: str
    video: str
    collection: str
    channel: str
    aired_from: _timestamp_pb2.Timestamp
    aired_until: _timestamp_pb2.Timestamp
    min_duration: float
    max_duration: float
    then: Then
    group_by: str
    counts: bool
    only_counts: bool
    k: int
    page_token: str
    exact: bool
    width: float
    metric: str
    def __init__(self, shot_id: _Optional[str] = ..., image: _Optional[bytes] = ..., text: _Optional[str] = ..., vector: _Optional[bytes] = ..., clip: _Optional[bytes] = ..., shot_ids: _Optional[_Iterable[str]] = ..., images: _Optional[_Iterable[bytes]] = ..., space: _Optional[str] = ..., fields: _Optional[_Iterable[str]] = ..., loose: _Optional[bool] = ..., right: _Optional[_Iterable[str]] = ..., wrong: _Optional[_Iterable[str]] = ..., concept: _Optional[str] = ..., event: _Optional[str] = ..., video: _Optional[str] = ..., collection: _Optional[str] = ..., channel: _Optional[str] = ..., aired_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., aired_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., min_duration: _Optional[float] = ..., max_duration: _Optional[float] = ..., then: _Optional[_Union[Then, _Mapping]] = ..., group_by: _Optional[str] = ..., counts: _Optional[bool] = ..., only_counts: _Optional[bool] = ..., k: _Optional[int] = ..., page_token: _Optional[str] = ..., exact: _Optional[bool] = ..., width: _Optional[float] = ..., metric: _Optional[str] = ...) -> None: ...

class Then(_message.Message):
    __slots__ = ("search", "within")
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    search: SearchRequest
    within: float
    def __init__(self, search: _Optional[_Union[SearchRequest, _Mapping]] = ..., within: _Optional[float] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("hits", "next_page_token", "nodes_visited", "shots_compared", "matches", "counts")
    HITS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    NODES_VISITED_FIELD_NUMBER: _ClassVar[int]
    SHOTS_COMPARED_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    hits: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    next_page_token: str
    nodes_visited: int
    shots_compared: int
    matches: _containers.RepeatedCompositeFieldContainer[HitMatch]
    counts: SearchCounts
    def __init__(self, hits: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., nodes_visited: _Optional[int] = ..., shots_compared: _Optional[int] = ..., matches: _Optional[_Iterable[_Union[HitMatch, _Mapping]]] = ..., counts: _Optional[_Union[SearchCounts, _Mapping]] = ...) -> None: ...

class HitMatch(_message.Message):
    __slots__ = ("reasons", "moment", "group_size", "followed_by", "said")
    REASONS_FIELD_NUMBER: _ClassVar[int]
    MOMENT_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_BY_FIELD_NUMBER: _ClassVar[int]
    SAID_FIELD_NUMBER: _ClassVar[int]
    reasons: _containers.RepeatedCompositeFieldContainer[HitReason]
    moment: float
    group_size: int
    followed_by: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    said: _types_pb2.Span
    def __init__(self, reasons: _Optional[_Iterable[_Union[HitReason, _Mapping]]] = ..., moment: _Optional[float] = ..., group_size: _Optional[int] = ..., followed_by: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ..., said: _Optional[_Union[_types_pb2.Span, _Mapping]] = ...) -> None: ...

class HitReason(_message.Message):
    __slots__ = ("kind", "text", "moment", "track_kind", "marks")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MOMENT_FIELD_NUMBER: _ClassVar[int]
    TRACK_KIND_FIELD_NUMBER: _ClassVar[int]
    MARKS_FIELD_NUMBER: _ClassVar[int]
    kind: str
    text: str
    moment: float
    track_kind: str
    marks: _containers.RepeatedCompositeFieldContainer[TextRange]
    def __init__(self, kind: _Optional[str] = ..., text: _Optional[str] = ..., moment: _Optional[float] = ..., track_kind: _Optional[str] = ..., marks: _Optional[_Iterable[_Union[TextRange, _Mapping]]] = ...) -> None: ...

class TextRange(_message.Message):
    __slots__ = ("start", "end")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...

class SearchCounts(_message.Message):
    __slots__ = ("shots", "concepts", "tags", "events")
    class ConceptsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class TagsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class EventsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    CONCEPTS_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    shots: int
    concepts: _containers.ScalarMap[str, int]
    tags: _containers.ScalarMap[str, int]
    events: _containers.ScalarMap[str, int]
    def __init__(self, shots: _Optional[int] = ..., concepts: _Optional[_Mapping[str, int]] = ..., tags: _Optional[_Mapping[str, int]] = ..., events: _Optional[_Mapping[str, int]] = ...) -> None: ...

class SearchBatchRequest(_message.Message):
    __slots__ = ("searches",)
    SEARCHES_FIELD_NUMBER: _ClassVar[int]
    searches: _containers.RepeatedCompositeFieldContainer[SearchRequest]
    def __init__(self, searches: _Optional[_Iterable[_Union[SearchRequest, _Mapping]]] = ...) -> None: ...

class SearchBatchResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SearchResponse]
    def __init__(self, results: _Optional[_Iterable[_Union[SearchResponse, _Mapping]]] = ...) -> None: ...
