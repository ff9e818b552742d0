"""Libraries whose shots match a text by design, and ways to read a search's answer."""

import zlib

import numpy as np

from catalog.arrays import unit_rows
from catalog.vocabulary import Event
from catalog.words import Line, Origin, Track
from ops.bench.generated_videos import add_generated, certain_labels, generated_video
from service.store.hierarchy import load_hierarchy
from service.store.words import add_track
from shotbase.client import pages
from shotbase.v1.search_pb2 import SearchRequest


def add_alike(library, name, theme, cosines, concepts="unsorted", said=None, event=Event.OTHER):
    """A 4-second shot at each cosine to a unit vector. `said` gives some shots' words, by row."""
    cosines = np.array(cosines)[:, None]
    noise = np.random.default_rng(zlib.crc32(name.encode())).normal(size=(len(cosines), len(theme)))
    noise = unit_rows(noise - np.outer(noise @ theme, theme))
    vectors = (cosines * theme + np.sqrt(1 - cosines**2) * noise).astype(np.float32)
    with library.engine.connect() as connection:
        hierarchy = load_hierarchy(connection).hierarchy
    paths = np.broadcast_to(concepts, len(vectors))
    labels = certain_labels(hierarchy, np.array([hierarchy.position(p) for p in paths]), event)
    video_id = add_generated(library, name, generated_video(vectors), labels)
    if said:
        lines = [Line(4 * row + 1, 4 * row + 3, text) for row, text in said.items()]
        with library.engine.begin() as connection:
            add_track(connection, video_id, Track(Origin.ADDED, "", lines))
    return vectors


def ask(client, **fields):
    return client.library.Search(SearchRequest(**fields))


def places(hits):
    """Each hit as its video's name without the extension, and its row."""
    return [(hit.video.rpartition(".")[0], round(hit.start / 4)) for hit in hits]


def paged(client, **fields):
    return [
        hit for page in pages(client.library.Search, SearchRequest(**fields)) for hit in page.hits
    ]
