"""Jobs that a request runs on its own thread, so that they wait for no worker."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, func, select

from catalog.database import OUTAGES, Lock
from catalog.errors import Conflict, ShotbaseError
from service.store import jobs
from service.store.job_requests import JobRequest, Priority, submit


@dataclass(frozen=True, slots=True)
class AttendedJob:
    id: int
    _session: Connection  # apart from the job's own transaction, which nobody else can see yet

    def report(self, progress: float, detail: str = "") -> None:
        """Raises if the job has been cancelled."""
        with self._session.begin():
            jobs.report(self._session, self.id, progress=float(progress), detail=detail)
        with self._session.begin():
            if jobs.job_ids(self._session, jobs.among([self.id]), jobs.CANCELLING):
                raise Conflict("the change was cancelled, and the library is as it was")

    def finish(self, connection: Connection, outcome: str) -> None:
        """In the transaction of its work, so that the two stand or fall together."""
        jobs.set_status(connection, "succeeded", jobs.among([self.id]))
        jobs.report(connection, self.id, progress=1, detail=outcome, did_work=True)


@contextmanager
def attended_job(
    engine: Engine, stage: str, name: str, *, is_kept: bool = True
) -> Iterator[AttendedJob]:
    """It runs from the start. An error cancels it, with the cause: whoever asked has been told."""
    with engine.connect() as session:
        session.detach()  # so that closing it ends the session, and its lock
        with session.begin():
            request = JobRequest(stage, name, Priority.ASKED_FILE, {})
            [job_id] = submit(session, jobs.ATTENDED_QUEUE, [request])
            jobs.set_status(session, "doing", jobs.among([job_id]))
            session.execute(select(func.pg_advisory_lock(int(Lock.ATTENDED_JOBS), job_id)))
        try:
            yield AttendedJob(job_id, session)
        except Exception as error:
            cause = str(error) if isinstance(error, ShotbaseError) else "the server failed"
            with suppress(*OUTAGES), session.begin():
                jobs.set_status(session, "aborted", jobs.among([job_id]))
                jobs.report(session, job_id, progress=0, detail=cause)
            raise
        finally:
            if not is_kept:
                with suppress(*OUTAGES), session.begin():
                    jobs.delete_jobs(session, jobs.among([job_id]))


def running_job(engine: Engine, *wanted: jobs.Condition) -> jobs.Job | None:
    """The latest. It needs no worker to tell that a job's server has died."""
    with engine.begin() as connection:
        jobs.fail_unattended_jobs(connection)
        running = jobs.load_jobs(connection, jobs.in_state(jobs.JobState.RUNNING), *wanted, limit=1)
    return running[0] if running else None
