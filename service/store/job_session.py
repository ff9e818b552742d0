"""Procrastinate on Shotbase's own connections, and telling which workers have died."""

from collections.abc import Iterable
from typing import Any

from procrastinate.connector import BaseConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from psycopg2.extras import Json
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

SILENT_SECONDS = 60  # after which a worker's machine is taken to have vanished

_WORKER_LOCKS = 0x5B03  # the first key of each worker's advisory lock; its id is the second

_REGISTER = f"""
    SELECT worker_id, pg_advisory_lock({_WORKER_LOCKS}, worker_id::int)
    FROM procrastinate_register_worker_v1()
"""
_REMOVE_DEAD = f"""
    DELETE FROM procrastinate_workers
    WHERE id <> %(own)s AND (
        pg_try_advisory_xact_lock({_WORKER_LOCKS}, id::int)
        OR last_heartbeat < now() - interval '{SILENT_SECONDS} seconds'
    )
"""
_ADOPT = """
    UPDATE procrastinate_jobs SET worker_id = %(own)s
    WHERE status = 'doing' AND worker_id IS NULL
    RETURNING *
"""


class Session(JobManager):
    """A worker's one connection to the queue, which holds a lock for as long as the worker lives.

    So the job of a killed worker resumes at once, with no wait for a heartbeat to lapse. And a
    worker whose session is lost cannot finish a job that another may have taken over.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(_Connector(connection))
        self._worker_id = 0

    async def register_worker(self) -> int:
        registered = await self.connector.execute_query_one_async(_REGISTER)
        self._worker_id = int(registered["worker_id"])
        return self._worker_id

    async def adopt_abandoned_jobs(self) -> list[Job]:
        """Of workers that are dead, or silent on a machine that vanished. No two adopt the same."""
        if not self._worker_id:
            return []
        await self.connector.execute_query_async(_REMOVE_DEAD, own=self._worker_id)
        rows = await self.connector.execute_query_all_async(_ADOPT, own=self._worker_id)
        return list(map(Job.from_row, rows))


def defer(
    connection: Connection, queue: str, tasks: Iterable[tuple[str, int, dict[str, Any]]]
) -> list[int]:
    """Each task is a name, a priority and arguments. Returns the jobs' ids."""
    shared: dict[str, Any] = {"queue": queue, "lock": None, "queueing_lock": None}
    jobs = [
        Job(task_name=name, priority=int(priority), task_kwargs=arguments, **shared)
        for name, priority, arguments in tasks
    ]
    return [job.id or 0 for job in JobManager(_Connector(connection)).batch_defer_jobs(jobs)]


class _Connector(BaseConnector):
    """Its queries are short, and block the worker's event loop, which has nothing else to do."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._failure: DBAPIError | None = None

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_all(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        """One failure ends the session: else a job whose end went unrecorded would stay taken."""
        if self._failure:
            raise self._failure
        values = {name: _adapted(value) for name, value in arguments.items()}
        try:
            result = self._connection.exec_driver_sql(query, values)
        except DBAPIError as error:
            self._failure = error
            raise
        return [dict(row) for row in result.mappings()] if result.returns_rows else []

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return self.execute_query_all(query, **arguments)[0]

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)


def _adapted(value: Any) -> Any:
    """A job to defer is a tuple that holds its arguments as a dictionary."""
    if isinstance(value, dict):
        return Json(value)
    if isinstance(value, list):
        return list(map(_adapted, value))
    return tuple(map(_adapted, value)) if isinstance(value, tuple) else value
