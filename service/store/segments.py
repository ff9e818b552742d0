"""Reading videos from PostgreSQL into their searchable form."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from catalog.arrays import Floats, Ints
from catalog.binary_copy import Columns, read_columns
from catalog.hierarchy import Hierarchy
from catalog.schema.concepts import concepts
from catalog.schema.mined import filings, keyframes, runs, shots
from catalog.shot_table import ShotTable, bit_sets
from catalog.videos import Video
from catalog.vocabulary import EVENTS, Space
from indexer.concepts.encoder import DIMENSIONS
from indexer.mined import WHOLE_FRAME
from indexer.snapshot import Segment, build_segment
from indexer.structure.visual import VISUAL_SIZE

_VECTORS = {
    Space.SEMANTIC: shots.c.semantic,
    Space.CONCEPT: filings.c.scores,
    Space.VISUAL: shots.c.visual,
}
_FILED_SHOTS = (
    runs.join(shots)
    .join(filings, (filings.c.run_id == runs.c.id) & (filings.c.position == shots.c.position))
    .join(concepts)
)


def dimensions(space: Space, hierarchy: Hierarchy) -> int:
    sizes = {Space.SEMANTIC: DIMENSIONS, Space.CONCEPT: len(hierarchy), Space.VISUAL: VISUAL_SIZE}
    return sizes[space]


def load_segment(
    connection: Connection, hierarchy: Hierarchy, videos: Collection[Video], scratch: Path
) -> Segment:
    table = load_shot_table(connection, hierarchy, videos)
    vectors_in = partial(load_vectors, connection, hierarchy, videos, scratch=scratch)
    stamps, regions = {v.id: v.stamp for v in videos}, _load_regions(connection, videos, scratch)
    return build_segment(stamps, table, vectors_in, regions, hierarchy.parents)


def load_shot_table(
    connection: Connection, hierarchy: Hierarchy, videos: Collection[Video]
) -> ShotTable:
    columns = _read(
        connection,
        videos,
        runs.c.video_id.label("video"),
        concepts.c.position.label("concept"),
        (shots.c.start + shots.c.blend_in).label("clear_from"),
        *shots.c["id", "start", "end", "blend_start", "keyframe_time", "scene"],
        *filings.c["event", "tags", "possible_concepts", "possible_events"],
    )
    if not videos:  # no row tells how wide the bit sets are
        no_concepts = bit_sets(np.zeros((0, len(hierarchy)), np.bool_))
        no_events = bit_sets(np.zeros((0, len(EVENTS)), np.bool_))
        columns.update(tags=no_concepts, possible_concepts=no_concepts, possible_events=no_events)
    return ShotTable(**columns)


def load_vectors(
    connection: Connection,
    hierarchy: Hierarchy,
    videos: Collection[Video],
    space: Space,
    scratch: Path,
) -> Floats:
    """In the rows of `load_shot_table`."""
    if not videos:
        return np.zeros((0, dimensions(space, hierarchy)), np.float32)
    return _read(connection, videos, _VECTORS[space].label("vector"), scratch=scratch)["vector"]


def _load_regions(
    connection: Connection, videos: Collection[Video], scratch: Path
) -> tuple[Ints, Floats]:
    """The rows of `load_shot_table` that they belong to, and their embeddings."""
    in_order = sorted(videos, key=lambda video: video.id)
    first_rows = np.cumsum([0, *(video.shot_count for video in in_order)])
    query = select(runs.c.video_id, *keyframes.c["shot", "embedding"]).join_from(runs, keyframes)
    query = query.where(
        runs.c.id.in_([video.run_id for video in videos]), keyframes.c.region != list(WHOLE_FRAME)
    )
    found = read_columns(connection, query.order_by(runs.c.video_id, keyframes.c.position), scratch)
    if not len(found["shot"]):
        return np.empty(0, np.intp), np.empty((0, DIMENSIONS), np.float32)
    places = np.searchsorted([video.id for video in in_order], found["video_id"])
    return first_rows[places] + found["shot"], found["embedding"]


def _read(
    connection: Connection,
    videos: Collection[Video],
    *columns: ColumnElement[Any],
    scratch: Path | None = None,
) -> Columns:
    query = select(*columns).select_from(_FILED_SHOTS).order_by(runs.c.video_id, shots.c.position)
    wanted = runs.c.id.in_([video.run_id for video in videos])
    return read_columns(connection, query.where(wanted), scratch)
