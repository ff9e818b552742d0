"""Each space's true similarity, and the points whose nearness stands in for it."""

from collections.abc import Iterator

import numpy as np

from catalog.arrays import Floats, unit_rows
from catalog.vocabulary import Space
from indexer.structure.visual import COLOUR_BINS, st_sim
from indexer.tree.tuning import TEXTURE_STRETCH

LARGEST_VALUE = 1e12  # sums of squares of such values still fit a float32

_CHUNK = 4096


def similarities(space: Space, query: Floats, vectors: Floats) -> Floats:
    """(n,) true similarities of a (d,) query to (n, d) vectors."""
    if space is Space.SEMANTIC:
        return unit_rows(vectors) @ unit_rows(query)
    if space is Space.VISUAL:
        return st_sim(query[None], vectors).ravel()
    union = np.maximum(np.maximum(vectors, query).sum(axis=1), np.finfo(np.float32).tiny)
    intersection: Floats = np.minimum(vectors, query).sum(axis=1) / union
    return intersection


def to_points(space: Space, vectors: Floats) -> Floats:
    """(n, d) float32: embeddings at length one, and histograms by their square roots."""
    vectors = np.asarray(vectors, np.float32)
    if space is Space.SEMANTIC:
        return unit_rows(vectors)
    points: Floats = np.sqrt(np.maximum(vectors, 0))
    if space is Space.VISUAL:
        points[:, COLOUR_BINS:] = TEXTURE_STRETCH * vectors[:, COLOUR_BINS:]
    return points


def biases(space: Space, offsets: Floats, mean: Floats) -> Floats:
    """The part of a point's nearness that no query changes.

    With `offsets` taken from the `mean`, shots rank by `query offset . shot offset + bias`: as
    by cosine for embeddings, and as by Euclidean distance for the rest.
    """
    return offsets @ mean if space is Space.SEMANTIC else -squared_lengths(offsets) / 2


def squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return lengths


def chunks(count: int) -> Iterator[slice]:
    """Rows in pieces, so that no temporary array grows with the library."""
    return (slice(start, min(start + _CHUNK, count)) for start in range(0, count, _CHUNK))
