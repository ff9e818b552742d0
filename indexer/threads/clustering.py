"""Dividing shots into clusters, under any of the distances (section 5.3)."""

import math
from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from catalog.arrays import Ints
from indexer.threads.distances import Distance, Points
from indexer.tree.spaces import chunks

MOST_LINKED = 2000
"""Single and complete link need all pairs, so k-means first divides a set of more shots."""

_MOST_CENTRES = 16  # at once; more clusters come from dividing these again
_SAMPLE_PER_CENTRE = 64
_MOST_ROUNDS = 12
_SIGNIFICANT_DROP = 0.01  # of the sum of distances, in one round


def cluster_count(shots: int, longest: int) -> int:
    """Enough that most clusters of an uneven division are short enough."""
    return math.ceil(2 * shots / longest) if shots > longest else 1


def kmeans(points: Callable[[Ints], Points], rows: Ints, count: int, distance: Distance) -> Ints:
    """A label for each of `rows`, which come in random order: the first ones place the centres.

    There are two clusters or more. Shots that no centre tells apart are divided evenly.
    """
    count = min(count, _MOST_CENTRES)
    centres = _centres(points(rows[: count * _SAMPLE_PER_CENTRE]), count, distance)
    labels = np.empty(len(rows), np.uint8)
    for part in chunks(len(rows)):
        labels[part] = distance(centres, points(rows[part])).argmin(axis=0)
    if (labels == labels[0]).all():
        labels[:] = np.arange(len(rows)) % count
    return labels


def linked(
    points: Points, count: int, distance: Distance, merge: Literal["single", "complete"]
) -> Ints:
    """Labels of at most `count` clusters, by hierarchical clustering (Algorithm 3)."""
    from scipy.cluster.hierarchy import fcluster, linkage

    pairs = distance(points, points)[np.triu_indices(points.shape[0], 1)]
    return np.asarray(fcluster(linkage(np.maximum(pairs, 0), merge), count, "maxclust"))


def cells(points: Points, rows: Ints, most: int, distance: Distance) -> Iterator[Ints]:
    """`rows`, in sets of at most `most` near shots."""
    if len(rows) <= most:
        yield rows
        return
    labels = kmeans(points.__getitem__, rows, cluster_count(len(rows), most), distance)
    for label in np.unique(labels):
        yield from cells(points, rows[labels == label], most, distance)


def _centres(sample: Points, count: int, distance: Distance) -> Points:
    """Assign and re-centre until the sum of distances (Eq. 5) stops dropping."""
    from scipy.sparse import csr_array

    centres, total = sample[_seeds(sample, count, distance)], np.inf
    for _ in range(_MOST_ROUNDS):
        distances = distance(centres, sample)
        before, total = total, distances.min(axis=0).sum()
        if total >= before * (1 - _SIGNIFICANT_DROP):
            break
        _, labels, sizes = np.unique(distances.argmin(0), return_inverse=True, return_counts=True)
        shares = (1 / sizes[labels]).astype(np.float32)
        centres = csr_array((shares, (labels, np.arange(len(labels))))) @ sample
    return centres


def _seeds(sample: Points, count: int, distance: Distance) -> list[int]:
    """k-means++: the further a shot is from all seeds so far, the likelier it is the next."""
    seeds, nearest = [0], np.full(sample.shape[0], np.inf)
    for chance in np.random.default_rng(0).random(count - 1):
        nearest = np.minimum(nearest, distance(sample[seeds[-1:]], sample)[0])
        weights = np.square(nearest).cumsum()
        seeds.append(int(weights.searchsorted(chance * weights[-1])))
    return seeds
