"""Generated videos, spread over the default hierarchy."""

import numpy as np

from catalog.arrays import unit_rows
from indexer.concepts.encoder import DIMENSIONS
from ops.bench.generated_videos import (
    SHOTS_PER_VIDEO,
    add_generated,
    certain_labels,
    generated_video,
    video_name,
)
from service.library import Library
from service.store.hierarchy import load_hierarchy


def add_videos(library: Library, numbers: range) -> None:
    """The embeddings of a concept's shots scatter around a direction of its own."""
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    places = [place for place, concept in enumerate(hierarchy.concepts) if not concept.is_tag]
    themes = np.random.default_rng(0).normal(size=(len(hierarchy), DIMENSIONS))
    for number in numbers:
        random = np.random.default_rng([1, number])
        filed = random.choice(random.choice(places, 4), SHOTS_PER_VIDEO)
        vectors = unit_rows(themes[filed] + random.normal(size=(len(filed), DIMENSIONS)))
        mined = generated_video(vectors.astype(np.float32))
        add_generated(library, video_name(number), mined, certain_labels(hierarchy, filed))
