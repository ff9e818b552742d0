"""shotbase.v1.Jobs"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from catalog import ids
from catalog.errors import InvalidInput
from service.api.caller import Caller
from service.api.handlers.messages import by_falling_id, moment_of
from service.store.jobs import Job
from service.store.staging import part_bytes
from service.store.uploads import Arrival
from service.use_cases.administering import jobs
from service.use_cases.curating import videos
from service.use_cases.mining import resuming, uploads
from shotbase.v1 import jobs_pb2 as pb


def upload(caller: Caller, requests: Iterator[pb.UploadRequest]) -> pb.Job:
    first = next(requests, pb.UploadRequest())
    if not first.size:
        raise InvalidInput("the first message of an upload needs the file's name and size")
    chunks = (request.data for request in chain([first], requests))
    return receive(caller, first, chunks)


def receive(caller: Caller, first: pb.UploadRequest, chunks: Iterable[bytes]) -> pb.Job:
    library, scope = caller.library, caller.managers_scope
    return job_message(
        uploads.upload(library.engine, library.settings, caller.actor, scope, _said(first), chunks)
    )


def start_upload(caller: Caller, request: pb.UploadRequest) -> pb.UploadState:
    if request.data:
        raise InvalidInput("StartUpload takes no data; send the parts with ContinueUpload")
    sender = caller.library.engine, caller.library.settings, caller.actor
    return _state(caller, resuming.start_upload(*sender, caller.managers_scope, _said(request)))


def continue_upload(caller: Caller, request: pb.ContinueUploadRequest) -> pb.UploadState:
    sender = caller.library.engine, caller.library.settings, caller.actor
    part = ids.parse_id("upload", request.upload_id), request.offset, request.data
    return _state(caller, resuming.continue_upload(*sender, *part))


def cancel_upload(caller: Caller, request: pb.CancelUploadRequest) -> pb.CancelUploadResponse:
    sender = caller.library.engine, caller.library.settings, caller.actor
    resuming.cancel_upload(*sender, ids.parse_id("upload", request.upload_id))
    return pb.CancelUploadResponse()


def _said(first: pb.UploadRequest) -> uploads.Upload:
    subtitles = [(file.name, file.content) for file in first.subtitles]
    return uploads.Upload(
        first.name, first.size, first.hold, first.title, first.collection, subtitles
    )


def _state(caller: Caller, arrival: Arrival) -> pb.UploadState:
    return pb.UploadState(
        upload_id=ids.format_id(arrival.id),
        received=arrival.received,
        part_bytes=part_bytes(arrival.size),
        job=get_job(caller, pb.GetJobRequest(job_id=arrival.job_id)) if arrival.job_id else None,
    )


def remine(caller: Caller, request: pb.RemineRequest) -> pb.RemineResponse:
    engine, named = caller.library.engine, list(map(caller.scope.video, request.videos))
    requests = jobs.remining_jobs(
        engine,
        caller.actor,
        named,
        request.stage,
        request.model,
        forget_teaching=request.forget_teaching,
    )
    return pb.RemineResponse(job_ids=jobs.queue_jobs(engine, requests))


def get_job(caller: Caller, request: pb.GetJobRequest) -> pb.Job:
    return job_message(jobs.get_job(caller.library.engine, request.job_id, manager_of(caller)))


def list_jobs(caller: Caller, request: pb.ListJobsRequest) -> pb.ListJobsResponse:
    engine = caller.library.engine
    wanted = jobs.JobFilter(
        request.state,
        request.stage,
        ids.parse_id("video", request.video_id) if request.video_id else None,
        request.containing,
        moment_of(request, "since"),
    )
    load = partial(jobs.list_jobs, engine, wanted, manager=manager_of(caller))
    found, token = by_falling_id(request, load, lambda job: job.id)
    counts = {
        state.value: count for state, count in jobs.job_counts(engine, manager_of(caller)).items()
    }
    return pb.ListJobsResponse(jobs=map(job_message, found), next_page_token=token, counts=counts)


def cancel_job(caller: Caller, request: pb.CancelJobRequest) -> pb.CancelJobResponse:
    library = caller.library
    which: int | str = "all" if request.all else "failed" if request.failed else request.job_id
    count = jobs.cancel_jobs(library.engine, library.settings, caller.actor, which)
    return pb.CancelJobResponse(cancelled=count)


def retry_job(caller: Caller, request: pb.RetryJobRequest) -> pb.RetryJobResponse:
    job_id = None if request.all else request.job_id
    return pb.RetryJobResponse(queued=jobs.retry_jobs(caller.library.engine, caller.actor, job_id))


def list_absent_videos(
    caller: Caller, _request: pb.ListAbsentVideosRequest
) -> pb.ListAbsentVideosResponse:
    absent = videos.absent_videos(caller.library.engine)
    return pb.ListAbsentVideosResponse(
        videos=[{"video_id": ids.format_id(video.id), "name": video.name} for video in absent]
    )


def forget_absent_video(
    caller: Caller, request: pb.ForgetAbsentVideoRequest
) -> pb.ForgetAbsentVideoResponse:
    video_id = ids.parse_id("absent video", request.video_id)
    videos.delete_video(
        caller.library.files, caller.library.settings, caller.actor, video_id, absent=True
    )
    return pb.ForgetAbsentVideoResponse()


def job_message(job: Job) -> pb.Job:
    return pb.Job(
        job_id=job.id,
        stage=job.stage,
        name=job.name,
        video_id=ids.format_id(job.video_id) if job.video_id else "",
        state=job.state.value,
        progress=job.progress,
        seconds_left=job.seconds_left,
        detail=job.detail,
        failures=job.failures,
        queued=job.queued,
    )


def manager_of(caller: Caller) -> str | None:
    return None if caller.principal.is_admin else caller.principal.name
