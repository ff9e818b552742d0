import asyncio
import time
from datetime import timedelta

import pytest
from procrastinate.jobs import Status
from sqlalchemy import text

from benchmarks.workers.processes import wait_for_jobs
from catalog.database import OUTAGES
from service.store.job_session import worker_session
from service.store.jobs import forget_old_jobs
from service.use_cases.sandbox import Sandbox
from service.worker import attempts
from service.worker.attempts import MOST_INTERRUPTIONS
from service.worker.worker import Worker
from shotbase.v1.jobs_pb2 import CancelJobRequest, ListJobsRequest, RetryJobRequest
from tests.support.decoders import mine_as_named
from tests.support.jobs import InProcess, clip, eventually, jobs_of, listed, queue_files, work_off
from tests.support.servers import fails_with


class Stuck(InProcess):
    """Half way through every step, until the job is stopped or the test lets it go."""

    is_stuck = True

    def run(self, function, arguments, progress):
        while self.is_stuck:
            progress(0.5)
            time.sleep(0.05)
        return super().run(function, arguments, progress)


def half_way(library):
    return eventually(lambda: [job for job in jobs_of(library) if job.progress == 0.5])[0]


def outcomes(library):
    return [(job.name, job.state, job.failures, job.detail) for job in jobs_of(library, "ingest")]


def test_crashing_decoder_costs_only_its_own_job(library, tmp_path):
    class CrashesOnOne(Sandbox):
        def run(self, function, arguments, progress):
            if function.__name__ == "mine_with" and arguments[-1].stem == "crash":
                return super().run(mine_as_named, [None, None, arguments[-1]], progress)
            return function(*arguments, progress)

    (tmp_path / "bad.mp4").write_text("not a video")
    crash, good = clip(tmp_path / "crash.mp4", 1), clip(tmp_path / "good.mp4", 2)
    queue_files(library, crash, tmp_path / "bad.mp4", good)
    work_off(library, CrashesOnOne(niceness=0))
    assert outcomes(library) == [
        ("crash.mp4", "failed", 3, "the decoder crashed (Killed)"),
        ("bad.mp4", "failed", 0, "bad.mp4: not a video in any supported format"),
        ("good.mp4", "done", 0, "1 shot"),
    ]


class Faulty(InProcess):
    def run(self, function, arguments, progress):
        raise IndexError("frame 7")


def test_a_fault_that_would_recur_gets_one_try(library, tmp_path):
    (tmp_path / "a.mp4").touch()
    queue_files(library, tmp_path / "a.mp4")
    work_off(library, Faulty())
    assert outcomes(library) == [("a.mp4", "failed", 1, "IndexError: frame 7")]


def test_a_failure_gives_way_to_a_new_job_or_is_dismissed(library, server, tmp_path):
    def states():
        return [job.state for job in jobs_of(library)]

    jobs, paths = server.admin.jobs, [tmp_path / f"{name}.mp4" for name in "abc"]
    ids = queue_files(library, *paths)
    work_off(library)
    queue_files(library, paths[0])
    assert states() == ["cancelled", "failed", "failed", "queued"]
    assert jobs.CancelJob(CancelJobRequest(job_id=ids[2])).cancelled == 1
    assert states() == ["cancelled", "failed", "cancelled", "queued"]
    assert jobs.CancelJob(CancelJobRequest(failed=True)).cancelled == 1
    assert states() == ["cancelled", "cancelled", "cancelled", "queued"]


def test_jobs_show_progress_and_can_be_cancelled_and_retried(library, server, tmp_path):
    jobs, sandbox = server.admin.jobs, Stuck()
    ids = queue_files(library, clip(tmp_path / "a.mp4", 1), clip(tmp_path / "b.mp4", 2))
    with Worker(library, sandbox=sandbox):
        assert (half_way(library).id, half_way(library).state) == (ids[0], "running")
        with fails_with("FAILED_PRECONDITION", "its state is queued"):
            jobs.RetryJob(RetryJobRequest(job_id=ids[1]))
        assert jobs.CancelJob(CancelJobRequest(all=True)).cancelled == 2
        wait_for_jobs(library.engine)
        assert [job.state for job in jobs_of(library)] == ["cancelled"] * 2
        assert listed(server.admin) == []
        sandbox.is_stuck = False
        jobs.RetryJob(RetryJobRequest(job_id=ids[1]))
        wait_for_jobs(library.engine)
    assert listed(server.admin) == [("b.mp4", "ready")]
    with fails_with("FAILED_PRECONDITION", "its state is done"):
        jobs.CancelJob(CancelJobRequest(job_id=ids[1]))
    with fails_with("NOT_FOUND", "no job 99"):
        jobs.CancelJob(CancelJobRequest(job_id=99))


def test_an_upload_that_is_cancelled_while_it_runs_is_discarded(library, server, tmp_path):
    video = clip(tmp_path / "a.mp4", 1).read_bytes()
    server.http("root", "admin").post("/uploads?name=a.mp4", content=video).raise_for_status()
    [kept] = library.settings.data.glob("uploads/*/a.mp4")
    with Worker(library, sandbox=Stuck()):
        server.admin.jobs.CancelJob(CancelJobRequest(job_id=half_way(library).id))
        eventually(lambda: not kept.exists())
    assert [job.state for job in jobs_of(library)] == ["cancelled"]


def test_a_worker_that_lost_its_session_cannot_finish_a_job(library, tmp_path):
    async def lose_and_finish(session):
        job = await session.fetch_job(None, await session.register_worker())
        with library.engine.connect() as connection:
            holder = "locktype = 'advisory' AND objsubid = 2 AND datname = current_database()"
            locks = f"pg_locks JOIN pg_database ON oid = database WHERE {holder}"
            connection.execute(text(f"SELECT pg_terminate_backend(pid, 5000) FROM {locks}"))
        for _ in range(2):
            with pytest.raises(OUTAGES):
                await session.finish_job(job, Status.SUCCEEDED, delete_job=False)

    queue_files(library, tmp_path / "a.mp4")
    with worker_session(library.engine) as session:
        asyncio.run(lose_and_finish(session))
    assert jobs_of(library)[0].state == "running"


def test_stopped_worker_gives_its_job_back(library, tmp_path):
    queue_files(library, clip(tmp_path / "a.mp4", 1))
    with Worker(library, sandbox=Stuck()):
        half_way(library)
    assert outcomes(library) == [("a.mp4", "queued", 0, "")]


def test_job_resumes_when_the_database_has_dropped_every_connection(library, tmp_path):
    queue_files(library, clip(tmp_path / "a.mp4", 1))
    with Worker(library, sandbox=(sandbox := Stuck())):
        half_way(library)
        with library.engine.connect() as connection:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            connection.execute(
                text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
            )
        sandbox.is_stuck = False
        wait_for_jobs(library.engine)
    [job] = jobs_of(library, "ingest")
    assert (job.state, job.failures, bool(job.video_id)) == ("done", 0, True)


@pytest.mark.parametrize(("deaths", "state"), [(1, "done"), (MOST_INTERRUPTIONS, "failed")])
def test_job_of_a_dead_worker_resumes_but_not_for_ever(library, tmp_path, deaths, state):
    queue_files(library, clip(tmp_path / "a.mp4", 1))
    with library.engine.begin() as connection:  # what a killed worker leaves, heartbeat fresh
        worker = connection.scalar(text("SELECT procrastinate_register_worker_v1()"))
        connection.execute(text(f"SELECT procrastinate_fetch_job_v2(NULL, {worker})"))
        connection.execute(text(f"UPDATE procrastinate_jobs SET attempts = {deaths - 1}"))
    work_off(library)
    assert jobs_of(library)[0].state == state


def test_listing_pages_and_old_jobs_go_unless_they_failed(library, server, tmp_path):
    jobs = server.admin.jobs
    paths = [tmp_path / f"{n}.mp4" for n in range(3)]
    ids = queue_files(library, *paths)
    assert queue_files(library, paths[1]) == [ids[1]]
    jobs.CancelJob(CancelJobRequest(job_id=ids[0]))
    first = jobs.ListJobs(ListJobsRequest(page_size=2))
    rest = jobs.ListJobs(ListJobsRequest(page_size=2, page_token=first.next_page_token))
    assert [job.job_id for job in (*first.jobs, *rest.jobs)] == ids[::-1]
    assert (rest.next_page_token, first.counts["queued"], first.counts["cancelled"]) == ("", 2, 1)
    assert len(jobs.ListJobs(ListJobsRequest(state="Queued")).jobs) == 2

    work_off(library)
    with library.engine.begin() as connection:
        forget_old_jobs(connection, timedelta(0))
    assert [(job.id, job.state) for job in jobs_of(library)] == [(n, "failed") for n in ids[1:]]
    assert jobs.RetryJob(RetryJobRequest(all=True)).queued == 2


@pytest.mark.parametrize(
    ("statement", "failures", "cause"),
    [
        ("SET LOCAL statement_timeout = 1; SELECT pg_sleep(9)", 3, "statement timeout"),
        ("SELECT pg_terminate_backend(pg_backend_pid())", 1, "the database is unavailable"),
    ],
)
def test_a_statement_that_always_fails_is_not_tried_for_ever(
    library, tmp_path, monkeypatch, statement, failures, cause
):
    class Failing(InProcess):
        def run(self, function, arguments, progress):
            with library.engine.begin() as connection:
                connection.execute(text(statement))

    monkeypatch.setattr(attempts, "MOST_INTERRUPTIONS", 2)
    (tmp_path / "a.mp4").touch()
    queue_files(library, tmp_path / "a.mp4")
    work_off(library, Failing())

    [job] = jobs_of(library)
    assert (job.state, job.failures, cause in job.detail) == ("failed", failures, True)
