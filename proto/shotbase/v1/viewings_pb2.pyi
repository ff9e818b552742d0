import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Viewing(_message.Message):
    __slots__ = ("began", "ended", "user", "full_name", "kind", "video_id", "video", "ranges", "seconds", "format", "link", "as_user", "address")
    class Range(_message.Message):
        __slots__ = ("start", "end")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        start: float
        end: float
        def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ...) -> None: ...
    BEGAN_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    FULL_NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    RANGES_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    AS_USER_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    began: _timestamp_pb2.Timestamp
    ended: _timestamp_pb2.Timestamp
    user: str
    full_name: str
    kind: str
    video_id: str
    video: str
    ranges: _containers.RepeatedCompositeFieldContainer[Viewing.Range]
    seconds: float
    format: str
    link: str
    as_user: str
    address: str
    def __init__(self, began: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., user: _Optional[str] = ..., full_name: _Optional[str] = ..., kind: _Optional[str] = ..., video_id: _Optional[str] = ..., video: _Optional[str] = ..., ranges: _Optional[_Iterable[_Union[Viewing.Range, _Mapping]]] = ..., seconds: _Optional[float] = ..., format: _Optional[str] = ..., link: _Optional[str] = ..., as_user: _Optional[str] = ..., address: _Optional[str] = ...) -> None: ...

class ListViewingsRequest(_message.Message):
    __slots__ = ("video", "user", "kind", "since", "until", "page_size", "page_token")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    video: str
    user: str
    kind: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, video: _Optional[str] = ..., user: _Optional[str] = ..., kind: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListViewingsResponse(_message.Message):
    __slots__ = ("viewings", "next_page_token")
    VIEWINGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    viewings: _containers.RepeatedCompositeFieldContainer[Viewing]
    next_page_token: str
    def __init__(self, viewings: _Optional[_Iterable[_Union[Viewing, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ViewingTotals(_message.Message):
    __slots__ = ("video_id", "video", "title", "collection", "viewers", "plays", "played_seconds", "exports", "exported_seconds", "through_links")
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    VIEWERS_FIELD_NUMBER: _ClassVar[int]
    PLAYS_FIELD_NUMBER: _ClassVar[int]
    PLAYED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    EXPORTS_FIELD_NUMBER: _ClassVar[int]
    EXPORTED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    THROUGH_LINKS_FIELD_NUMBER: _ClassVar[int]
    video_id: str
    video: str
    title: str
    collection: str
    viewers: int
    plays: int
    played_seconds: float
    exports: int
    exported_seconds: float
    through_links: int
    def __init__(self, video_id: _Optional[str] = ..., video: _Optional[str] = ..., title: _Optional[str] = ..., collection: _Optional[str] = ..., viewers: _Optional[int] = ..., plays: _Optional[int] = ..., played_seconds: _Optional[float] = ..., exports: _Optional[int] = ..., exported_seconds: _Optional[float] = ..., through_links: _Optional[int] = ...) -> None: ...

class ListViewingTotalsRequest(_message.Message):
    __slots__ = ("collection", "since", "until", "page_size", "page_token")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    collection: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, collection: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListViewingTotalsResponse(_message.Message):
    __slots__ = ("totals", "next_page_token")
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    totals: _containers.RepeatedCompositeFieldContainer[ViewingTotals]
    next_page_token: str
    def __init__(self, totals: _Optional[_Iterable[_Union[ViewingTotals, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
