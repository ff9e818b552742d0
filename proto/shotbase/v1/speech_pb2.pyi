from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Glossary(_message.Message):
    __slots__ = ("collection", "terms", "version")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    terms: _containers.RepeatedScalarFieldContainer[str]
    version: int
    def __init__(self, collection: _Optional[str] = ..., terms: _Optional[_Iterable[str]] = ..., version: _Optional[int] = ...) -> None: ...

class GetGlossaryRequest(_message.Message):
    __slots__ = ("collection",)
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    collection: str
    def __init__(self, collection: _Optional[str] = ...) -> None: ...

class SetGlossaryRequest(_message.Message):
    __slots__ = ("collection", "terms", "mine_again", "based_on")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    MINE_AGAIN_FIELD_NUMBER: _ClassVar[int]
    BASED_ON_FIELD_NUMBER: _ClassVar[int]
    collection: str
    terms: _containers.RepeatedScalarFieldContainer[str]
    mine_again: bool
    based_on: int
    def __init__(self, collection: _Optional[str] = ..., terms: _Optional[_Iterable[str]] = ..., mine_again: _Optional[bool] = ..., based_on: _Optional[int] = ...) -> None: ...

class SpokenLanguage(_message.Message):
    __slots__ = ("language",)
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    language: str
    def __init__(self, language: _Optional[str] = ...) -> None: ...

class GetLanguageRequest(_message.Message):
    __slots__ = ("video",)
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    video: str
    def __init__(self, video: _Optional[str] = ...) -> None: ...

class SetLanguageRequest(_message.Message):
    __slots__ = ("video", "language")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    video: str
    language: str
    def __init__(self, video: _Optional[str] = ..., language: _Optional[str] = ...) -> None: ...
