"""A Procrastinate worker on a thread of its own, which outlasts any outage of the database."""

import asyncio
import logging
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any, Self

from procrastinate import App, JobContext
from procrastinate.jobs import Job, Status

from catalog.database import OUTAGES, outage
from service.library import Library
from service.store.job_session import SILENT_SECONDS, WorkerSession, worker_session
from service.store.jobs import JobState, report_now
from service.use_cases.administering.jobs import get_job
from service.use_cases.curating.rounding import check_rounding
from service.use_cases.mining.masks import MaskJobs
from service.use_cases.mining.passages import queue_renewals
from service.use_cases.mining.uploads import discard_abandoned_uploads, discard_unwanted_uploads
from service.use_cases.sandbox import Sandbox
from service.worker.attempts import MOST_INTERRUPTIONS, TRIES, Attempt, Retry
from service.worker.stages import STAGES

HISTORY = timedelta(days=30)

_POLL_SECONDS = 0.25
_TIDY_SECONDS = 3600
_OPTIONS: dict[str, Any] = {
    "listen_notify": False,
    "fetch_job_polling_interval": _POLL_SECONDS,
    "abort_job_polling_interval": _POLL_SECONDS,
    "shutdown_graceful_timeout": 0,
    "stalled_worker_timeout": SILENT_SECONDS,
    "install_signal_handlers": False,
}

_log = logging.getLogger(__name__)
logging.getLogger("procrastinate").setLevel(logging.CRITICAL)  # `Attempt` logs what matters


class Worker:
    """Runs one job at a time, from one queue or from all, for as long as its `with` block.

    A job that is under way when the block ends goes back to its queue.
    """

    def __init__(
        self, library: Library, queue: str | None = None, sandbox: Sandbox | None = None
    ) -> None:
        self._library = library
        self._options: dict[str, Any] = {**_OPTIONS, "queues": [queue] if queue else None}
        self._uploads: set[int] = set()  # jobs that it has begun, and not yet seen stop
        self._masks = None if queue else MaskJobs(library.engine, library.live)
        self._checks_rounding = not queue  # until nothing is left of it
        self._sandbox = sandbox or Sandbox()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_working, name="worker", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _keep_working(self) -> None:
        complaint = ""
        with closing(self._sandbox):
            while not self._stopping.is_set():
                try:
                    with worker_session(self._library.engine) as session:
                        asyncio.run(self._work(session))
                except (*OUTAGES, OSError) as error:
                    cause = str(outage(error) if isinstance(error, OUTAGES) else error)
                    if cause != complaint:
                        _log.warning("the worker waits: %s", complaint := cause)
                except Exception:  # noqa: BLE001 - nobody is there to start it again
                    _log.exception("the worker failed, and starts again")
                self._stopping.wait(1)

    async def _work(self, session: WorkerSession) -> None:
        # When the session fails, so does each of Procrastinate's tasks. One report is enough.
        asyncio.get_running_loop().set_exception_handler(lambda _loop, _context: None)
        working = asyncio.create_task(self._app(session).run_worker_async(**self._options))
        next_tidying = time.monotonic() + 60  # a short command leaves it to others
        try:
            while not working.done():
                if await asyncio.to_thread(self._stopping.wait, 2 * _POLL_SECONDS):
                    break
                await self._resume_abandoned_jobs(session)
                await asyncio.to_thread(self._discard_cancelled_uploads)
                if self._masks:
                    await asyncio.to_thread(self._masks.queue_due)
                if self._checks_rounding:
                    parts = self._library.engine, self._library.models
                    self._checks_rounding = await asyncio.to_thread(check_rounding, *parts, 1.0)
                if time.monotonic() > next_tidying:
                    next_tidying += _TIDY_SECONDS
                    await asyncio.to_thread(self._tidy)
                    session.forget_old_jobs(HISTORY)
                    if self._masks and self._library.settings.meaning:
                        await asyncio.to_thread(queue_renewals, self._library.engine)
        finally:
            working.cancel()
            with suppress(asyncio.CancelledError):
                await working

    def _tidy(self) -> None:
        discard_unwanted_uploads(self._library.engine, self._library.settings)
        discard_abandoned_uploads(self._library.settings)
        self._library.files.tidy_bucket()

    def _app(self, session: WorkerSession) -> App:
        def attempt(context: JobContext, /, **_arguments: object) -> None:
            self._note(context.job)
            Attempt(self._library, self._sandbox, context).make()

        app = App(connector=session.connector)
        app.job_manager = session
        for stage in STAGES:
            app.task(name=stage, pass_context=True, retry=Retry())(attempt)
        return app

    async def _resume_abandoned_jobs(self, session: WorkerSession) -> None:
        """But not for ever, in case a job is what kills its workers."""
        async for job in session.abandoned_jobs():
            self._note(job)
            if job.attempts + 1 < MOST_INTERRUPTIONS:
                await session.retry_job(job)
            else:
                cause = f"it was interrupted {MOST_INTERRUPTIONS} times"
                engine = self._library.engine
                report_now(engine, job.id or 0, progress=0, detail=cause, failures=TRIES)
                await session.finish_job(job, Status.FAILED, delete_job=False)

    def _note(self, job: Job) -> None:
        if job.task_name == "upload":
            self._uploads.add(job.id or 0)

    def _discard_cancelled_uploads(self) -> None:
        """Whoever cancelled one had to leave its file, which was still being read."""
        for job_id in self._uploads.copy():
            self._uploads.remove(job_id)
            state = get_job(self._library.engine, job_id).state
            if state is JobState.RUNNING:
                self._uploads.add(job_id)
            elif state is JobState.CANCELLED:
                discard_unwanted_uploads(self._library.engine, self._library.settings)
