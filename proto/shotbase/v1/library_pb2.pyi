from shotbase.v1 import outline_pb2 as _outline_pb2
from shotbase.v1 import search_pb2 as _search_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BrowseRequest(_message.Message):
    __slots__ = ("concept", "representatives")
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    REPRESENTATIVES_FIELD_NUMBER: _ClassVar[int]
    concept: str
    representatives: int
    def __init__(self, concept: _Optional[str] = ..., representatives: _Optional[int] = ...) -> None: ...

class Node(_message.Message):
    __slots__ = ("concept", "event", "shots", "representatives")
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    REPRESENTATIVES_FIELD_NUMBER: _ClassVar[int]
    concept: str
    event: str
    shots: int
    representatives: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    def __init__(self, concept: _Optional[str] = ..., event: _Optional[str] = ..., shots: _Optional[int] = ..., representatives: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ...) -> None: ...

class BrowseResponse(_message.Message):
    __slots__ = ("node", "children", "scene_nodes", "tags")
    NODE_FIELD_NUMBER: _ClassVar[int]
    CHILDREN_FIELD_NUMBER: _ClassVar[int]
    SCENE_NODES_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    node: Node
    children: _containers.RepeatedCompositeFieldContainer[Node]
    scene_nodes: _containers.RepeatedCompositeFieldContainer[Node]
    tags: _containers.RepeatedCompositeFieldContainer[Node]
    def __init__(self, node: _Optional[_Union[Node, _Mapping]] = ..., children: _Optional[_Iterable[_Union[Node, _Mapping]]] = ..., scene_nodes: _Optional[_Iterable[_Union[Node, _Mapping]]] = ..., tags: _Optional[_Iterable[_Union[Node, _Mapping]]] = ...) -> None: ...

class ListVideosRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "containing", "state", "collection", "channel", "readiness")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CONTAINING_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    READINESS_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    containing: str
    state: str
    collection: str
    channel: str
    readiness: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., containing: _Optional[str] = ..., state: _Optional[str] = ..., collection: _Optional[str] = ..., channel: _Optional[str] = ..., readiness: _Optional[str] = ...) -> None: ...

class ListVideosResponse(_message.Message):
    __slots__ = ("videos", "next_page_token", "total")
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    videos: _containers.RepeatedCompositeFieldContainer[_types_pb2.Video]
    next_page_token: str
    total: int
    def __init__(self, videos: _Optional[_Iterable[_Union[_types_pb2.Video, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class GetVideoRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class GetVideoResponse(_message.Message):
    __slots__ = ("video", "outline")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    OUTLINE_FIELD_NUMBER: _ClassVar[int]
    video: _types_pb2.Video
    outline: _outline_pb2.Outline
    def __init__(self, video: _Optional[_Union[_types_pb2.Video, _Mapping]] = ..., outline: _Optional[_Union[_outline_pb2.Outline, _Mapping]] = ...) -> None: ...

class GetShotRequest(_message.Message):
    __slots__ = ("shot_id",)
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    def __init__(self, shot_id: _Optional[str] = ...) -> None: ...

class GetShotResponse(_message.Message):
    __slots__ = ("shot",)
    SHOT_FIELD_NUMBER: _ClassVar[int]
    shot: _types_pb2.Shot
    def __init__(self, shot: _Optional[_Union[_types_pb2.Shot, _Mapping]] = ...) -> None: ...

class GetShotsRequest(_message.Message):
    __slots__ = ("shot_ids",)
    SHOT_IDS_FIELD_NUMBER: _ClassVar[int]
    shot_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, shot_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class GetShotsResponse(_message.Message):
    __slots__ = ("shots",)
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    shots: _containers.RepeatedCompositeFieldContainer[_types_pb2.Shot]
    def __init__(self, shots: _Optional[_Iterable[_Union[_types_pb2.Shot, _Mapping]]] = ...) -> None: ...

class GetThumbnailRequest(_message.Message):
    __slots__ = ("shot_id", "width", "position")
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    shot_id: str
    width: int
    position: float
    def __init__(self, shot_id: _Optional[str] = ..., width: _Optional[int] = ..., position: _Optional[float] = ...) -> None: ...

class GetThumbnailResponse(_message.Message):
    __slots__ = ("jpeg",)
    JPEG_FIELD_NUMBER: _ClassVar[int]
    jpeg: bytes
    def __init__(self, jpeg: _Optional[bytes] = ...) -> None: ...

class Clip(_message.Message):
    __slots__ = ("video", "start", "end", "skim_level")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SKIM_LEVEL_FIELD_NUMBER: _ClassVar[int]
    video: str
    start: float
    end: float
    skim_level: int
    def __init__(self, video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., skim_level: _Optional[int] = ...) -> None: ...

class GetPlaybackRequest(_message.Message):
    __slots__ = ("clip",)
    CLIP_FIELD_NUMBER: _ClassVar[int]
    clip: Clip
    def __init__(self, clip: _Optional[_Union[Clip, _Mapping]] = ...) -> None: ...

class GetPlaybackResponse(_message.Message):
    __slots__ = ("playlist", "spans", "master_playlist")
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    MASTER_PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    playlist: str
    spans: _containers.RepeatedCompositeFieldContainer[_types_pb2.Span]
    master_playlist: str
    def __init__(self, playlist: _Optional[str] = ..., spans: _Optional[_Iterable[_Union[_types_pb2.Span, _Mapping]]] = ..., master_playlist: _Optional[str] = ...) -> None: ...

class ExportRequest(_message.Message):
    __slots__ = ("clip", "search", "basket", "transcript", "format", "topic")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    BASKET_FIELD_NUMBER: _ClassVar[int]
    TRANSCRIPT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    clip: Clip
    search: _search_pb2.SearchRequest
    basket: Basket
    transcript: Transcript
    format: str
    topic: str
    def __init__(self, clip: _Optional[_Union[Clip, _Mapping]] = ..., search: _Optional[_Union[_search_pb2.SearchRequest, _Mapping]] = ..., basket: _Optional[_Union[Basket, _Mapping]] = ..., transcript: _Optional[_Union[Transcript, _Mapping]] = ..., format: _Optional[str] = ..., topic: _Optional[str] = ...) -> None: ...

class Transcript(_message.Message):
    __slots__ = ("clip", "track", "language")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    clip: Clip
    track: str
    language: str
    def __init__(self, clip: _Optional[_Union[Clip, _Mapping]] = ..., track: _Optional[str] = ..., language: _Optional[str] = ...) -> None: ...

class Basket(_message.Message):
    __slots__ = ("picks",)
    class Pick(_message.Message):
        __slots__ = ("shot_id", "thread", "picked", "said")
        SHOT_ID_FIELD_NUMBER: _ClassVar[int]
        THREAD_FIELD_NUMBER: _ClassVar[int]
        PICKED_FIELD_NUMBER: _ClassVar[int]
        SAID_FIELD_NUMBER: _ClassVar[int]
        shot_id: str
        thread: str
        picked: str
        said: _types_pb2.Span
        def __init__(self, shot_id: _Optional[str] = ..., thread: _Optional[str] = ..., picked: _Optional[str] = ..., said: _Optional[_Union[_types_pb2.Span, _Mapping]] = ...) -> None: ...
    PICKS_FIELD_NUMBER: _ClassVar[int]
    picks: _containers.RepeatedCompositeFieldContainer[Basket.Pick]
    def __init__(self, picks: _Optional[_Iterable[_Union[Basket.Pick, _Mapping]]] = ...) -> None: ...

class ExportResponse(_message.Message):
    __slots__ = ("data", "summary", "progress")
    DATA_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    summary: ExportSummary
    progress: float
    def __init__(self, data: _Optional[bytes] = ..., summary: _Optional[_Union[ExportSummary, _Mapping]] = ..., progress: _Optional[float] = ...) -> None: ...

class ExportSummary(_message.Message):
    __slots__ = ("shots", "videos", "shots_left_out")
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    SHOTS_LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    shots: int
    videos: int
    shots_left_out: int
    def __init__(self, shots: _Optional[int] = ..., videos: _Optional[int] = ..., shots_left_out: _Optional[int] = ...) -> None: ...
