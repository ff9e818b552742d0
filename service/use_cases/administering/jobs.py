"""Asking for jobs, following them to their end, and cancelling or retrying them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from catalog.errors import InvalidInput, Refused, one_of
from catalog.settings import Settings
from catalog.videos import Video, one_line
from service.store import jobs
from service.store.job_requests import API_QUEUE, JobRequest, Priority, submit, video_job
from service.store.jobs import Job, JobState
from service.store.videos import load_videos, served_model
from service.use_cases.actor import Actor
from service.use_cases.mining.remining import check_nothing_is_taught
from service.use_cases.mining.uploads import discard_unwanted_uploads
from service.use_cases.models import parse_model

_STAGES = ("pictures", "structure", "filing", "words", "passages", "masks")
_NEXT_IN_LINE = 100


def remining_jobs(
    engine: Engine,
    actor: Actor,
    named: Sequence[Video],
    stage: str,
    model: str,
    *,
    forget_teaching: bool,
) -> list[JobRequest]:
    """None named means every video, and no stage means `pictures`."""
    stage = one_of("stage", _STAGES, stage or "pictures")
    if model and (named or stage != "pictures"):
        raise InvalidInput("a model serves the whole library, so name no video or stage with it")
    model = model and parse_model(model)
    with engine.begin() as connection:
        videos = named or load_videos(connection).values()
        actor.record(connection, "library.remine", stage=stage, model=model, videos=len(videos))
        if not model:
            again = {"again": True} if stage in ("words", "masks") else {}
            return [video_job(stage, video, Priority.REMINING, **again) for video in videos]
        if model == served_model(connection):
            raise Refused(f"the library is already served with {model}")
        if not forget_teaching:
            check_nothing_is_taught(connection)
    arguments = {"model": model, "forget_teaching": forget_teaching}
    return [
        *(video_job("prepare", video, Priority.REMINING, model=model) for video in videos),
        JobRequest("model", "the library", Priority.MODEL_CHANGE, arguments),
    ]


class News(NamedTuple):
    ended: list[Job]  # since the last look, the oldest first
    running: list[Job]
    left: int  # how many have yet to end


class Follower:
    """Follows the given jobs, the unfinished ones of a queue or all workers, and any that join it.

    A look reads only those that run or are next in line, however long the queue is.
    """

    def __init__(self, engine: Engine, queue: str | None = None, ids: Iterable[int] = ()) -> None:
        self._engine = engine
        self._queue = jobs.in_queue(queue) if queue else ~jobs.in_queue(jobs.ATTENDED_QUEUE)
        self._pending = dict.fromkeys(ids)
        self._newest = max(self._pending, default=None)
        self._running: list[Job] = []

    def look(self) -> News:
        with self._engine.connect() as connection:
            likely = [*islice(self._pending, _NEXT_IN_LINE), *(job.id for job in self._running)]
            ended = [
                job
                for job in reversed(jobs.load_jobs(connection, jobs.among(likely)))
                if job.has_ended and job.id in self._pending
            ]
            running = jobs.load_jobs(connection, self._queue, jobs.in_state(JobState.RUNNING))
            joined = []
            if self._newest is not None:
                joined = jobs.job_ids(connection, self._queue, jobs.newer_than(self._newest))
            if self._newest is None or len(ended) == len(self._pending):
                joined += jobs.job_ids(connection, self._queue, jobs.UNFINISHED)
            newest = jobs.load_jobs(connection, limit=1) if self._newest is None else []
        for job in ended:
            del self._pending[job.id]
        self._pending.update(dict.fromkeys(joined))
        self._newest = max([self._newest or 0, *joined, *(job.id for job in newest)])
        self._running = running
        return News(ended, running, len(self._pending))


def queue_jobs(engine: Engine, requests: Iterable[JobRequest], queue: str = API_QUEUE) -> list[int]:
    with engine.begin() as connection:
        return submit(connection, queue, requests)


def get_job(engine: Engine, job_id: int, manager: str | None = None) -> Job:
    """Here and below, a `manager` has only their own uploads."""
    with engine.connect() as connection:
        return _as_told(jobs.find_job(connection, job_id, jobs.of_manager(manager)), manager)


class JobFilter(NamedTuple):
    """Jobs that match every field given."""

    state: str = ""
    stage: str = ""
    video_id: int | None = None
    containing: str = ""
    since: datetime | None = None

    def conditions(self) -> Iterator[jobs.Condition]:
        if self.state:
            yield jobs.in_state(one_of("state", JobState, self.state))
        if self.stage:
            yield jobs.of_stage(one_line("stage", self.stage).lower())
        if self.video_id is not None:
            yield jobs.of_video(self.video_id)
        if self.containing:
            yield jobs.named_with(one_line("containing", self.containing))
        if self.since:
            yield jobs.queued_since(self.since)


def list_jobs(
    engine: Engine, wanted: JobFilter, limit: int, before: int | None, manager: str | None = None
) -> list[Job]:
    page = [] if before is None else [jobs.older_than(before)]
    with engine.connect() as connection:
        return jobs_for(connection, manager, *page, *wanted.conditions(), limit=limit)


def jobs_for(
    connection: Connection, manager: str | None, *wanted: jobs.Condition, limit: int | None = None
) -> list[Job]:
    found = jobs.load_jobs(connection, jobs.of_manager(manager), *wanted, limit=limit)
    return [_as_told(job, manager) for job in found]


def job_counts(engine: Engine, manager: str | None = None) -> dict[JobState, int]:
    with engine.connect() as connection:
        return jobs.count_jobs(connection, jobs.of_manager(manager))


def cancel_jobs(engine: Engine, settings: Settings, actor: Actor, which: int | str) -> int:
    """`which` is a job's id, "all" that have not ended, or the "failed" ones."""
    with engine.begin() as connection:
        own = _jobs_of(connection, actor)
        if isinstance(which, int):
            one = jobs.among([jobs.find_job(connection, which, own).id])
            count = jobs.cancel_jobs(connection, one) or jobs.dismiss_jobs(connection, one)
            if not count:
                raise _wrong_state(connection, which, "cancelled")
        else:
            count = (jobs.cancel_jobs if which == "all" else jobs.dismiss_jobs)(connection, own)
        actor.record(connection, "job.cancel", job=which, count=count)
    discard_unwanted_uploads(engine, settings)
    return count


def retry_jobs(engine: Engine, actor: Actor, job_id: int | None) -> int:
    """One, or else all that have failed."""
    with engine.begin() as connection:
        own = _jobs_of(connection, actor)
        wanted: jobs.Condition = own & jobs.in_state(JobState.FAILED)
        if job_id is not None:
            wanted = jobs.among([jobs.find_job(connection, job_id, own).id])
        count = jobs.retry_jobs(connection, wanted)
        if not count and job_id is not None:
            if jobs.job_ids(connection, wanted, jobs.in_queue(jobs.ATTENDED_QUEUE)):
                raise Refused(f"job {job_id} cannot be retried: ask for the change again")
            raise _wrong_state(connection, job_id, "retried")
        actor.record(connection, "job.retry", job=job_id or "all", count=count)
    return count


def _jobs_of(connection: Connection, actor: Actor) -> jobs.Condition:
    return jobs.of_manager(None if actor.authority(connection).is_admin else actor.author)


def _as_told(job: Job, manager: str | None) -> Job:
    """The cause of a fault may name the server's files."""
    if manager and job.failures and job.state is not JobState.DONE:
        return replace(job, detail="the server failed; an administrator can see why")
    return job


def _wrong_state(connection: Connection, job_id: int, action: str) -> Refused:
    state = jobs.find_job(connection, job_id).state
    return Refused(f"job {job_id} cannot be {action}, since its state is {state}")
