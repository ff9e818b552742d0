"""What a job is to do, and putting it in a queue."""

import hashlib
import json
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple
from urllib.parse import quote, unquote_to_bytes

from sqlalchemy import Connection, Engine, insert

from catalog.schema.jobs import job_reports
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, display_name, stored_location
from catalog.videos import Video
from service.store.jobs import dismiss_jobs, in_queue, of_requests, report, waiting_jobs

# Workers take from every queue. A command that waits for its jobs has a queue of its own.
API_QUEUE = "api"
WATCHED_QUEUE = "watched"


class Priority(IntEnum):
    """Higher goes first, and the older among equals."""

    CHANGED_FILE = 6  # until its job has run, a video of the library cannot be played
    ASKED_FILE = 5
    WATCHED_FILE = 4
    WORDS = 3
    MASKS = WORDS  # until its job has run, masked users see none of a video
    REMINING = 2
    MODEL_CHANGE = 1
    PROXY = 0


class JobRequest(NamedTuple):
    stage: str  # for a worker, a key of `stages.STAGES`
    name: str
    priority: Priority
    arguments: dict[str, Any]  # the stage's, as JSON
    video_id: int | None = None
    manager: str | None = None  # who may follow it, besides administrators


def file_job(stage: str, path: Location, priority: Priority, **arguments: Any) -> JobRequest:
    quoted = quoted_path(storage_of(path).canonical(path))
    return JobRequest(stage, display_name(path), priority, {"path": quoted, **arguments})


def quoted_path(path: Location) -> str:
    """A path need not be UTF-8, as JSON must."""
    return quote(bytes(path))


def unquoted_path(quoted: str) -> Location:
    return stored_location(unquote_to_bytes(quoted))


def video_job(stage: str, video: Video, priority: Priority, **arguments: Any) -> JobRequest:
    return JobRequest(stage, video.name, priority, {"video_id": video.id, **arguments}, video.id)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def submit(connection: Connection, queue: str, requests: Iterable[JobRequest]) -> list[int]:
    """The jobs' ids, in the caller's transaction.

    A job that already waits in the queue is not repeated. One that has failed, in any queue, gives
    way to the new one.
    """
    from service.store.job_session import defer

    wanted = {fingerprint(request.stage, request.arguments): request for request in requests}
    dismiss_jobs(connection, of_requests(wanted))
    ids = waiting_jobs(connection, in_queue(queue), of_requests(wanted))
    if new := {key: request for key, request in wanted.items() if key not in ids}:
        tasks = [(request.stage, request.priority, request.arguments) for request in new.values()]
        ids.update(zip(new, defer(connection, queue, tasks), strict=True))
        reports = [
            {
                "job_id": ids[key],
                "fingerprint": key,
                "name": request.name,
                "video_id": request.video_id,
                "manager": request.manager,
            }
            for key, request in new.items()
        ]
        connection.execute(insert(job_reports), reports)
    return [ids[key] for key in wanted]


def report_outcome(
    engine: Engine, job_id: int, queue: str, next_jobs: Iterable[JobRequest], **outcome: Any
) -> None:
    """Together with queuing the jobs that follow from it."""
    with engine.begin() as connection:
        report(connection, job_id, progress=1, **outcome)
        submit(connection, queue, next_jobs)
