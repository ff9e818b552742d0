"""Groups, their classes, their merging and their representatives (ClassMiner 3.2 to 3.4)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.entropy import entropy_threshold
from indexer.structure.labels import number_runs
from indexer.structure.similarity import (
    BLOCK,
    Similarity,
    blocks,
    group_similarities,
    group_similarity,
)

REACH = 2  # how many shots to either side a shot is compared with
RIGHT_MARGIN = 0.1  # the paper's allowance under T2


class Correlations(NamedTuple):
    """For each shot i, best matches on either side of its start. A missing shot matches at 0."""

    left: Floats  # CL(i), Eq. 2
    right: Floats  # CR(i), Eq. 3
    next_left: Floats  # CL(i+1), Eq. 4
    next_right: Floats  # CR(i+1), Eq. 5

    def match_across(self) -> Floats:
        """The best match across the start of shot i, between the two shots on either side."""
        return np.maximum(self.left, self.next_left)

    def separation(self) -> Floats:
        """R(i), high where a shot is more like what follows than what precedes it (Eq. 6)."""
        return (self.right + self.next_right) / np.maximum(self.left + self.next_left, 1e-6)


def correlations(similarity: Similarity, count: int) -> Correlations:
    ahead = np.zeros((count + 2 * REACH, REACH + 2))  # [REACH + i, k]: shot i against shot i + k
    for block in blocks(np.arange(count)):
        matrix = similarity(block, np.arange(block[0], min(block[-1] + REACH + 2, count)))
        for step in range(1, REACH + 2):
            values = matrix.diagonal(step)
            ahead[REACH + block[: len(values)], step] = values

    def between(earlier: int, later: int) -> Floats:
        """For every i, shot i + earlier against shot i + later."""
        return ahead[REACH + earlier : REACH + earlier + count, later - earlier]

    return Correlations(
        left=np.maximum(between(-1, 0), between(-2, 0)),
        right=np.maximum(between(0, 1), between(0, 2)),
        next_left=np.maximum(between(-1, 1), between(-2, 1)),
        next_right=np.maximum(between(1, 2), between(1, 3)),
    )


def group_thresholds(around: Correlations) -> tuple[float, float]:
    """T1 on the separation factor and T2 on the correlations, by entropy."""
    t1 = entropy_threshold(around.separation()[1:-1])
    return t1, entropy_threshold(np.concatenate([around.left[1:], around.right[:-1]]))


def group_starts(around: Correlations, t1: float, t2: float) -> Mask:
    """The paper's procedure: a shot opens a group if it leans right, or resembles neither side."""
    is_separator = (around.right < t2) & (around.left < t2)
    starts: Mask = np.where(
        around.right > t2 - RIGHT_MARGIN, around.separation() > t1, is_separator
    )
    starts[:1] = True
    return starts


def shot_clusters(similarity: Similarity, group: Ints, threshold: float) -> list[Ints]:
    """The earliest shot left seeds a cluster, and absorbs those like it (3.2.1).

    A group of more than one cluster is temporally related; any other is spatially related.
    """
    clusters = []
    while len(group):
        absorbed = _like_seed(similarity, group, threshold)
        clusters.append(group[absorbed])
        group = group[~absorbed]
    return clusters


def is_temporal(similarity: Similarity, group: Ints, threshold: float) -> bool:
    """Whether `shot_clusters` would find more than one cluster."""
    return not _like_seed(similarity, group, threshold).all()


def representative_shot(similarity: Similarity, cluster: Ints, durations: Floats) -> int:
    """The shot most like the others of its cluster (Eq. 7), or the longer of two."""
    if len(cluster) <= 2:
        return int(cluster[durations[cluster].argmax()])
    means = np.concatenate([similarity(block, cluster).mean(axis=1) for block in blocks(cluster)])
    return int(cluster[means.argmax()])


def _like_seed(similarity: Similarity, group: Ints, threshold: float) -> Mask:
    alike = np.ones(len(group), np.bool_)
    if len(group) > 1:
        alike[1:] = similarity(group[:1], group[1:])[0] > threshold
    return alike


def neighbour_similarities(similarity: Similarity, groups: Sequence[Ints]) -> Floats:
    """SG(i), between each group and the next (Eq. 10)."""
    return np.array([group_similarity(similarity, *pair) for pair in pairwise(groups)])


def merge_groups(similarity: Similarity, groups: Sequence[Ints]) -> Ints:
    """The scene of each group: neighbours join where they are more alike than the threshold TG."""
    neighbours = neighbour_similarities(similarity, groups)
    return number_runs(np.append(True, neighbours <= entropy_threshold(neighbours)))[: len(groups)]


def representative_group(similarity: Similarity, groups: Sequence[Ints], durations: Floats) -> int:
    """Which group is most like the others (Eq. 11); of two, that with more shots, then time."""
    if len(groups) <= 2:
        return max(range(len(groups)), key=lambda i: (len(groups[i]), durations[groups[i]].sum()))
    means = [
        group_similarities(similarity, groups[first : first + BLOCK], groups).mean(axis=1)
        for first in range(0, len(groups), BLOCK)
    ]
    return int(np.concatenate(means).argmax())
