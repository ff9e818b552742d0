"""Procrastinate on Shotbase's own connections, and telling which workers have died."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from procrastinate.contrib.sqlalchemy import SQLAlchemyPsycopg2Connector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from sqlalchemy import Connection, Engine, func, select

from catalog.database import Lock
from service.store.jobs import ATTENDED_QUEUE, fail_unattended_jobs, forget_old_jobs

SILENT_SECONDS = 60  # after which a worker's machine is taken to have vanished

_RESUMING = 0  # in place of a worker's id: the lock of whoever resumes abandoned jobs


class WorkerSession(JobManager):
    """A worker's one connection to the queue, which holds a lock for as long as the worker lives.

    So the job of a killed worker resumes at once, with no wait for a heartbeat to lapse. And a
    worker whose session is lost cannot finish a job that another may have taken over.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(_OneConnection(connection))
        self._connection = connection
        self._worker_id: int | None = None

    async def register_worker(self) -> int:
        self._worker_id = await super().register_worker()
        self._call(func.pg_advisory_lock, self._worker_id)
        return self._worker_id

    async def abandoned_jobs(self) -> AsyncIterator[Job]:
        """Of workers that are dead, or silent on a machine that vanished. No two get the same."""
        if not self._call(func.pg_try_advisory_lock, _RESUMING):
            return
        fail_unattended_jobs(self._connection)
        busy = {job.worker_id for job in await self.list_jobs_async(status="doing")}
        for worker_id in filter(None, busy - {self._worker_id}):
            if self._call(func.pg_try_advisory_xact_lock, worker_id):
                await self.unregister_worker(worker_id)
        for job in await self.get_stalled_jobs(seconds_since_heartbeat=SILENT_SECONDS):
            if job.queue != ATTENDED_QUEUE:
                yield job
        self._call(func.pg_advisory_unlock, _RESUMING)  # after a failure, it goes with the session

    def forget_old_jobs(self, age: timedelta) -> None:
        forget_old_jobs(self._connection, age)

    def _call(self, lock_function: Any, worker_id: int) -> bool:
        return bool(self._connection.scalar(select(lock_function(int(Lock.WORKERS), worker_id))))


@contextmanager
def worker_session(engine: Engine) -> Iterator[WorkerSession]:
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.detach()  # so that closing it ends the session, and its locks
        yield WorkerSession(connection)


def defer(
    connection: Connection, queue: str, tasks: Iterable[tuple[str, int, dict[str, Any]]]
) -> list[int]:
    """Each task is a name, a priority and arguments. Returns the jobs' ids."""
    shared: dict[str, Any] = {"queue": queue, "lock": None, "queueing_lock": None}
    jobs = [
        Job(task_name=name, priority=int(priority), task_kwargs=arguments, **shared)
        for name, priority, arguments in tasks
    ]
    try:
        deferred = JobManager(SQLAlchemyPsycopg2Connector()).batch_defer_jobs(jobs, connection)
    except ConnectorException as error:
        raise error.__cause__ or error from None  # so that an outage is known as one
    return [job.id or 0 for job in deferred]


class _OneConnection(SQLAlchemyPsycopg2Connector):
    """Procrastinate's connectors for workers all have pools, which reconnect unnoticed.

    Its queries are short, and block the worker's event loop, which has nothing else to do.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._failure: BaseException | None = None

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[Any]:
        """One failure ends the session: else a job whose end went unrecorded would stay taken."""
        if self._failure is None:
            try:
                return self.execute_query_all_with_connection(self._connection, query, **arguments)
            except ConnectorException as error:
                self._failure = error.__cause__ or error
        raise self._failure

    async def execute_query_one_async(self, query: str, **arguments: Any) -> Any:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        await self.execute_query_all_async(query, **arguments)
