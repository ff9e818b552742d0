"""The same clips mined by one single-threaded worker, and by two."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sqlalchemy import URL

from benchmarks.workers.clips import write_clip
from benchmarks.workers.processes import WorkerProcess, wait_for_jobs
from catalog.errors import Refused
from ops.bench import Row
from ops.bench.scratch_library import scratch_folder, scratch_settings
from ops.postgres.embedded import DATABASE, SUPERUSER, EmbeddedPostgres
from ops.postgres.programs import find_programs
from ops.wiring import open_library
from service.library import Library
from service.store.job_requests import API_QUEUE, Priority, file_job, submit
from service.store.jobs import JobState, load_jobs

_SHOTS = 10
_SIZE = (320, 240)
_CONTESTED = 3


def scaling_rows(videos: int) -> Iterator[Row]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Refused("two workers need two cores")
    with scratch_folder() as folder:
        clips = [folder / f"{seed}.mp4" for seed in range(videos)]
        for seed, clip in enumerate(clips):
            write_clip(clip, seed, _SHOTS, _SIZE)
        alone = 0.0
        for count in (1, 2):
            row = _round(folder / f"round-{count}", clips, cores[:count])
            alone = alone or row["seconds"]
            yield row | {"speed_up": alone / row["seconds"]}


def _round(folder: Path, clips: Sequence[Path], cores: Sequence[int]) -> Row:
    """Workers have their own data folders, and know the database only by its URL."""
    with ExitStack() as stack:
        settings = scratch_settings(folder)
        server = EmbeddedPostgres(folder / "database", find_programs(settings))
        stack.callback(server.close)
        host = {"host": str(server.socket_folder()), "port": "5432"}
        url = URL.create("postgresql", SUPERUSER, database=DATABASE, query=host)
        settings = replace(settings, database_url=str(url))
        library = stack.enter_context(open_library(settings))
        for core in cores:
            stack.enter_context(WorkerProcess(replace(settings, data=folder / str(core)), core))

        extra = [folder / f"extra-{n}.mp4" for n in range(2 * len(cores) + _CONTESTED)]
        for seed, clip in enumerate(extra, len(clips)):
            write_clip(clip, seed, shots=2)
        _mine(library, extra[_CONTESTED:])  # so that each worker has loaded its model
        seconds = _mine(library, clips)
        # A copy right behind each clip, so that two workers get the same content at once.
        pairs = ((clip, shutil.copy(clip, clip.with_suffix(".m4v"))) for clip in extra[:_CONTESTED])
        _mine(library, [Path(path) for pair in pairs for path in pair])

        with library.engine.connect() as connection:
            jobs = load_jobs(connection)
    minings = Counter(job.video_id for job in jobs if job.stage == "ingest" and job.did_work)
    return {
        "workers": len(cores),
        "videos": len(clips),
        "seconds": seconds,
        "not_mined": len(clips) + len(extra) - len(minings),
        "mined_twice": minings.total() - len(minings),
        "failed_tries": sum(max(job.failures, job.state is not JobState.DONE) for job in jobs),
    }


def _mine(library: Library, paths: Sequence[Path]) -> float:
    """Seconds from queueing them until their last stage has ended."""
    start = time.perf_counter()
    orders = [file_job("ingest", p, Priority.ASKED_FILE, words=True, metadata={}) for p in paths]
    with library.engine.begin() as connection:
        submit(connection, API_QUEUE, orders)
    wait_for_jobs(library.engine, 120 + 30 * len(paths))
    return time.perf_counter() - start
