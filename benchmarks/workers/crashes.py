"""Seeded kill -9s of Shotbase's processes and PostgreSQL, under a workload with a ledger."""

import os
import signal
import time
from collections import Counter
from collections.abc import Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from threading import Event
from typing import Self

from sqlalchemy import Connection, Engine, func, select

from acl.audit import AuditFilter, read_entries
from acl.policy import ADMIN, Effect, Rule, Target
from acl.policy_store import load_policy
from acl.tokens import issue_token
from acl.users import ensure_admin
from benchmarks.workers.processes import WorkerProcess, wait_for_jobs, wait_until
from benchmarks.workers.workload import COLLECTION, DENIED_TAG, MANAGER, STUDENT, Ledger, Workload
from catalog.ids import format_id
from catalog.schema.jobs import queued_jobs
from catalog.schema.mined import filings, shots
from catalog.settings import Settings
from catalog.vocabulary import Level, Progress
from ops.bench import Row
from ops.bench.scratch_library import enrol, scratch_folder, scratch_settings
from ops.bench.server_process import ServerProcess
from ops.wiring import open_library
from service.store.files import state_if_there
from service.store.jobs import ATTENDED_QUEUE, JobState, count_jobs, in_queue
from service.store.pins import load_pins
from service.store.sightings import load_sightings
from service.store.videos import load_absent_videos, load_videos
from shotbase import Client

FAULTS = ("lost", "duplicated", "incomplete", "exposed", "failed_jobs", "unexpected_errors")

_VICTIMS = ("worker", "server", "postgres", "follower")
_PATIENCE_SECONDS = 300


class _Processes:
    """A server with its own worker, one more worker, and the PostgreSQL that they start."""

    def __init__(self, settings: Settings, watched: Path) -> None:
        self._settings, self._watched = settings, watched
        self.server = ServerProcess(settings, watched)
        self._worker = WorkerProcess(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.server, self._worker:
            pass

    def kill(self, victim: str) -> None:
        """Shotbase is started again as a service manager would. The others are left to it."""
        if victim == "worker":
            self._worker.process.kill()
            self._worker.process.wait()
            self._worker = WorkerProcess(self._settings)
        elif victim == "server":
            self.server.process.kill()
            self.server.process.wait()
            self.server = ServerProcess(self._settings, self._watched)
        elif victim == "follower":
            wait_until(self.server.followers, "the server has one process", _PATIENCE_SECONDS)
            os.kill(self.server.followers()[0], signal.SIGKILL)
        else:
            pid = (self._settings.data / "postgres" / "postmaster.pid").read_text().split()[0]
            backends = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            for process in (pid, *backends):
                with suppress(ProcessLookupError):
                    os.kill(int(process), signal.SIGKILL)


def crash_report(kills: int, seed: int, progress: Progress) -> dict[str, list[Row]]:
    random = Random(seed)
    victims = [_VICTIMS[number % len(_VICTIMS)] for number in range(kills)]
    random.shuffle(victims)
    with scratch_folder() as folder:
        settings = scratch_settings(folder / "data")
        if "follower" in victims:
            settings = replace(settings, processes=max(settings.processes or 0, 2))
        workload, tokens, stop = Workload(folder, seed), _set_up(settings), Event()
        ledger = workload.ledger
        with _Processes(settings, workload.watched) as rig, ThreadPoolExecutor() as pool:

            def client(user: str) -> Client:
                return Client(rig.server.address, token=tokens[user], retry=False)

            loops = [
                pool.submit(workload.repeat, workload.write, lambda: client(ADMIN), stop),
                pool.submit(workload.repeat, workload.manage, lambda: client(MANAGER), stop),
                pool.submit(workload.repeat, workload.read, lambda: client(STUDENT), stop),
            ]
            try:
                for number, victim in enumerate(victims, 1):
                    _wait_for_hits(ledger)
                    time.sleep(random.uniform(0, 2))
                    rig.kill(victim)
                    ledger.segments |= {path.name for path in settings.data.glob("index/*.segment")}
                    progress(number / kills)
                _wait_for_hits(ledger)
            finally:
                stop.set()
            for loop in loops:
                loop.result()
            with open_library(settings) as library:
                _wait_for_watcher(library.engine, ledger)
                wait_for_jobs(library.engine, _PATIENCE_SECONDS)
                with client(STUDENT) as student:
                    workload.read(student)
                with library.engine.connect() as connection:
                    report = compare(connection, ledger)
    return {"kills": [dict(Counter(victims))], **report}


def _set_up(settings: Settings) -> dict[str, str]:
    """Returns a token for each user."""
    rules = [
        Rule(Effect.ALLOW, Target(), Level.EXPORT),
        Rule(Effect.DENY, Target(tag=DENIED_TAG), Level.FIND),
    ]
    with open_library(settings) as library:
        enrol(library, STUDENT, rules)
        enrol(library, MANAGER, [Rule(Effect.MANAGE, Target(collection=COLLECTION), Level.EXPORT)])
        with library.engine.begin() as connection:
            ensure_admin(connection)
            users = ADMIN, MANAGER, STUDENT
            return {user: issue_token(connection, user, None).secret for user in users}


def _wait_for_hits(ledger: Ledger) -> None:
    """Of a search that began after now, which shows that the service has recovered."""
    searches = ledger.searches
    wait_until(
        lambda: ledger.searches > searches + 1, "no search found anything", _PATIENCE_SECONDS
    )


def _wait_for_watcher(engine: Engine, ledger: Ledger) -> None:
    def has_queued_all() -> bool:
        with engine.connect() as connection:
            return all(
                load_sightings(connection, path).get(path) == state_if_there(path)
                for path in map(Path.resolve, ledger.watched)
            )

    wait_until(has_queued_all, "the watcher did not queue every file", _PATIENCE_SECONDS)


def compare(connection: Connection, ledger: Ledger) -> dict[str, list[Row]]:
    videos = {format_id(video.id): video for video in load_videos(connection).values()}
    known = len(videos) + len(load_absent_videos(connection))
    policy = load_policy(connection).policy
    rules = Counter(rule.id for rule in policy.rules)
    pins = {known.id for known in load_pins(connection)}
    additions = read_entries(connection, AuditFilter(action="video.add"), limit=known + 1000)
    files = ledger.uploads | set(ledger.watched.values())
    lost: list[Sized] = [
        files - videos.keys(),
        (ledger.denies | ledger.masks).keys() - rules.keys(),
        ledger.lifted & rules.keys(),
        ledger.pins.keys() - pins,
    ]
    stored = Counter(connection.scalars(select(shots.c.run_id)))
    filed = Counter[int]()
    for run_id, concept in connection.execute(select(filings.c.run_id, filings.c.concept)):
        filed[run_id] += len(concept)
    tries = select(func.count()).select_from(queued_jobs).where(queued_jobs.c.attempts > 1)
    done = {
        "uploads": len(ledger.uploads),
        "watched_files": len(ledger.watched),
        "overwritten": len(ledger.replacements),
        "rule_changes": len(ledger.denies) + 2 * len(ledger.lifted),
        "masks": len(ledger.masks),
        "managers_rules": sum(bool(rule.manager) for rule in policy.rules),
        "pins": len(ledger.pins),
        "refilings": ledger.refilings,
        "segments": len(ledger.segments),
        "hits_checked": ledger.hits_checked,
        "frames_checked": ledger.frames_checked,
        "shots_copied": ledger.shots_copied,
        "calls_unavailable": ledger.outages,
        "jobs_resumed": connection.scalar(tries),
    }
    counts = (
        sum(map(len, lost)),
        max(len(additions) - known, 0) + rules.total() - len(rules),
        sum(not stored[v.run_id] == filed[v.run_id] == v.shot_count > 0 for v in videos.values()),
        ledger.exposed,
        count_jobs(connection, ~in_queue(ATTENDED_QUEUE))[JobState.FAILED],
        ledger.unexpected.total(),
    )
    errors = [{"error": error, "times": times} for error, times in ledger.unexpected.items()]
    faults = dict(zip(FAULTS, counts, strict=True))
    return {"workload": [done], "faults": [faults], **({"errors": errors} if errors else {})}
