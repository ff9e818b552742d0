"""A large library that grows steadily, while a user searches it and an admin changes it."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
from sqlalchemy import func, select

from acl.policy import Effect, Rule, Target
from acl.policy_store import load_policy, save_policy
from catalog.arrays import Floats
from catalog.errors import Unavailable
from catalog.vocabulary import Level, Progress
from indexer.merge_policy import shots_in
from ops.bench import Row
from ops.bench.generated_videos import certain_labels
from ops.bench.index.cases import K
from ops.bench.index.generated import generate
from ops.bench.index.vectors import Vectors, read_vectors
from ops.bench.scratch_library import enrol, scratch_library, settle
from ops.bench.server_process import ServerProcess
from ops.bench.stopwatch import seconds_of
from ops.bench.stored_vectors import SHOTS_PER_VIDEO, add_rows, fill, rows_of
from service.library import Library
from service.store.hierarchy import load_hierarchy
from service.store.runs import save_labels
from service.store.transactions import changing_content
from service.store.videos import load_videos
from shotbase import Client
from shotbase.v1.search_pb2 import SearchRequest

RATE = 200  # shots a second, in one video

_QUERIES = 200
_DRAWN_AT_ONCE = 50_000
_PAUSE_SECONDS = 0.005  # between searches
_CHANGES = 3  # of each kind
_RULES = (
    Rule(Effect.ALLOW, Target(), Level.PLAY),
    Rule(Effect.DENY, Target(tag="tag"), Level.FIND),
)


class _Grower:
    """Adds generated videos, and keeps the true neighbours of some held-out real vectors."""

    def __init__(self, library: Library, real: Vectors) -> None:
        order = np.random.default_rng(0).permutation(len(real.vectors))
        self.queries, self._real = real.vectors[order[:_QUERIES]], real.take(order[_QUERIES:])
        self._library, self._truth = library, library.settings.data / "neighbours.npy"
        with library.engine.connect() as connection:
            self.shots = shots_in(load_videos(connection).values())
        if not self.shots:
            fill(library, real.take(slice(0)), lambda _: None)
            np.save(self._truth, np.full((2, _QUERIES, K), -1.0))
        with library.engine.connect() as connection:
            self._hierarchy = load_hierarchy(connection).hierarchy
        self._scores, self.neighbours = np.load(self._truth)

    def draw(self, count: int) -> Vectors:
        """Each is filed under the concept with the nearest mean."""
        real = self._real
        vectors = generate(real, count, np.random.default_rng(self.shots)).vectors
        concepts = np.unique(real.concept)
        means = np.array([real.vectors[real.concept == one].mean(axis=0) for one in concepts])
        concept = concepts[(vectors @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)]
        return Vectors(vectors, concept, np.zeros_like(concept), real.parents)

    def add(self, video: Vectors) -> None:
        """It returns at the commit."""
        count = len(video.vectors)
        scores = np.hstack([self._scores, self.queries @ video.vectors.T])
        rows = np.hstack([self.neighbours, np.tile(self.shots + np.arange(count), (_QUERIES, 1))])
        best = np.argpartition(-scores, K, axis=1)[:, :K]
        self._scores, self.neighbours = (np.take_along_axis(a, best, 1) for a in (scores, rows))
        np.save(self._truth, [self._scores, self.neighbours])
        add_rows(self._library, self._hierarchy, video, self.shots)
        self.shots += count

    def grow_to(self, shots: int, progress: Progress) -> None:
        while self.shots < shots:
            for video in _videos(
                self.draw(min(shots - self.shots, _DRAWN_AT_ONCE)), SHOTS_PER_VIDEO
            ):
                self.add(video)
                progress(self.shots / shots)


def growth_rows(
    vectors: Path, shots: int, seconds: int, kept: Path | None, progress: Progress
) -> Iterator[Row]:
    """A `kept` library is grown to that size, and can serve the next run."""
    with scratch_library(kept) as library:
        grower = _Grower(library, read_vectors(vectors, np.random.default_rng(0)))
        grower.grow_to(shots, progress)
        settle(library)
        measures = dict(_sizes(library, grower.shots))
        if seconds:
            measures |= _under_growth(library, grower, seconds)
    return ({"measure": name, "value": round(value, 3)} for name, value in measures.items())


def _sizes(library: Library, shots: int) -> Iterator[tuple[str, float]]:
    yield "shots", shots
    with library.engine.connect() as connection:
        for table in ("shots", "shot_features", "keyframes", "filings"):
            size = connection.execute(select(func.pg_total_relation_size(table))).scalar_one()
            yield f"bytes a shot in the table {table}", size / shots
    files = (library.settings.data / "index").rglob("*.*")
    yield "bytes a shot in the index", sum(file.stat().st_size for file in files) / shots


def _under_growth(library: Library, grower: _Grower, seconds: int) -> dict[str, float]:
    name, folder = f"user{grower.shots}", library.live.index.folder
    password, new = enrol(library, name, _RULES), grower.draw(RATE * seconds)
    with (
        ServerProcess(library.settings) as server,
        Client(server.address, retry=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        client.login(name, password)
        _search(client, grower.queries[0])
        before = set(folder.listed())
        done, waits, seen = Event(), [], before.copy()
        searching, start = thread.submit(_keep_searching, client, grower, done), time.monotonic()
        try:
            for second, video in enumerate(_videos(new, RATE)):
                time.sleep(max(start + second - time.monotonic(), 0))
                grower.add(video)
                committed = time.perf_counter()
                if _search(client, video.vectors[-1])[0] != grower.shots - 1:
                    raise Unavailable("a search after a video's commit did not find it")
                waits.append(time.perf_counter() - committed)
                seen.update(folder.listed())
            rate = len(new.vectors) / max(time.monotonic() - start, seconds)
        finally:
            done.set()
        found = (_search(client, query) for query in grower.queries)
        recall = np.mean([np.isin(*pair) for pair in zip(grower.neighbours, found, strict=True)])
        return {
            "new shots a second": rate,
            **_spread("from a video's commit to an answer with it", waits),
            **_spread("other searches", searching.result()),
            "segments built": len(seen - before),
            "segments at the end": len(folder.listed()),
            "recall at the end": float(recall),
            **_after_changes(library, client, name, grower.queries[0]),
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


def _keep_searching(client: Client, grower: _Grower, done: Event) -> list[float]:
    times: list[float] = []
    while not done.wait(_PAUSE_SECONDS):
        times.append(seconds_of(_search, client, grower.queries[len(times) % _QUERIES]))
    return times


def _search(client: Client, vector: Floats) -> list[int]:
    request = SearchRequest(vector=vector.astype("<f4").tobytes(), k=K)
    return list(map(int, rows_of(client.library.Search(request).hits)))


def _videos(vectors: Vectors, size: int) -> Iterator[Vectors]:
    return (vectors.take(slice(n, n + size)) for n in range(0, len(vectors.vectors), size))


def _spread(name: str, seconds: list[float]) -> dict[str, float]:
    shares = {"median": 50, "99th percentile": 99, "longest": 100}
    return {f"{name}: {n} ms": 1e3 * float(np.percentile(seconds, q)) for n, q in shares.items()}
