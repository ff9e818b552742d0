"""How far apart shots are (section 5.3). Each takes (m, d) and (n, d), and gives (m, n)."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from catalog.arrays import Floats
from indexer.structure.visual import st_sim
from indexer.threads.options import DistanceKind

Points: TypeAlias = Floats
"""A row for each shot."""

Distance: TypeAlias = Callable[[Points, Points], Floats]

_TINY = 1e-30  # divides in place of zero, for an empty vector


def semantic_distance(measure: DistanceKind, weights: Floats) -> Distance:
    distances: dict[DistanceKind, Distance] = {
        DistanceKind.INTERSECTION: intersection,
        DistanceKind.MANHATTAN: manhattan,
        DistanceKind.EUCLIDEAN: partial(weighted_euclidean, weights=weights),
        DistanceKind.COSINE: cosine,
    }
    return distances[measure]


def weighted_euclidean(first: Floats, second: Floats, weights: Floats) -> Floats:
    """Eq. 1, with a weight for each concept's detector."""
    return _pairwise(first, second, "euclidean", w=weights)


def manhattan(first: Floats, second: Floats) -> Floats:
    """Eq. 2."""
    return _pairwise(first, second, "cityblock")


def intersection(first: Floats, second: Floats) -> Floats:
    """One minus Eq. 4. The sums of the minima and of the maxima differ by Manhattan distance."""
    apart = manhattan(first, second)
    maxima = (first.sum(axis=1)[:, None] + second.sum(axis=1) + apart) / 2
    distances: Floats = apart / np.maximum(maxima, _TINY)
    return distances


def visual(first: Floats, second: Floats) -> Floats:
    """One minus ClassMiner's Eq. 1."""
    return 1 - st_sim(first, second)


def cosine(first: Points, second: Points) -> Floats:
    products = first @ second.T
    lengths = np.sqrt(np.outer((first * first).sum(axis=1), (second * second).sum(axis=1)))
    distances: Floats = 1 - products / np.maximum(lengths, _TINY)
    return distances


def _pairwise(first: Floats, second: Floats, metric: Any, **options: Any) -> Floats:
    from scipy.spatial.distance import cdist, pdist, squareform

    if first is second:
        return np.asarray(squareform(pdist(first, metric, **options)))
    return np.asarray(cdist(first, second, metric, **options))
