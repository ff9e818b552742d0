"""Reading videos from PostgreSQL into their searchable form."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from sqlalchemy import Column, ColumnElement, Connection, select

from catalog.arrays import Floats, Ints
from catalog.binary_copy import Columns, read_columns
from catalog.errors import Unavailable
from catalog.hierarchy import Hierarchy
from catalog.schema.mined import IS_SERVED, filings, keyframes, runs, shot_features, shots
from catalog.shot_table import ShotTable, no_shots, stacked
from catalog.videos import Video
from catalog.vocabulary import Space
from indexer.concepts.encoder import DIMENSIONS
from indexer.merge_policy import SHOTS
from indexer.mined import WHOLE_FRAME, Keyframes
from indexer.segment import Material
from indexer.structure.visual import VISUAL_SIZE

_SHOTS_AT_ONCE = 4096
# Bytes. What a query scans fits, so searches go on while the disk is full.
_MOST_IN_MEMORY = 4 * DIMENSIONS * SHOTS.most_scanned

_IS_WHOLE = keyframes.c.region == list(WHOLE_FRAME)
_LABELS = filings.c["concept", "event", "tags", "possible_concepts", "possible_events"]
_TIMES = select(
    runs.c.video_id.label("video"),
    (shots.c.start + shots.c.blend_in).label("clear_from"),
    *shots.c["id", "start", "end", "blend_start", "keyframe_time", "scene"],
).join_from(shots, runs)


def dimensions(space: Space, hierarchy: Hierarchy) -> int:
    sizes = {Space.SEMANTIC: DIMENSIONS, Space.CONCEPT: len(hierarchy), Space.VISUAL: VISUAL_SIZE}
    return sizes[space]


def load_material(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    scratch: Path,
    version: int | None = None,
) -> Material:
    """In a `consistent_read`. `version` is of a hierarchy that is not served yet."""
    return Material(
        {video.id: video.stamp for video in videos},
        load_shot_table(connection, hierarchy, videos, version),
        partial(load_vectors, connection, hierarchy, videos, scratch=scratch, version=version),
        _load_regions(connection, videos, scratch),
    )


def load_shot_table(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    version: int | None = None,
) -> ShotTable:
    tables = []
    for batch in _batches(videos):
        query = _TIMES.where(_of(batch, shots.c.run_id)).order_by(runs.c.video_id, shots.c.position)
        times = read_columns(connection, query)  # first, since the next read notices a deletion
        labels = _read_packed(connection, batch, _LABELS, _is_filing(version))
        labels["concept"] = labels["concept"].astype(np.int32)
        tables.append(ShotTable(**times, **labels))
    return stacked([*tables, no_shots(len(hierarchy))])


def load_vectors(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    space: Space,
    scratch: Path,
    version: int | None = None,
) -> Floats:
    """In the rows of `load_shot_table`. Many are mapped from an unnamed file in `scratch`."""

    def read(batch: Sequence[Video]) -> Floats:
        if space is Space.CONCEPT:
            return _read_packed(connection, batch, [filings.c.scores], _is_filing(version))[
                "scores"
            ]
        if space is Space.VISUAL:
            of_run = shot_features.c.run_id == runs.c.id
            return _read_packed(connection, batch, [shot_features.c.visual], of_run)["visual"]
        rows, found = _read_embeddings(connection, batch, _IS_WHOLE)
        return Keyframes.of_frames(rows, np.zeros(len(rows)), found).mean_per_shot()

    return _joined(map(read, _batches(videos)), dimensions(space, hierarchy), scratch)


def _load_regions(
    connection: Connection, videos: Collection[Video], scratch: Path
) -> tuple[Ints, Floats]:
    """The rows of `load_shot_table` that they belong to, and their embeddings."""
    rows: list[Ints] = [np.empty(0, np.intp)]

    def read() -> Iterator[Floats]:
        first = 0
        for batch in _batches(videos):
            own_rows, found = _read_embeddings(connection, batch, ~_IS_WHOLE)
            rows.append(first + own_rows)
            first += SHOTS.rows_in(batch)
            yield found

    embeddings = _joined(read(), DIMENSIONS, scratch)
    return np.concatenate(rows), embeddings


def _batches(videos: Collection[Video]) -> Iterator[list[Video]]:
    """So that no statement, and no answer, grows with the library."""
    return SHOTS.in_groups(sorted(videos, key=lambda video: video.id), _SHOTS_AT_ONCE)


def _read_packed(
    connection: Connection,
    videos: Sequence[Video],
    columns: Iterable[Column[Any]],
    joining: ColumnElement[bool],
) -> Columns:
    query = select(runs.c.video_id, *columns).where(joining, _of(videos, runs.c.id))
    rows = sorted(connection.execute(query).mappings(), key=lambda row: row["video_id"])
    if len(rows) != len(videos):
        raise Unavailable("a video has just changed, or lacks rows; try again, or run the doctor")
    return {column.name: np.concatenate([row[column] for row in rows]) for column in columns}


def _read_embeddings(
    connection: Connection, videos: Sequence[Video], wanted: ColumnElement[bool]
) -> tuple[Ints, Floats]:
    """In order, each with its shot's row. PostgreSQL would have to sort them on disk."""
    query = select(*keyframes.c["run_id", "position", "shot", "embedding"])
    found = read_columns(connection, query.where(_of(videos, keyframes.c.run_id), wanted))
    run_ids = np.array([video.run_id for video in videos])
    by_run, first_rows = np.argsort(run_ids), np.cumsum([0, *(v.shot_count for v in videos)])
    rows = first_rows[by_run[run_ids.searchsorted(found["run_id"], sorter=by_run)]] + found["shot"]
    order = np.lexsort((found["position"], rows))
    return rows[order], found["embedding"][order].astype(np.float32)


def _joined(parts: Iterable[Floats], width: int, scratch: Path) -> Floats:
    with SpooledTemporaryFile(_MOST_IN_MEMORY, dir=str(scratch)) as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, np.float32).reshape(-1).data)
        size = file.tell()
        file.seek(0)
        if size > _MOST_IN_MEMORY:
            return np.asarray(np.memmap(file, np.float32, "r")).reshape(-1, width)
        return np.frombuffer(file.read(), np.float32).reshape(-1, width)


def _of(videos: Sequence[Video], run_id: Column[int]) -> ColumnElement[bool]:
    return run_id.in_([video.run_id for video in videos])


def _is_filing(version: int | None) -> ColumnElement[bool]:
    if version is None:
        return IS_SERVED
    return (filings.c.run_id == runs.c.id) & (filings.c.hierarchy_version == version)
