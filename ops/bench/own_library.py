"""The user's own library, as the vectors that a benchmark indexes."""

from catalog.database import consistent_read
from catalog.settings import Settings
from catalog.vocabulary import Space
from ops.bench.index.vectors import Library as Vectors
from ops.wiring import open_library
from service.store.hierarchy import load_hierarchy
from service.store.segments import load_shot_table, load_vectors
from service.store.videos import load_videos


def own_vectors() -> Vectors:
    settings = Settings.from_environment()
    with open_library(settings) as library, consistent_read(library.engine) as connection:
        hierarchy, videos = load_hierarchy(connection).hierarchy, load_videos(connection).values()
        shots = load_shot_table(connection, hierarchy, videos)
        vectors = load_vectors(connection, hierarchy, videos, Space.SEMANTIC, settings.data)
    return Vectors(vectors, shots.concept, shots.event, hierarchy.parents)
