from shotbase.v1 import admin_pb2 as _admin_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Collection(_message.Message):
    __slots__ = ("path", "videos", "managed")
    PATH_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    MANAGED_FIELD_NUMBER: _ClassVar[int]
    path: str
    videos: int
    managed: bool
    def __init__(self, path: _Optional[str] = ..., videos: _Optional[int] = ..., managed: _Optional[bool] = ...) -> None: ...

class ListCollectionsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListCollectionsResponse(_message.Message):
    __slots__ = ("collections",)
    COLLECTIONS_FIELD_NUMBER: _ClassVar[int]
    collections: _containers.RepeatedCompositeFieldContainer[Collection]
    def __init__(self, collections: _Optional[_Iterable[_Union[Collection, _Mapping]]] = ...) -> None: ...

class AddCollectionRequest(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class AddCollectionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RenameCollectionRequest(_message.Message):
    __slots__ = ("path", "new_path", "dry_run", "lift_denies")
    PATH_FIELD_NUMBER: _ClassVar[int]
    NEW_PATH_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    LIFT_DENIES_FIELD_NUMBER: _ClassVar[int]
    path: str
    new_path: str
    dry_run: bool
    lift_denies: bool
    def __init__(self, path: _Optional[str] = ..., new_path: _Optional[str] = ..., dry_run: _Optional[bool] = ..., lift_denies: _Optional[bool] = ...) -> None: ...

class MoveEffect(_message.Message):
    __slots__ = ("lifted_rules", "impacts")
    LIFTED_RULES_FIELD_NUMBER: _ClassVar[int]
    IMPACTS_FIELD_NUMBER: _ClassVar[int]
    lifted_rules: _containers.RepeatedCompositeFieldContainer[_admin_pb2.Rule]
    impacts: _containers.RepeatedCompositeFieldContainer[_admin_pb2.Impact]
    def __init__(self, lifted_rules: _Optional[_Iterable[_Union[_admin_pb2.Rule, _Mapping]]] = ..., impacts: _Optional[_Iterable[_Union[_admin_pb2.Impact, _Mapping]]] = ...) -> None: ...

class RemoveCollectionRequest(_message.Message):
    __slots__ = ("path",)
    PATH_FIELD_NUMBER: _ClassVar[int]
    path: str
    def __init__(self, path: _Optional[str] = ...) -> None: ...

class RemoveCollectionResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
