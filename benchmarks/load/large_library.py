"""Filling and indexing a library of millions of generated shots, on every core."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import Engine
from threadpoolctl import threadpool_limits

from catalog.arrays import Floats, Ints
from catalog.database import consistent_read
from catalog.settings import Settings
from catalog.vocabulary import Progress
from indexer.merge_policy import SHOTS, shots_in
from indexer.segment import write_segment
from ops.bench.index.cases import K
from ops.bench.index.generated import Mixture
from ops.bench.index.vectors import Vectors, read_vectors
from ops.bench.stored_vectors import SHOTS_PER_VIDEO, add_rows, fill
from ops.wiring import open_library
from service.library import Library
from service.store.hierarchy import load_hierarchy
from service.store.segments import load_material
from service.store.videos import load_videos

QUERIES = 200

_MERGED = 400_000  # the last shots lie in two segments, which the policy then wants as one
_DRAWN_AT_ONCE = 50_000
_MOST_PROCESSES = 2  # each may hold a large segment's tree
_IN_HASTE = {
    **dict.fromkeys(("fsync", "full_page_writes", "autovacuum"), "off"),
    "session_replication_role": "replica",  # checks no foreign key
    "max_wal_size": "4GB",
}


class Source:
    """Real vectors: some are held out as queries, and shots are generated from the others."""

    def __init__(self, path: Path) -> None:
        real = read_vectors(path, np.random.default_rng(0))
        order = np.random.default_rng(0).permutation(len(real.vectors))
        self.queries, self.real = real.vectors[order[:QUERIES]], real.take(order[QUERIES:])
        self._mixture = Mixture(self.real, np.random.default_rng(0))
        self._concepts = np.unique(self.real.concept)
        members = (self.real.vectors[self.real.concept == one] for one in self._concepts)
        self._means = np.array([own.mean(axis=0) for own in members])

    def draw(self, rows: range) -> Vectors:
        """Each is filed under the concept with the nearest mean."""
        vectors, _ = self._mixture.draw(len(rows), np.random.default_rng(rows.start))
        nearness = vectors @ self._means.T - (self._means**2).sum(axis=1) / 2
        concept = self._concepts[nearness.argmax(axis=1)]
        return Vectors(vectors, concept, np.zeros_like(concept), self.real.parents)

    def nearest(self, vectors: Floats, first_row: int) -> "Neighbours":
        rows = np.broadcast_to(first_row + np.arange(len(vectors)), (QUERIES, len(vectors)))
        return best_of([Neighbours(self.queries @ vectors.T, rows)])


class Neighbours(NamedTuple):
    """(queries, K), at full precision."""

    scores: Floats
    rows: Floats | Ints  # they are saved in one array with the scores


def best_of(parts: Iterable[Neighbours]) -> Neighbours:
    scores, rows = map(np.hstack, zip(*parts, strict=True))
    best = np.argpartition(-scores, min(K, scores.shape[1]) - 1, axis=1)[:, :K]
    return Neighbours(*(np.take_along_axis(values, best, 1) for values in (scores, rows)))


def count_shots(library: Library) -> int:
    with library.engine.connect() as connection:
        return shots_in(load_videos(connection).values())


def note_neighbours(library: Library, found: Iterable[Neighbours]) -> Neighbours:
    """With those of the shots that it had before, which a kept library remembers."""
    path = library.settings.data / "neighbours.npy"
    best = best_of([*found, *([Neighbours(*np.load(path))] if path.exists() else [])])
    np.save(path, best)
    return best


def grow_to(library: Library, vectors: Path, shots: int, progress: Progress) -> None:
    """One segment is built while the next one's rows are written. Nothing is merged."""
    if not (first := count_shots(library)):
        fill(library, source_of(vectors).real.take(slice(0)), lambda _: None)
    settings, found = library.settings, []
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    with (
        _in_haste(library.engine),
        ProcessPoolExecutor(processes, get_context("spawn"), threadpool_limits, (1,)) as pool,
    ):
        builds: list[Future[None]] = []
        for segment in _segments(range(first, shots)):
            blocks = _pieces(segment, _DRAWN_AT_ONCE)
            for rows, added in [(b, pool.submit(_add, settings, vectors, b)) for b in blocks]:
                found.append(added.result())
                progress(rows.stop / shots)
            _run(library.engine, "ANALYZE")  # or each of the build's reads would scan a table
            builds.append(pool.submit(_index, settings, segment))
        note_neighbours(library, found)
        _run(library.engine, "VACUUM ANALYZE")  # on the core that the last build leaves idle
        for build in builds:
            build.result()


@cache
def source_of(vectors: Path) -> Source:
    return Source(vectors)


def _segments(rows: range) -> list[range]:
    older, merged = rows[:-_MERGED], rows[-_MERGED:]
    return [*_evenly(older, -(-len(older) // SHOTS.most)), *_evenly(merged, 2)]


def _evenly(rows: range, count: int) -> list[range]:
    ends = np.linspace(0, len(rows), count + 1, dtype=int).tolist()
    return [rows[start:stop] for start, stop in pairwise(ends) if start < stop]


def _pieces(rows: range, size: int) -> list[range]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _add(settings: Settings, vectors: Path, rows: range) -> Neighbours:
    drawn = source_of(vectors).draw(rows)
    with open_library(settings) as library:
        with library.engine.connect() as connection:
            hierarchy = load_hierarchy(connection).hierarchy
        for video in _pieces(range(len(rows)), SHOTS_PER_VIDEO):
            own = drawn.take(slice(video.start, video.stop))
            add_rows(library, hierarchy, own, rows[video.start])
    return source_of(vectors).nearest(drawn.vectors, rows.start)


def _index(settings: Settings, rows: range) -> None:
    with open_library(settings) as library, consistent_read(library.engine) as connection:
        folder, hierarchy = library.live.index.folder, load_hierarchy(connection).hierarchy
        videos = [video for video in load_videos(connection).values() if int(video.name) in rows]
        with folder.draft() as draft:
            material = load_material(connection, hierarchy, videos, folder.path)
            write_segment(material, hierarchy.parents, draft.add())
            draft.publish()


@contextmanager
def _in_haste(engine: Engine) -> Iterator[None]:
    """PostgreSQL is not durable meanwhile. Afterwards it is, and has nothing left to write."""
    reload = "SELECT pg_reload_conf()"
    _run(engine, *(f"ALTER SYSTEM SET {name} = '{to}'" for name, to in _IN_HASTE.items()), reload)
    try:
        yield
        _run(engine, "CHECKPOINT")
    finally:
        _run(engine, *(f"ALTER SYSTEM RESET {name}" for name in _IN_HASTE), reload)
    os.sync()


def _run(engine: Engine, *statements: str) -> None:
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
