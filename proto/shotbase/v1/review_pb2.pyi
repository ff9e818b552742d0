from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReviewItem(_message.Message):
    __slots__ = ("video_id", "video", "start", "end", "shots", "uncertainty", "questions")
    class Question(_message.Message):
        __slots__ = ("label", "rule_ids", "frames")
        LABEL_FIELD_NUMBER: _ClassVar[int]
        RULE_IDS_FIELD_NUMBER: _ClassVar[int]
        FRAMES_FIELD_NUMBER: _ClassVar[int]
        label: str
        rule_ids: _containers.RepeatedScalarFieldContainer[str]
        frames: _containers.RepeatedCompositeFieldContainer[ReviewItem.Frame]
        def __init__(self, label: _Optional[str] = ..., rule_ids: _Optional[_Iterable[str]] = ..., frames: _Optional[_Iterable[_Union[ReviewItem.Frame, _Mapping]]] = ...) -> None: ...
    class Frame(_message.Message):
        __slots__ = ("shot_id", "position", "time", "region")
        SHOT_ID_FIELD_NUMBER: _ClassVar[int]
        POSITION_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        REGION_FIELD_NUMBER: _ClassVar[int]
        shot_id: str
        position: float
        time: float
        region: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, shot_id: _Optional[str] = ..., position: _Optional[float] = ..., time: _Optional[float] = ..., region: _Optional[_Iterable[float]] = ...) -> None: ...
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    UNCERTAINTY_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    video_id: str
    video: str
    start: float
    end: float
    shots: int
    uncertainty: float
    questions: _containers.RepeatedCompositeFieldContainer[ReviewItem.Question]
    def __init__(self, video_id: _Optional[str] = ..., video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., shots: _Optional[int] = ..., uncertainty: _Optional[float] = ..., questions: _Optional[_Iterable[_Union[ReviewItem.Question, _Mapping]]] = ...) -> None: ...

class ListReviewItemsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListReviewItemsResponse(_message.Message):
    __slots__ = ("items", "next_page_token", "total")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[ReviewItem]
    next_page_token: str
    total: int
    def __init__(self, items: _Optional[_Iterable[_Union[ReviewItem, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class JudgeReviewItemRequest(_message.Message):
    __slots__ = ("video", "start", "end", "labels", "absent")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    video: str
    start: float
    end: float
    labels: _containers.RepeatedScalarFieldContainer[str]
    absent: bool
    def __init__(self, video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., labels: _Optional[_Iterable[str]] = ..., absent: _Optional[bool] = ...) -> None: ...

class JudgeReviewItemResponse(_message.Message):
    __slots__ = ("pin_ids",)
    PIN_IDS_FIELD_NUMBER: _ClassVar[int]
    pin_ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, pin_ids: _Optional[_Iterable[int]] = ...) -> None: ...
