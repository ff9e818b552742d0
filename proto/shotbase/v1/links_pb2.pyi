import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from shotbase.v1 import library_pb2 as _library_pb2
from shotbase.v1 import playlists_pb2 as _playlists_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Link(_message.Message):
    __slots__ = ("link_id", "title", "maker", "clip", "playlist_id", "created", "expires", "has_password", "suspended", "resumable", "unrestricted")
    LINK_ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    MAKER_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    PLAYLIST_ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    HAS_PASSWORD_FIELD_NUMBER: _ClassVar[int]
    SUSPENDED_FIELD_NUMBER: _ClassVar[int]
    RESUMABLE_FIELD_NUMBER: _ClassVar[int]
    UNRESTRICTED_FIELD_NUMBER: _ClassVar[int]
    link_id: str
    title: str
    maker: str
    clip: _playlists_pb2.PlaylistClip
    playlist_id: str
    created: _timestamp_pb2.Timestamp
    expires: _timestamp_pb2.Timestamp
    has_password: bool
    suspended: bool
    resumable: bool
    unrestricted: bool
    def __init__(self, link_id: _Optional[str] = ..., title: _Optional[str] = ..., maker: _Optional[str] = ..., clip: _Optional[_Union[_playlists_pb2.PlaylistClip, _Mapping]] = ..., playlist_id: _Optional[str] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., has_password: _Optional[bool] = ..., suspended: _Optional[bool] = ..., resumable: _Optional[bool] = ..., unrestricted: _Optional[bool] = ...) -> None: ...

class CreateLinkRequest(_message.Message):
    __slots__ = ("clip", "playlist", "title", "expires", "password", "unrestricted")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    UNRESTRICTED_FIELD_NUMBER: _ClassVar[int]
    clip: _library_pb2.Clip
    playlist: str
    title: str
    expires: _timestamp_pb2.Timestamp
    password: str
    unrestricted: bool
    def __init__(self, clip: _Optional[_Union[_library_pb2.Clip, _Mapping]] = ..., playlist: _Optional[str] = ..., title: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., password: _Optional[str] = ..., unrestricted: _Optional[bool] = ...) -> None: ...

class CreateLinkResponse(_message.Message):
    __slots__ = ("link", "path")
    LINK_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    link: Link
    path: str
    def __init__(self, link: _Optional[_Union[Link, _Mapping]] = ..., path: _Optional[str] = ...) -> None: ...

class ListLinksRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "video")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    video: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., video: _Optional[str] = ...) -> None: ...

class ListLinksResponse(_message.Message):
    __slots__ = ("links", "next_page_token")
    LINKS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    links: _containers.RepeatedCompositeFieldContainer[Link]
    next_page_token: str
    def __init__(self, links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class RevokeLinkRequest(_message.Message):
    __slots__ = ("link_id",)
    LINK_ID_FIELD_NUMBER: _ClassVar[int]
    link_id: str
    def __init__(self, link_id: _Optional[str] = ...) -> None: ...

class RevokeLinkResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ResumeLinksRequest(_message.Message):
    __slots__ = ("link_id", "all")
    LINK_ID_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    link_id: str
    all: bool
    def __init__(self, link_id: _Optional[str] = ..., all: _Optional[bool] = ...) -> None: ...

class ResumeLinksResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class GetLinkOptionsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetLinkOptionsResponse(_message.Message):
    __slots__ = ("may_link", "default_days", "longest_days", "embed_origins", "trust_days")
    MAY_LINK_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_DAYS_FIELD_NUMBER: _ClassVar[int]
    LONGEST_DAYS_FIELD_NUMBER: _ClassVar[int]
    EMBED_ORIGINS_FIELD_NUMBER: _ClassVar[int]
    TRUST_DAYS_FIELD_NUMBER: _ClassVar[int]
    may_link: bool
    default_days: int
    longest_days: int
    embed_origins: _containers.RepeatedScalarFieldContainer[str]
    trust_days: int
    def __init__(self, may_link: _Optional[bool] = ..., default_days: _Optional[int] = ..., longest_days: _Optional[int] = ..., embed_origins: _Optional[_Iterable[str]] = ..., trust_days: _Optional[int] = ...) -> None: ...

class OpenLinkRequest(_message.Message):
    __slots__ = ("secret", "password")
    SECRET_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    secret: str
    password: str
    def __init__(self, secret: _Optional[str] = ..., password: _Optional[str] = ...) -> None: ...

class OpenLinkResponse(_message.Message):
    __slots__ = ("needs_password", "title", "clips", "authorization")
    NEEDS_PASSWORD_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    AUTHORIZATION_FIELD_NUMBER: _ClassVar[int]
    needs_password: bool
    title: str
    clips: _containers.RepeatedCompositeFieldContainer[_playlists_pb2.PlaylistClip]
    authorization: str
    def __init__(self, needs_password: _Optional[bool] = ..., title: _Optional[str] = ..., clips: _Optional[_Iterable[_Union[_playlists_pb2.PlaylistClip, _Mapping]]] = ..., authorization: _Optional[str] = ...) -> None: ...
