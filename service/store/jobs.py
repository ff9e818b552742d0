"""The jobs' rows: Procrastinate's, which hold their state, joined with Shotbase's reports."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Integer,
    case,
    delete,
    func,
    select,
    true,
    update,
)

from catalog.database import Lock
from catalog.errors import NotFound
from catalog.schema.jobs import job_reports, queued_jobs

ATTENDED_QUEUE = "attended"  # its jobs never wait, so no worker takes one


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    stage: str
    state: JobState
    name: str
    video_id: int | None
    progress: float
    detail: str  # its outcome, or why it last failed
    did_work: bool  # False if it found nothing to do
    failures: int  # tries that failed for a cause other than bad input
    queued: datetime
    seconds_left: float | None = None  # an estimate, once it has run for a while

    @property
    def has_ended(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)


_status, _id = queued_jobs.c.status, queued_jobs.c.id
_IN_STATE = {
    JobState.QUEUED: _status == "todo",
    JobState.RUNNING: _status == "doing",
    JobState.DONE: _status == "succeeded",
    JobState.FAILED: (_status == "failed") & ~queued_jobs.c.abort_requested,
    # Or dismissed, or interrupted while it was being cancelled, which Procrastinate calls failed.
    JobState.CANCELLED: _status.in_(["cancelled", "aborted"])
    | (_status == "failed") & queued_jobs.c.abort_requested,
}
_STATE = case(*((condition, state.value) for state, condition in _IN_STATE.items()))
_REPORTED = queued_jobs.join(job_reports, job_reports.c.job_id == _id)
_REPORT = job_reports.c["name", "video_id", "progress", "detail", "did_work", "failures", "queued"]
_LEFT = case((_IN_STATE[JobState.RUNNING] & (_REPORT.progress > 0), job_reports.c.seconds_left))

Condition = ColumnElement[bool]
UNFINISHED: Condition = _status.in_(["todo", "doing"])
CANCELLING: Condition = _IN_STATE[JobState.RUNNING] & queued_jobs.c.abort_requested
GIVEN_UP: Condition = _IN_STATE[JobState.FAILED] & (job_reports.c.failures > 0)


def in_state(state: JobState) -> Condition:
    return _IN_STATE[state]


def in_queue(queue: str) -> Condition:
    return queued_jobs.c.queue_name == queue


def among(ids: Collection[int]) -> Condition:
    return _id.in_(ids)


def of_requests(fingerprints: Collection[str]) -> Condition:
    return job_reports.c.fingerprint.in_(fingerprints)


def of_stage(stage: str) -> Condition:
    return queued_jobs.c.task_name == stage


def of_upload(video_id: int | None = None) -> Condition:
    is_upload = of_stage("upload")
    return is_upload if video_id is None else is_upload & (job_reports.c.video_id == video_id)


def of_manager(name: str | None) -> Condition:
    """The jobs that a manager may follow. With None, for an administrator, all."""
    return true() if name is None else job_reports.c.manager == name


def of_video(video_id: int) -> Condition:
    return job_reports.c.video_id == video_id


def named_with(part: str) -> Condition:
    return job_reports.c.name.icontains(part, autoescape=True)


def queued_since(moment: datetime) -> Condition:
    return job_reports.c.queued >= moment


def newer_than(job_id: int) -> Condition:
    return _id > job_id


def older_than(job_id: int) -> Condition:
    return _id < job_id


def load_jobs(connection: Connection, *wanted: Condition, limit: int | None = None) -> list[Job]:
    """The newest first."""
    query = select(_id, queued_jobs.c.task_name, _STATE, *_REPORT, _LEFT).select_from(_REPORTED)
    rows = connection.execute(query.where(*wanted).order_by(_id.desc()).limit(limit))
    return [Job(job_id, stage, JobState(state), *report) for job_id, stage, state, *report in rows]


def find_job(connection: Connection, job_id: int, *wanted: Condition) -> Job:
    for job in load_jobs(connection, among([job_id]), *wanted):
        return job
    raise NotFound(f"no job {job_id}")


def job_ids(connection: Connection, *wanted: Condition) -> list[int]:
    """The oldest first."""
    query = select(_id).select_from(_REPORTED).where(*wanted).order_by(_id)
    return list(connection.scalars(query))


def count_jobs(connection: Connection, *wanted: Condition) -> dict[JobState, int]:
    counts = select(*(func.count().filter(condition) for condition in _IN_STATE.values()))
    if wanted:
        counts = counts.select_from(_REPORTED).where(*wanted)
    return dict(zip(_IN_STATE, connection.execute(counts).one(), strict=True))


def waiting_jobs(connection: Connection, *wanted: Condition) -> dict[str, int]:
    """By fingerprint. None of them starts before the commit, so each will see what it wrote."""
    query = select(job_reports.c.fingerprint, _id).select_from(_REPORTED)
    query = query.where(_IN_STATE[JobState.QUEUED], *wanted)
    rows = connection.execute(query.with_for_update(read=True, of=queued_jobs))
    return dict(rows.all())


def report(connection: Connection, job_id: int, **changes: Any) -> None:
    if "detail" in changes:  # it may quote a path that is not UTF-8
        changes["detail"] = changes["detail"].encode(errors="replace").decode().replace("\0", "?")
    connection.execute(update(job_reports).filter_by(job_id=job_id).values(changes))


def report_now(engine: Engine, job_id: int, **changes: Any) -> None:
    with engine.begin() as connection:
        report(connection, job_id, **changes)


def set_status(connection: Connection, status: str, *wanted: Condition) -> list[int]:
    """Of attended jobs, which no worker moves along. Returns their ids."""
    attended = update(queued_jobs).where(in_queue(ATTENDED_QUEUE), *wanted)
    return list(connection.scalars(attended.values(status=status).returning(_id)))


def fail_unattended_jobs(connection: Connection) -> None:
    """Attended jobs whose server has died. Their transactions were lost with it."""
    is_free = func.pg_try_advisory_xact_lock_shared(int(Lock.ATTENDED_JOBS), _id.cast(Integer))
    is_running = _IN_STATE[JobState.RUNNING]
    is_left = case((is_running & in_queue(ATTENDED_QUEUE), is_free))  # tries no other job's lock
    for job_id in set_status(connection, "failed", is_running, is_left):
        report(connection, job_id, progress=0, detail="it was interrupted, and nothing was changed")


def cancel_jobs(connection: Connection, *wanted: Condition) -> int:
    """A running job stops within a second. Returns how many had not yet ended."""
    cancel = select(func.procrastinate_cancel_job_v1(_id, True, False)).select_from(_REPORTED)
    return sum(map(bool, connection.scalars(cancel.where(UNFINISHED, *wanted))))


def dismiss_jobs(connection: Connection, *wanted: Condition) -> int:
    """Failed jobs become cancelled, and keep their cause. Returns how many there were."""
    failed = update(queued_jobs).where(job_reports.c.job_id == _id, _IN_STATE[JobState.FAILED])
    return connection.execute(failed.where(*wanted).values(abort_requested=True)).rowcount


def retry_jobs(connection: Connection, *wanted: Condition) -> int:
    """Give failed and cancelled jobs all their tries again. Returns how many there were."""
    stopped = _IN_STATE[JobState.FAILED] | _IN_STATE[JobState.CANCELLED]
    stopped &= ~in_queue(ATTENDED_QUEUE)
    afresh = {"status": "todo", "attempts": 0, "abort_requested": False, "scheduled_at": None}
    requeue = update(queued_jobs).where(job_reports.c.job_id == _id, stopped, *wanted)
    ids = connection.scalars(requeue.values(afresh).returning(_id)).all()
    reset = update(job_reports).where(job_reports.c.job_id.in_(ids))
    connection.execute(reset.values(progress=0, failures=0, detail=""))
    return len(ids)


def forget_old_jobs(connection: Connection, age: timedelta) -> None:
    """Failures stay until they are retried or dismissed, so that none goes unseen."""
    is_old = job_reports.c.queued < func.now() - age
    is_over = _IN_STATE[JobState.DONE] | _IN_STATE[JobState.CANCELLED]
    delete_jobs(connection, is_old, is_over)


def delete_jobs(connection: Connection, *wanted: Condition) -> None:
    gone = delete(queued_jobs).where(job_reports.c.job_id == _id, *wanted).returning(_id)
    connection.execute(delete(job_reports).where(job_reports.c.job_id.in_(select(gone.cte()))))


def disown_jobs(connection: Connection, manager: str) -> None:
    """So that whoever gets the name next does not follow them."""
    connection.execute(update(job_reports).filter_by(manager=manager).values(manager=None))
