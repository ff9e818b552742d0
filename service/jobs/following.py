"""Following jobs to their end, whichever workers run them."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Engine

from service.store import jobs
from service.store.jobs import Job, JobState

_NEXT_IN_LINE = 100


class News(NamedTuple):
    ended: list[Job]  # since the last look, the oldest first
    running: list[Job]
    left: int  # how many have yet to end


class Follower:
    """Follows the given jobs, the unfinished ones of a queue (or of all), and any that join it.

    A look reads only those that run or are next in line, however long the queue is.
    """

    def __init__(self, engine: Engine, queue: str | None = None, ids: Iterable[int] = ()) -> None:
        self._engine = engine
        self._queue = [jobs.in_queue(queue)] if queue else []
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
            running = jobs.load_jobs(connection, *self._queue, jobs.in_state(JobState.RUNNING))
            joined = []
            if self._newest is not None:
                joined = jobs.job_ids(connection, *self._queue, jobs.newer_than(self._newest))
            if self._newest is None or len(ended) == len(self._pending):
                joined += jobs.job_ids(connection, *self._queue, jobs.UNFINISHED)
            newest = jobs.load_jobs(connection, limit=1) if self._newest is None else []
        for job in ended:
            del self._pending[job.id]
        self._pending.update(dict.fromkeys(joined))
        self._newest = max([self._newest or 0, *joined, *(job.id for job in newest)])
        self._running = running
        return News(ended, running, len(self._pending))
