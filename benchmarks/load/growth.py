"""A large library that grows steadily, while a user searches it and an admin changes it."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
from filelock import Timeout

from acl.policy import Effect, Rule, Target
from acl.policy_store import load_policy, save_policy
from benchmarks.load.large_library import (
    QUERIES,
    Source,
    count_shots,
    grow_to,
    note_neighbours,
    source_of,
)
from benchmarks.load.sizes import bytes_a_shot
from catalog.arrays import Floats
from catalog.errors import Unavailable
from catalog.vocabulary import Level, Progress
from indexer.merge_policy import SHOTS
from ops.bench import Row
from ops.bench.generated_videos import certain_labels
from ops.bench.index.cases import K
from ops.bench.index.vectors import Vectors
from ops.bench.scratch_library import enrol, scratch_library, settle
from ops.bench.server_process import ServerProcess
from ops.bench.stopwatch import seconds_of
from ops.bench.stored_vectors import add_rows, rows_of
from service.library import Library
from service.store.hierarchy import load_hierarchy
from service.store.runs import save_labels
from service.store.transactions import changing_content
from service.store.videos import load_videos
from shotbase import Client
from shotbase.v1.search_pb2 import SearchRequest

RATE = 200  # shots a second, in one video

_LONGEST_MERGE_SECONDS = 600
_AFTER_MERGE_SECONDS = 15  # in which every process takes up its result
_PAUSE_SECONDS = 0.005  # between searches
_CHANGES = 3  # of each kind
_RULES = (
    Rule(Effect.ALLOW, Target(), Level.PLAY),
    Rule(Effect.DENY, Target(tag="tag"), Level.FIND),
)


def growth_rows(
    vectors: Path, shots: int, seconds: int, kept: Path | None, progress: Progress
) -> Iterator[Row]:
    """A `kept` library is grown to that size, and can serve the next run."""
    with scratch_library(kept) as library:
        filling = seconds_of(grow_to, library, vectors, shots, progress)
        if not seconds:
            settle(library)
        measures = {"seconds to fill and index": filling, **bytes_a_shot(library)}
        if seconds:
            measures |= _under_growth(library, source_of(vectors), seconds)
    return ({"measure": name, "value": round(value, 3)} for name, value in measures.items())


class _LargeMerge:
    """That of the newest segments, which the server begins as it starts."""

    def __init__(self, library: Library) -> None:
        self._folder = library.live.index.folder
        self._before = {path: _shots_in(path) for path in self._folder.listed()}
        [self._turn] = (one.turn for one in library.live.index.mergers if one.of_large)

    def is_under_way(self) -> bool:
        with suppress(Timeout), self._turn.acquire(blocking=False):
            return False
        return True

    def shots(self) -> int:
        """Of the large segments that have been replaced."""
        gone = (size for path, size in self._before.items() if not path.exists())
        return sum(size for size in gone if size >= SHOTS.large)


def _shots_in(segment: Path) -> int:
    return len(np.load(segment / "id.npy", mmap_mode="r"))


def _under_growth(library: Library, source: Source, seconds: int) -> dict[str, float]:
    """For that long, and until the large merge has been over for a while."""
    first_row, folder, merge = count_shots(library), library.live.index.folder, _LargeMerge(library)
    name, before = f"user{first_row}", set(folder.listed())
    new = source.draw(range(first_row, first_row + RATE * (seconds + _LONGEST_MERGE_SECONDS)))
    password, started = enrol(library, name, _RULES), time.perf_counter()
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    with (
        ServerProcess(library.settings) as server,
        Client(server.address, retry=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        client.login(name, password)
        _search(client, source.queries[0])
        measures = {"seconds to the server's first answer": time.perf_counter() - started}
        done, waits, seen, merging = Event(), list[float](), before.copy(), 0.0
        searching, start = thread.submit(_keep_searching, client, source, done), time.monotonic()
        try:
            for second, video in enumerate(_videos(new, RATE)):
                if merge.is_under_way() and not merge.shots():
                    merging = time.monotonic() - start
                if second >= max(seconds, merging and merging + _AFTER_MERGE_SECONDS):
                    break
                time.sleep(max(start + second - time.monotonic(), 0))
                add_rows(library, hierarchy, video, row := first_row + RATE * second)
                committed = time.perf_counter()
                if _search(client, video.vectors[-1])[0] != row + RATE - 1:
                    raise Unavailable("a search after a video's commit did not find it")
                waits.append(time.perf_counter() - committed)
                seen.update(folder.listed())
            took, added = max(time.monotonic() - start, len(waits)), RATE * len(waits)
        finally:
            done.set()
        truth = note_neighbours(library, [source.nearest(new.vectors[:added], first_row)])
        found = (_search(client, query) for query in source.queries)
        recall = np.mean([np.isin(*pair) for pair in zip(truth.rows, found, strict=True)])
        return measures | {
            "seconds of growth": took,
            "of which during a large merge": merging,
            "shots in that merge": merge.shots(),
            "new shots a second": added / took,
            **_spread("from a video's commit to an answer with it", waits),
            **_spread("other searches", searching.result()),
            "segments built": len(seen - before),
            "segments at the end": len(folder.listed()),
            "recall at the end": float(recall),
            "the server's memory at the end, GB": server.resident_bytes() / 1e9,
            **_after_changes(library, client, name, source.queries[0]),
        }


def _after_changes(library: Library, client: Client, user: str, query: Floats) -> dict[str, float]:
    """The first search after each. New labels are what a pin leaves."""
    with library.engine.connect() as connection:
        stored, videos = load_hierarchy(connection), list(load_videos(connection).values())
    random, pins, rules = np.random.default_rng(), [], []
    for video in (videos[index] for index in random.integers(len(videos), size=_CHANGES)):
        labels = certain_labels(stored.hierarchy, random.integers(2, size=video.shot_count))
        with changing_content(library.engine) as connection:
            save_labels(connection, video.run_id, stored, labels)
        pins.append(seconds_of(_search, client, query))
        with library.engine.begin() as connection:
            policy = load_policy(connection).policy
            deny = Rule(Effect.DENY, Target(video=video.id), Level.FIND, roles=(user,))
            save_policy(
                connection, replace(policy, rules=tuple(dict.fromkeys([*policy.rules, deny])))
            )
        rules.append(seconds_of(_search, client, query))
    return {
        "after new labels on a video: median ms": 1e3 * float(np.median(pins)),
        "after a new deny on a video: median ms": 1e3 * float(np.median(rules)),
    }


def _keep_searching(client: Client, source: Source, done: Event) -> list[float]:
    times: list[float] = []
    while not done.wait(_PAUSE_SECONDS):
        times.append(seconds_of(_search, client, source.queries[len(times) % QUERIES]))
    return times


def _search(client: Client, vector: Floats) -> list[int]:
    request = SearchRequest(vector=vector.astype("<f4").tobytes(), k=K)
    return list(map(int, rows_of(client.library.Search(request).hits)))


def _videos(vectors: Vectors, size: int) -> Iterator[Vectors]:
    return (vectors.take(slice(n, n + size)) for n in range(0, len(vectors.vectors), size))


def _spread(name: str, seconds: list[float]) -> dict[str, float]:
    shares = {"median": 50, "99th percentile": 99, "longest": 100}
    return {f"{name}: {n} ms": 1e3 * float(np.percentile(seconds, q)) for n, q in shares.items()}
