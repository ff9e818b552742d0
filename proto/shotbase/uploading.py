"""Sending a file part by part, so that a broken connection costs one part at most."""

import os
import time
from contextlib import suppress
from typing import BinaryIO

import grpc

from shotbase.channel import PASSING
from shotbase.v1 import jobs_pb2 as pb
from shotbase.v1.jobs_pb2_grpc import JobsStub

PATIENCE_SECONDS = 600.0  # without an answer
_PAUSE_SECONDS = 1.0
_CANCEL_SECONDS = 5.0


def send_file(jobs: JobsStub, opening: pb.UploadRequest, file: BinaryIO, patience: float) -> pb.Job:
    state = jobs.StartUpload(opening)
    try:
        while not state.HasField("job"):
            file.seek(offset := state.received)
            data = file.read(min(state.part_bytes, opening.size - offset))
            if offset < opening.size and os.fstat(file.fileno()).st_size != opening.size:
                raise ValueError(f"{opening.name} changed in size while it was being sent")
            part = pb.ContinueUploadRequest(upload_id=state.upload_id, offset=offset, data=data)
            state = _persist(jobs, part, patience)
            if state.received == offset and not state.HasField("job"):
                time.sleep(_PAUSE_SECONDS)  # an earlier request is still at work
    except BaseException:
        with suppress(grpc.RpcError):
            jobs.CancelUpload(pb.CancelUploadRequest(upload_id=state.upload_id), _CANCEL_SECONDS)
        raise
    return state.job


def _persist(jobs: JobsStub, part: pb.ContinueUploadRequest, patience: float) -> pb.UploadState:
    deadline = None
    while True:
        try:
            return jobs.ContinueUpload(part)
        except grpc.RpcError as error:
            deadline = deadline or time.monotonic() + patience
            if error.code() not in PASSING or time.monotonic() >= deadline:
                raise
        time.sleep(_PAUSE_SECONDS)
