"""shotbase.v1.Changes"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from sqlalchemy import Connection

from catalog.ids import format_id
from service.api.caller import Caller
from service.api.handlers.jobs import job_message, manager_of
from service.api.handlers.messages import video_message
from service.store.readiness import Readiness, readiness_of
from service.use_cases.administering.jobs import jobs_for
from service.use_cases.viewing.changes import Batch, Sight
from service.use_cases.viewing.digests import digest, video_digests
from shotbase.v1 import changes_pb2 as pb
from shotbase.v1.jobs_pb2 import Job
from shotbase.v1.types_pb2 import Video

_STEPS_OF_PROGRESS = 10
_MARKS = {readiness: digest(readiness.value) for readiness in Readiness}

_T = TypeVar("_T")


def watch_videos(caller: Caller, request: pb.WatchRequest) -> Iterator[pb.VideoChanges]:
    def look(connection: Connection) -> Sight[Video]:
        scope = caller.anew().scope
        digests = video_digests(scope)
        readiness = readiness_of(connection, caller.library.settings, digests)
        return Sight(
            {video: digests[video] ^ _MARKS[state] for video, state in readiness.items()},
            lambda video: video_message(scope, scope.contents.videos[video], readiness[video]),
        )

    for videos, removed, token, is_caught_up in _batches(caller, request, "videos", look):
        yield pb.VideoChanges(
            videos=videos,
            removed_video_ids=map(format_id, removed),
            resume_token=token,
            caught_up=is_caught_up,
        )


def watch_jobs(caller: Caller, request: pb.WatchRequest) -> Iterator[pb.JobChanges]:
    def look(connection: Connection) -> Sight[Job]:
        now = caller.anew()
        now.require_manager()
        jobs = {job.id: job for job in jobs_for(connection, manager_of(now))}
        digests = {
            job.id: digest(job.state.value, job.detail, int(_STEPS_OF_PROGRESS * job.progress))
            for job in jobs.values()
        }
        return Sight(digests, lambda job: job_message(jobs[job]))

    for jobs, removed, token, is_caught_up in _batches(caller, request, "jobs", look):
        yield pb.JobChanges(
            jobs=jobs, removed_job_ids=removed, resume_token=token, caught_up=is_caught_up
        )


def _batches(
    caller: Caller, request: pb.WatchRequest, subject: str, look: Callable[[Connection], Sight[_T]]
) -> Iterator[Batch[_T]]:
    return caller.library.streams.batches(
        caller.actor, caller.principal, subject, look, request.resume_token, follow=request.follow
    )
