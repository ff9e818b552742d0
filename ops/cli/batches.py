"""Showing jobs as they run, and commands that work through jobs of their own."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from catalog.database import OUTAGES
from catalog.vocabulary import Progress, ignore_progress
from ops.cli.output import counted, progress_bar, say
from ops.owner_socket import running_server
from service.library import Library
from service.store.job_requests import JobRequest, fingerprint
from service.store.jobs import Job, JobState, cancel_jobs, in_queue
from service.use_cases.administering.jobs import Follower, News, queue_jobs
from service.use_cases.sandbox import BACKGROUND_NICENESS, Sandbox
from service.worker.worker import Worker

_OUTAGE_SECONDS = 15  # how long a command waits for the database to come back
_OF_A_FILE = ("ingest", "upload", "watch")


def queue_batch(library: Library, requests: Sequence[JobRequest]) -> tuple[str, list[int]]:
    """The queue is named after the requests, so the same command resumes where it was killed."""
    queue = f"batch-{fingerprint(requests)}"
    return queue, queue_jobs(library.engine, requests, queue)


def run_batch(library: Library, requests: Sequence[JobRequest]) -> list[Job]:
    """Work through them and the stages that follow, helped by any other workers.

    Returns the requests' own jobs, and later ones that did not succeed. Ctrl+C cancels the rest.
    """
    if not requests:
        return []
    queue, ids = queue_batch(library, requests)
    follower, ended = Follower(library.engine, queue, ids), dict.fromkeys(ids)
    sandbox = Sandbox(BACKGROUND_NICENESS if running_server(library.settings) else 0)
    with Worker(library, queue, sandbox), _cancelling(library, queue), closing(_Bar()) as bar:
        for news in _looks(follower, pause=0.15, patience=_OUTAGE_SECONDS):
            bar.show(news)
            for job in news.ended:
                if job.id in ended or job.state is not JobState.DONE:
                    ended[job.id] = job
                if job.id in ended or _is_notable(job):
                    _say_outcome(job)
            if not news.left:
                break
    return [job for job in ended.values() if job]


def show_all_jobs(library: Library) -> None:
    """Until the process is interrupted."""
    was_busy = False
    with closing(_Bar()) as bar:
        for news in _looks(Follower(library.engine), pause=0.5, patience=float("inf")):
            bar.show(news)
            for job in filter(_is_notable, news.ended):
                _say_outcome(job)
                was_busy = True
            if was_busy and not news.left:
                say("Mining is up to date.")
                was_busy = False


def _looks(follower: Follower, *, pause: float, patience: float) -> Iterator[News]:
    last_look = time.monotonic()
    while True:
        try:
            news = follower.look()
        except (*OUTAGES, OSError):
            if time.monotonic() - last_look > patience:
                raise
            time.sleep(1)
        else:
            last_look = time.monotonic()
            yield news
            time.sleep(pause)


@contextmanager
def _cancelling(library: Library, queue: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        with suppress(*OUTAGES), library.engine.begin() as connection:
            cancel_jobs(connection, in_queue(queue))
        raise


def _is_notable(job: Job) -> bool:
    return job.did_work or job.state is not JobState.DONE


def _subject(job: Job) -> str:
    return job.name if job.stage in _OF_A_FILE else f"{job.name} ({job.stage})"


def _say_outcome(job: Job) -> None:
    subject = _subject(job)
    if job.state is JobState.DONE:
        say(f"{subject}: {job.detail}")
    else:
        cause = job.detail if job.state is JobState.FAILED else "cancelled"
        say(f"error: {subject}: {cause.removeprefix(f'{job.name}: ')}")


class _Bar:
    """The progress of the oldest running job."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._job_id: int | None = None
        self._progress: Progress = ignore_progress

    def show(self, news: News) -> None:
        job = news.running[-1] if news.running else None
        if (job.id if job else None) != self._job_id:
            self.close()
            if job:
                label = f"Mining {_subject(job)}, {counted(news.left, 'job')} to go"
                self._progress = self._stack.enter_context(progress_bar(label))
                self._job_id = job.id
        if job:
            self._progress(job.progress)

    def close(self) -> None:
        self._stack.close()
        self._job_id = None
