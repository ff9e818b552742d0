"""A benchmark's vectors into a real library, and those of the user's own library out of it."""

from collections.abc import Iterable

import numpy as np

from catalog.arrays import Ints
from catalog.database import consistent_read
from catalog.hierarchy import ROOT, UNSORTED, Concept, Hierarchy
from catalog.settings import Settings
from catalog.vocabulary import Progress, Space
from ops.bench.generated_videos import SHOT_SECONDS, add_generated, certain_labels, generated_video
from ops.bench.index.vectors import Vectors
from ops.bench.scratch_library import settle
from ops.wiring import open_library
from service.library import Library
from service.store.hierarchy import delete_other_concepts, load_hierarchy, save_concepts
from service.store.segments import load_shot_table, load_vectors
from service.store.transactions import changing_content
from service.store.videos import load_videos
from shotbase.v1.types_pb2 import Shot

SHOTS_PER_VIDEO = 500


def own_vectors() -> Vectors:
    settings = Settings.from_environment()
    with open_library(settings) as library, consistent_read(library.engine) as connection:
        hierarchy, videos = load_hierarchy(connection).hierarchy, load_videos(connection).values()
        shots = load_shot_table(connection, hierarchy, videos)
        vectors = load_vectors(connection, hierarchy, videos, Space.SEMANTIC, settings.data)
    return Vectors(vectors, shots.concept, shots.event, hierarchy.parents)


def fill(library: Library, vectors: Vectors, progress: Progress) -> Hierarchy:
    """Store and index the vectors, under their own hierarchy in place of the default one."""
    paths: list[str] = []
    for position, parent in enumerate(vectors.parents):
        paths.append(f"c{position}" if parent == ROOT else f"{paths[parent]}/c{position}")
    hierarchy = Hierarchy([*map(Concept, paths), Concept(UNSORTED), Concept("tag", is_tag=True)])
    with changing_content(library.engine, alone=True) as connection:
        delete_other_concepts(connection, save_concepts(connection, hierarchy, kept={}))
    for first in range(0, len(vectors.vectors), SHOTS_PER_VIDEO):
        add_rows(library, hierarchy, vectors.take(slice(first, first + SHOTS_PER_VIDEO)), first)
        progress(first / len(vectors.vectors))
    settle(library)
    return hierarchy


def add_rows(library: Library, hierarchy: Hierarchy, vectors: Vectors, first_row: int) -> None:
    """One video, named by its first row."""
    labels = certain_labels(hierarchy, vectors.concept)
    add_generated(library, str(first_row), generated_video(vectors.vectors), labels)


def rows_of(hits: Iterable[Shot]) -> Ints:
    return np.array([int(hit.video) + hit.start // SHOT_SECONDS for hit in hits], np.int64)
