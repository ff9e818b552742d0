"""shotbase.v1.Jobs"""

from collections.abc import Iterator
from itertools import chain

from sqlalchemy import Connection

from catalog import ids
from catalog.errors import InvalidInput, Refused, one_of
from service.admin.paging import last_id, page_size
from service.caller import Caller
from service.jobs.orders import API_QUEUE, submit
from service.jobs.remining_orders import remining_orders
from service.sources import uploads
from service.sources.absence import forget_absent
from service.store import jobs
from service.store.jobs import Job, JobState
from service.store.videos import load_absent_videos
from shotbase.v1 import jobs_pb2 as pb


def upload(caller: Caller, requests: Iterator[pb.UploadRequest]) -> pb.Job:
    first = next(requests, pb.UploadRequest())
    if not first.size:
        raise InvalidInput("the first message of an upload needs the file's name and size")
    chunks = (request.data for request in chain([first], requests))
    return job_message(uploads.upload(caller, first.name, chunks, first.size, hold=first.hold))


def remine(caller: Caller, request: pb.RemineRequest) -> pb.RemineResponse:
    orders = remining_orders(
        caller,
        request.videos,
        request.stage,
        request.model,
        forget_teaching=request.forget_teaching,
    )
    with caller.library.engine.begin() as connection:
        return pb.RemineResponse(job_ids=submit(connection, API_QUEUE, orders))


def get_job(caller: Caller, request: pb.GetJobRequest) -> pb.Job:
    with caller.library.engine.connect() as connection:
        return job_message(jobs.find_job(connection, request.job_id))


def list_jobs(caller: Caller, request: pb.ListJobsRequest) -> pb.ListJobsResponse:
    size, before = page_size(request.page_size), last_id(request.page_token)
    wanted = [] if before is None else [jobs.older_than(before)]
    if request.state:
        wanted.append(jobs.in_state(one_of("state", JobState, request.state)))
    with caller.library.engine.connect() as connection:
        found = jobs.load_jobs(connection, *wanted, limit=size + 1)
        counts = jobs.count_jobs(connection)
    return pb.ListJobsResponse(
        jobs=map(job_message, found[:size]),
        next_page_token=str(found[size - 1].id) if found[size:] else "",
        counts={state.value: count for state, count in counts.items()},
    )


def cancel_job(caller: Caller, request: pb.CancelJobRequest) -> pb.CancelJobResponse:
    with caller.library.engine.begin() as connection:
        one = jobs.among([request.job_id])
        if request.all:
            count = jobs.cancel_jobs(connection)
        elif request.failed:
            count = jobs.dismiss_jobs(connection)
        elif not (count := jobs.cancel_jobs(connection, one) or jobs.dismiss_jobs(connection, one)):
            raise _wrong_state(connection, request.job_id, "cancelled")
        which = request.job_id or request.WhichOneof("which")
        caller.record(connection, "job.cancel", job=which, count=count)
    with caller.library.engine.begin() as connection:
        uploads.discard_unwanted_uploads(connection, caller.library.settings)
    return pb.CancelJobResponse(cancelled=count)


def retry_job(caller: Caller, request: pb.RetryJobRequest) -> pb.RetryJobResponse:
    with caller.library.engine.begin() as connection:
        wanted = jobs.in_state(JobState.FAILED) if request.all else jobs.among([request.job_id])
        count = jobs.retry_jobs(connection, wanted)
        if not count and not request.all:
            raise _wrong_state(connection, request.job_id, "retried")
        caller.record(connection, "job.retry", job=request.job_id or "all", count=count)
    return pb.RetryJobResponse(queued=count)


def list_absent_videos(
    caller: Caller, _request: pb.ListAbsentVideosRequest
) -> pb.ListAbsentVideosResponse:
    with caller.library.engine.connect() as connection:
        absent = load_absent_videos(connection)
    return pb.ListAbsentVideosResponse(
        videos=[{"video_id": ids.format_id(video.id), "name": video.name} for video in absent]
    )


def forget_absent_video(
    caller: Caller, request: pb.ForgetAbsentVideoRequest
) -> pb.ForgetAbsentVideoResponse:
    forget_absent(caller, ids.parse_id("absent video", request.video_id))
    return pb.ForgetAbsentVideoResponse()


def job_message(job: Job) -> pb.Job:
    return pb.Job(
        job_id=job.id,
        stage=job.stage,
        name=job.name,
        video_id=ids.format_id(job.video_id) if job.video_id else "",
        state=job.state.value,
        progress=job.progress,
        detail=job.detail,
        failures=job.failures,
        queued=job.queued,
    )


def _wrong_state(connection: Connection, job_id: int, action: str) -> Refused:
    state = jobs.find_job(connection, job_id).state
    return Refused(f"job {job_id} cannot be {action}, since its state is {state}")
