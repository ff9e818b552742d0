"""A real server process under searches, browsing and thumbnails, with ingest and rule changes."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from time import monotonic, sleep

from acl.policy import ADMIN
from acl.tokens import issue_token
from acl.users import add_user
from benchmarks.load.filling import add_videos
from benchmarks.load.overload import overload_rows
from benchmarks.load.traffic import RequestTally, Subjects, keep_asking
from benchmarks.workers.clips import write_clip
from benchmarks.workers.processes import wait_for_jobs
from catalog.vocabulary import Progress
from ops.bench import Row
from ops.bench.generated_videos import video_name
from ops.bench.scratch_library import scratch_library
from ops.bench.server_process import ServerProcess
from service.library import Library
from service.store.jobs import JobState, count_jobs
from shotbase import Client
from shotbase.v1.admin_pb2 import ApplyPolicyRequest

_UPLOAD_SECONDS = 10
_RULE_SECONDS = 2
_MEMORY_SAMPLES = 10
_OPEN = "roles: {viewer: {}}\nrules:\n  - {allow: all, roles: [viewer]}\n"
_DENIED = video_name(0)
_POLICIES = (_OPEN, f"{_OPEN}  - {{deny: {{video: {_DENIED}}}, roles: [viewer]}}\n")


def load_report(
    seconds: float, clients: int, videos: int, progress: Progress, *, new_texts: bool = False
) -> dict[str, list[Row]]:
    with scratch_library() as library, ExitStack() as stack:
        add_videos(library, range(videos))
        server = stack.enter_context(ServerProcess(library.settings))

        def connect(token: str) -> Client:
            return stack.enter_context(Client(server.address, token=token, retry=False))

        admin = connect(_enrol(library, "operator", ADMIN))
        _apply_policy(admin, 0)
        subjects = _subjects(library, admin)._replace(new_texts=new_texts)
        tokens = [_enrol(library, f"viewer{number}", "viewer") for number in range(clients)]
        tally, stop = RequestTally(), threading.Event()

        def every(pause: float, kind: str, act: Callable[[int], object]) -> None:
            for number in count(1):
                with tally.timing(kind):
                    act(number)
                if stop.wait(pause):
                    return

        with ThreadPoolExecutor(clients + 2) as threads:
            try:
                running = [
                    threads.submit(keep_asking, connect(token), subjects, seed, tally, stop)
                    for seed, token in enumerate(tokens)
                ]
                for pause, kind, act in (
                    (_RULE_SECONDS, "rule change", lambda n: _apply_policy(admin, n)),
                    (_UPLOAD_SECONDS, "upload", lambda n: _upload(library, admin, n)),
                ):
                    running.append(threads.submit(every, pause, kind, act))
                memory = list(_memory_rows(server, seconds, progress))
            finally:
                stop.set()
        for thread in running:
            thread.result()
        wait_for_jobs(library.engine)
        return {
            "requests": list(tally.rows()),
            "errors": list(_error_rows(library, tally)),
            "memory": memory,
            "overload": list(overload_rows(server, tokens[0], subjects.shots[0])),
        }


def _enrol(library: Library, name: str, role: str) -> str:
    """Returns the user's token."""
    with library.engine.begin() as connection:
        add_user(connection, name, [role], "no password")
        return issue_token(connection, name, None, "benchmark").secret


def _apply_policy(admin: Client, number: int) -> None:
    content = _POLICIES[number % len(_POLICIES)].encode()
    admin.admin.ApplyPolicy(ApplyPolicyRequest(content=content, force=True))


def _upload(library: Library, admin: Client, number: int) -> str:
    path = Path(library.settings.data, f"clip-{number}.mp4")
    write_clip(path, seed=number, shots=3)
    admin.upload(path)
    return path.name


def _subjects(library: Library, admin: Client) -> Subjects:
    """Also loads the text model, so that the first sample of memory holds it."""
    videos = [video.name for video in admin.videos() if video.name != _DENIED]
    shots = [shot for name in videos for shot in admin.search(video=name, k=None)]
    clip = _upload(library, admin, 0)
    wait_for_jobs(library.engine, seconds=600)  # the first mining may have to download a model
    admin.search("a picture")
    return Subjects(
        [shot.shot_id for shot in shots],
        videos,
        sorted({shot.concept for shot in shots}),
        [shot.shot_id for shot in admin.search(video=clip)],
    )


def _memory_rows(server: ServerProcess, seconds: float, progress: Progress) -> Iterator[Row]:
    start = monotonic()
    for sample in range(1, _MEMORY_SAMPLES + 1):
        sleep(max(start + seconds * sample / _MEMORY_SAMPLES - monotonic(), 0))
        progress(sample / _MEMORY_SAMPLES)
        yield {"seconds": round(monotonic() - start), "resident_mib": server.resident_bytes() >> 20}


def _error_rows(library: Library, tally: RequestTally) -> Iterator[Row]:
    for (kind, error), times in tally.errors.most_common():
        yield {"request": kind, "error": error, "count": times}
    with library.engine.connect() as connection:
        if failed := count_jobs(connection)[JobState.FAILED]:
            yield {"request": "mining", "error": "the job failed", "count": failed}
