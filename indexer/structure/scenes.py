"""Scenes by merging neighbouring groups, and their representative groups (ClassMiner 3.4)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.structure.entropy import entropy_threshold
from indexer.structure.labels import number_runs
from indexer.structure.similarity import BLOCK, Similarity, group_similarities, group_similarity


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
