"""Lloyd's k-means, in time about linear in the number of points however many groups are asked."""

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.spaces import squared_lengths
from indexer.tree.tuning import KMEANS_ROUNDS

_MOST_AT_ONCE = 1024  # for more groups than this, the points are first split coarsely
_CACHED_SCORES = 2**17


def partition(points: Floats, size: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Group (n, d) points, about `size` to a group.

    Returns an order of the points in which each group is a run, and the length of each run.
    """
    labels = _labels(points, size, random)
    return np.argsort(labels, kind="stable"), np.unique_counts(labels).counts


def run_starts(lengths: Ints) -> Ints:
    return np.cumsum(lengths) - lengths


def run_means(values: Floats, lengths: Ints, weights: Floats) -> Floats:
    """Weighted means over consecutive runs of rows."""
    starts = run_starts(lengths)
    totals = np.add.reduceat(values.T * weights, starts, axis=-1)
    means: Floats = (totals / np.add.reduceat(weights, starts)).T
    return means


def kmeans(points: Floats, count: int, random: np.random.Generator) -> Ints:
    """For each point, the nearest of at most `count` centres."""
    from scipy.sparse import csc_array

    if count <= 1:
        return np.zeros(len(points), np.intp)
    points = points - points.mean(axis=0)
    labels = _nearest(points, points[random.permutation(len(points))[:count]])
    for _ in range(KMEANS_ROUNDS - 1):
        members = csc_array((np.ones(len(points), np.float32), labels, np.arange(len(points) + 1)))
        sizes = np.bincount(labels).astype(np.float32)
        labels = _nearest(points, (members @ points)[sizes > 0] / sizes[sizes > 0, None])
    return labels


def _labels(points: Floats, size: int, random: np.random.Generator) -> Ints:
    count = round(len(points) / size)
    if count <= _MOST_AT_ONCE:
        return kmeans(points, count, random)
    parts = kmeans(points, 2 * count // _MOST_AT_ONCE, random)
    labels = np.zeros(len(points), np.intp)
    if (parts != parts[0]).any():  # equal points cannot be split
        for part in np.unique(parts):
            inside = parts == part
            labels[inside] = labels.max() + 1 + _labels(points[inside], size, random)
    return labels


def _nearest(points: Floats, centres: Floats) -> Ints:
    halves = squared_lengths(centres) / 2
    labels = np.empty(len(points), np.intp)
    step = _CACHED_SCORES // len(centres)
    for start in range(0, len(points), step):
        scores = points[start : start + step] @ centres.T
        scores -= halves
        labels[start : start + step] = scores.argmax(axis=1)
    return labels
