"""Reading videos from PostgreSQL into their searchable form."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from sqlalchemy import Column, ColumnElement, Connection, Integer, cast, select

from catalog.arrays import Floats, Ints
from catalog.binary_copy import read_columns
from catalog.hierarchy import Hierarchy
from catalog.schema.mined import IS_SERVED, filings, keyframes, runs, shots
from catalog.shot_table import ShotTable, no_shots
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.concepts.encoder import DIMENSIONS
from indexer.merge_policy import in_segments, shots_in
from indexer.mined import WHOLE_FRAME, Keyframes
from indexer.segment import Segment, build_segment
from indexer.structure.visual import VISUAL_SIZE

_SHOTS_AT_ONCE = 4096
_MOST_IN_MEMORY = 16 << 20  # bytes; so searches go on while the disk is full

_IS_WHOLE = keyframes.c.region == list(WHOLE_FRAME)
_EMBEDDINGS = keyframes.c.embedding, keyframes.c.shot
_VECTORS: dict[Space, tuple[Any, ...]] = {
    Space.SEMANTIC: (*_EMBEDDINGS, _IS_WHOLE),
    Space.CONCEPT: (filings.c.scores, filings.c.position),
    Space.VISUAL: (shots.c.visual, shots.c.position),
}


def dimensions(space: Space, hierarchy: Hierarchy) -> int:
    sizes = {Space.SEMANTIC: DIMENSIONS, Space.CONCEPT: len(hierarchy), Space.VISUAL: VISUAL_SIZE}
    return sizes[space]


def load_segment(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    scratch: Path,
    *,
    branched: bool = True,
    version: int | None = None,
) -> Segment:
    """`version` is of a hierarchy that is not served yet."""
    table = load_shot_table(connection, hierarchy, videos, version)
    vectors_in = partial(
        load_vectors, connection, hierarchy, videos, scratch=scratch, version=version
    )
    stamps, regions = {v.id: v.stamp for v in videos}, _load_regions(connection, videos)
    return build_segment(
        stamps, table, vectors_in, regions, hierarchy.parents if branched else None
    )


def load_shot_table(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    version: int | None = None,
) -> ShotTable:
    if not videos:  # no row tells how wide the bit sets are
        return no_shots(len(hierarchy))
    query = select(
        runs.c.video_id.label("video"),
        cast(filings.c.concept, Integer).label("concept"),
        (shots.c.start + shots.c.blend_in).label("clear_from"),
        *shots.c["id", "start", "end", "blend_start", "keyframe_time", "scene"],
        *filings.c["event", "tags", "possible_concepts", "possible_events"],
    ).where(
        runs.c.id.in_([video.run_id for video in videos]),
        (shots.c.run_id == runs.c.id) & (shots.c.position == filings.c.position),
        _is_filing(version),
    )
    return ShotTable(**read_columns(connection, query.order_by(runs.c.video_id, shots.c.position)))


def load_vectors(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    space: Space,
    scratch: Path,
    version: int | None = None,
) -> Floats:
    """In the rows of `load_shot_table`. Many are mapped from an unnamed file in `scratch`."""
    vectors = _room_for((shots_in(videos), dimensions(space, hierarchy)), scratch)
    first, filed = 0, [_is_filing(version)] if space is Space.CONCEPT else []
    for batch in in_segments(sorted(videos, key=lambda video: video.id), _SHOTS_AT_ONCE):
        rows, found = _read_vectors(connection, batch, *_VECTORS[space], *filed)
        if space is Space.SEMANTIC:
            found = Keyframes.of_frames(rows, np.zeros(len(rows)), found).mean_per_shot()
        vectors[first : first + shots_in(batch)] = found
        first += shots_in(batch)
    return vectors


def _load_regions(connection: Connection, videos: Collection[Video]) -> tuple[Ints, Floats]:
    """The rows of `load_shot_table` that they belong to, and their embeddings."""
    if videos:
        in_order = sorted(videos, key=lambda video: video.id)
        rows, found = _read_vectors(connection, in_order, *_EMBEDDINGS, ~_IS_WHOLE)
        if len(rows):
            return rows, found
    return np.empty(0, np.intp), np.empty((0, DIMENSIONS), np.float32)


def _read_vectors(
    connection: Connection,
    videos: Sequence[Video],
    vector: Column[Any],
    shot: Column[Any],
    *wanted: ColumnElement[bool],
) -> tuple[Ints, Floats]:
    """In order, each with its shot's row. PostgreSQL would have to sort them on disk."""
    table, run_ids = vector.table.c, np.array([video.run_id for video in videos])
    query = select(table.run_id, table.position, shot.label("row"), vector.label("vector"))
    found = read_columns(connection, query.where(table.run_id.in_(run_ids.tolist()), *wanted))
    by_run, first_rows = np.argsort(run_ids), np.cumsum([0, *(v.shot_count for v in videos)])
    rows = first_rows[by_run[run_ids.searchsorted(found["run_id"], sorter=by_run)]] + found["row"]
    order = np.lexsort((found["position"], rows))
    return rows[order], found["vector"][order].astype(np.float32)


def _room_for(shape: tuple[int, int], scratch: Path) -> Floats:
    size = 4 * math.prod(shape)
    if size <= _MOST_IN_MEMORY:
        return np.empty(shape, np.float32)
    with TemporaryFile(dir=scratch) as file:
        for _ in range(0, size, _MOST_IN_MEMORY):  # on a full disk, a hole would kill its writer
            file.write(bytes(_MOST_IN_MEMORY))
        file.flush()
        return np.asarray(np.memmap(file, np.float32, shape=shape))


def _is_filing(version: int | None) -> ColumnElement[bool]:
    if version is None:
        return IS_SERVED
    return (filings.c.run_id == runs.c.id) & (filings.c.hierarchy_version == version)
