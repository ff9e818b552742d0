from shotbase.v1 import library_pb2 as _library_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Playlist(_message.Message):
    __slots__ = ("playlist_id", "title", "owner", "roles", "clips", "clip_count", "duration")
    PLAYLIST_ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    CLIP_COUNT_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    playlist_id: str
    title: str
    owner: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    clips: _containers.RepeatedCompositeFieldContainer[PlaylistClip]
    clip_count: int
    duration: float
    def __init__(self, playlist_id: _Optional[str] = ..., title: _Optional[str] = ..., owner: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., clips: _Optional[_Iterable[_Union[PlaylistClip, _Mapping]]] = ..., clip_count: _Optional[int] = ..., duration: _Optional[float] = ...) -> None: ...

class PlaylistClip(_message.Message):
    __slots__ = ("clip_id", "video_id", "video", "title", "start", "end", "spans", "note")
    CLIP_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    clip_id: str
    video_id: str
    video: str
    title: str
    start: float
    end: float
    spans: _containers.RepeatedCompositeFieldContainer[_types_pb2.Span]
    note: str
    def __init__(self, clip_id: _Optional[str] = ..., video_id: _Optional[str] = ..., video: _Optional[str] = ..., title: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., spans: _Optional[_Iterable[_Union[_types_pb2.Span, _Mapping]]] = ..., note: _Optional[str] = ...) -> None: ...

class NewClip(_message.Message):
    __slots__ = ("clip", "note")
    CLIP_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    clip: _library_pb2.Clip
    note: str
    def __init__(self, clip: _Optional[_Union[_library_pb2.Clip, _Mapping]] = ..., note: _Optional[str] = ...) -> None: ...

class CreatePlaylistRequest(_message.Message):
    __slots__ = ("title", "roles", "clips")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    title: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    clips: _containers.RepeatedCompositeFieldContainer[NewClip]
    def __init__(self, title: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., clips: _Optional[_Iterable[_Union[NewClip, _Mapping]]] = ...) -> None: ...

class CreatePlaylistResponse(_message.Message):
    __slots__ = ("playlist",)
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    playlist: Playlist
    def __init__(self, playlist: _Optional[_Union[Playlist, _Mapping]] = ...) -> None: ...

class ListPlaylistsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "everyones")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    EVERYONES_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    everyones: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., everyones: _Optional[bool] = ...) -> None: ...

class ListPlaylistsResponse(_message.Message):
    __slots__ = ("playlists", "next_page_token")
    PLAYLISTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    playlists: _containers.RepeatedCompositeFieldContainer[Playlist]
    next_page_token: str
    def __init__(self, playlists: _Optional[_Iterable[_Union[Playlist, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetPlaylistRequest(_message.Message):
    __slots__ = ("playlist",)
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    playlist: str
    def __init__(self, playlist: _Optional[str] = ...) -> None: ...

class GetPlaylistResponse(_message.Message):
    __slots__ = ("playlist", "possible_roles")
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_ROLES_FIELD_NUMBER: _ClassVar[int]
    playlist: Playlist
    possible_roles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, playlist: _Optional[_Union[Playlist, _Mapping]] = ..., possible_roles: _Optional[_Iterable[str]] = ...) -> None: ...

class EditPlaylistRequest(_message.Message):
    __slots__ = ("playlist", "title", "roles", "add", "change", "remove", "order")
    class Roles(_message.Message):
        __slots__ = ("names",)
        NAMES_FIELD_NUMBER: _ClassVar[int]
        names: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, names: _Optional[_Iterable[str]] = ...) -> None: ...
    class Change(_message.Message):
        __slots__ = ("clip_id", "start", "end", "note")
        CLIP_ID_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        NOTE_FIELD_NUMBER: _ClassVar[int]
        clip_id: str
        start: float
        end: float
        note: str
        def __init__(self, clip_id: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., note: _Optional[str] = ...) -> None: ...
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    ADD_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    playlist: str
    title: str
    roles: EditPlaylistRequest.Roles
    add: _containers.RepeatedCompositeFieldContainer[NewClip]
    change: _containers.RepeatedCompositeFieldContainer[EditPlaylistRequest.Change]
    remove: _containers.RepeatedScalarFieldContainer[str]
    order: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, playlist: _Optional[str] = ..., title: _Optional[str] = ..., roles: _Optional[_Union[EditPlaylistRequest.Roles, _Mapping]] = ..., add: _Optional[_Iterable[_Union[NewClip, _Mapping]]] = ..., change: _Optional[_Iterable[_Union[EditPlaylistRequest.Change, _Mapping]]] = ..., remove: _Optional[_Iterable[str]] = ..., order: _Optional[_Iterable[str]] = ...) -> None: ...

class EditPlaylistResponse(_message.Message):
    __slots__ = ("playlist",)
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    playlist: Playlist
    def __init__(self, playlist: _Optional[_Union[Playlist, _Mapping]] = ...) -> None: ...

class DeletePlaylistRequest(_message.Message):
    __slots__ = ("playlist",)
    PLAYLIST_FIELD_NUMBER: _ClassVar[int]
    playlist: str
    def __init__(self, playlist: _Optional[str] = ...) -> None: ...

class DeletePlaylistResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
