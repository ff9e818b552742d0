"""One try at a job: its progress, its outcome, and whether a failure earns another try."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from procrastinate import BaseRetryStrategy, JobContext, RetryDecision, jobs
from procrastinate.exceptions import JobAborted
from sqlalchemy.exc import DBAPIError

from catalog.database import OUTAGES, is_interruption, outage
from catalog.disk import full_disk
from catalog.errors import InvalidInput, NotFound, Refused, ShotbaseError
from catalog.storage.s3 import StoreAway
from service.library import Library
from service.store.job_requests import report_outcome
from service.store.jobs import report_now
from service.use_cases.administering.jobs import get_job
from service.use_cases.sandbox import Crashed, Sandbox, Unforeseen, Work
from service.worker.stages import STAGES
from service.worker.time_left import TimeLeft

TRIES = 3
MOST_INTERRUPTIONS = 10

_BAD_INPUT = (InvalidInput, NotFound, Refused)
_FORESEEN = (ShotbaseError, OSError, MemoryError, DBAPIError, *OUTAGES)
_REPORT_SECONDS = 0.5
_PAUSE_SECONDS = 1
_LONGEST_WAIT_SECONDS = 60

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class _Failed(Exception):
    """For good. The job's report has the cause."""


class Retry(BaseRetryStrategy):
    def get_retry_decision(
        self, *, exception: BaseException, job: jobs.Job
    ) -> RetryDecision | None:
        if isinstance(exception, _Failed):
            return None
        wait = 0 if isinstance(exception, JobAborted) else _PAUSE_SECONDS
        if _is_outage(exception):
            wait = min(2**job.attempts, _LONGEST_WAIT_SECONDS)
        return RetryDecision(retry_in={"seconds": wait})


class Attempt(Work):
    def __init__(self, library: Library, sandbox: Sandbox, context: JobContext) -> None:
        self._library = library
        self._sandbox = sandbox
        self._context = context
        self._job_id = context.job.id or 0
        self._reported = (time.monotonic(), 0.0)
        self._time_left = TimeLeft()

    def progress(self, fraction: float) -> None:
        if self._context.should_abort():
            raise JobAborted
        when, reported = self._reported
        if fraction > reported and time.monotonic() - when > _REPORT_SECONDS:
            self._reported = (time.monotonic(), fraction)
            left = self._time_left.after(time.monotonic() - when, reported, fraction)
            report_now(self._library.engine, self._job_id, progress=fraction, seconds_left=left)

    def run(self, function: Callable[..., _T], *arguments: Any) -> _T:
        try:
            return self._sandbox.run(function, arguments, self.progress)
        except Crashed:
            # A service manager stops the child together with the worker. That is no failure.
            time.sleep(_REPORT_SECONDS)
            self.progress(0)
            raise

    def make(self) -> None:
        """Raises what `Retry` goes by."""
        try:
            self._run_stage()
        except JobAborted:
            raise
        except Exception as error:
            if self._is_last_try(error):
                raise _Failed from error
            raise

    def _run_stage(self) -> None:
        job = self._context.job
        outcome = STAGES[job.task_name](self._library, self, **job.task_kwargs)
        _log.info("job %d, %s: %s", self._job_id, job.task_name, outcome.detail)
        summary: dict[str, object] = {"detail": outcome.detail, "did_work": outcome.did_work}
        if outcome.video_id:
            summary["video_id"] = outcome.video_id
        report_outcome(self._library.engine, self._job_id, job.queue, outcome.next_jobs, **summary)

    def _is_last_try(self, error: Exception) -> bool:
        """Records the failure. Bad input and faults get one try, and an outage the most."""
        is_bad_input = isinstance(error, _BAD_INPUT)
        is_fault = isinstance(error, Unforeseen) or not isinstance(error, _FORESEEN)
        counts = not is_bad_input and not _is_outage(error)
        cause = full_disk(error, self._library.settings) or _cause(error)
        if is_fault:
            _log.error("job %d: %s", self._job_id, cause, exc_info=error)
        else:
            _log.info("job %d: %s", self._job_id, cause)
        failures = get_job(self._library.engine, self._job_id).failures + counts
        tries = self._context.job.attempts + 1
        is_spent = failures >= TRIES if counts else tries >= MOST_INTERRUPTIONS
        if is_spent and not is_bad_input:
            failures = max(failures, 1)  # or a watcher would take it for bad input, and leave it
        report_now(self._library.engine, self._job_id, progress=0, detail=cause, failures=failures)
        return is_bad_input or is_fault or is_spent


def _is_outage(error: BaseException) -> bool:
    return is_interruption(error) or isinstance(error, StoreAway)


def _cause(error: Exception) -> str:
    if isinstance(error, OUTAGES):
        return str(outage(error))
    first_line = str(error).partition("\n")[0]
    is_worded = isinstance(error, ShotbaseError | OSError)
    return first_line if is_worded else f"{type(error).__name__}: {first_line}"
