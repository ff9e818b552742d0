from shotbase.v1 import jobs_pb2 as _jobs_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchRequest(_message.Message):
    __slots__ = ("resume_token", "follow")
    RESUME_TOKEN_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    resume_token: str
    follow: bool
    def __init__(self, resume_token: _Optional[str] = ..., follow: _Optional[bool] = ...) -> None: ...

class VideoChanges(_message.Message):
    __slots__ = ("videos", "removed_video_ids", "resume_token", "caught_up")
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_VIDEO_IDS_FIELD_NUMBER: _ClassVar[int]
    RESUME_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CAUGHT_UP_FIELD_NUMBER: _ClassVar[int]
    videos: _containers.RepeatedCompositeFieldContainer[_types_pb2.Video]
    removed_video_ids: _containers.RepeatedScalarFieldContainer[str]
    resume_token: str
    caught_up: bool
    def __init__(self, videos: _Optional[_Iterable[_Union[_types_pb2.Video, _Mapping]]] = ..., removed_video_ids: _Optional[_Iterable[str]] = ..., resume_token: _Optional[str] = ..., caught_up: _Optional[bool] = ...) -> None: ...

class JobChanges(_message.Message):
    __slots__ = ("jobs", "removed_job_ids", "resume_token", "caught_up")
    JOBS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_JOB_IDS_FIELD_NUMBER: _ClassVar[int]
    RESUME_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CAUGHT_UP_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[_jobs_pb2.Job]
    removed_job_ids: _containers.RepeatedScalarFieldContainer[int]
    resume_token: str
    caught_up: bool
    def __init__(self, jobs: _Optional[_Iterable[_Union[_jobs_pb2.Job, _Mapping]]] = ..., removed_job_ids: _Optional[_Iterable[int]] = ..., resume_token: _Optional[str] = ..., caught_up: _Optional[bool] = ...) -> None: ...
