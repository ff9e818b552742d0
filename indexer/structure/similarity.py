"""How alike shots and groups are (ClassMiner, Eq. 8 and 9). A group is an array of shots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from catalog.arrays import Floats, Ints, Mask, unit_rows
from catalog.shots import Shot
from indexer.structure.visual import COLOUR_BINS

COLOUR_SHARE = 0.3  # of the similarity of two shots; the rest is their embeddings'
SIGLIP_UNRELATED = 0.6  # see `ShotFeatures.unrelated`
# Shares of that distance:
ALIKE = 0.55  # nearer shots share a group, and nearer scenes a cluster
SAME_VIEW = 0.25  # the paper's Th: nearer shots show one view

Similarity: TypeAlias = Callable[[Ints, Ints], Floats]
"""Gives the (a, b) matrix between two lists of shots, so that no caller needs all pairs at once."""

BLOCK = 256  # shots compared at once with a list of any length


@dataclass(frozen=True, slots=True)
class ShotFeatures:
    """Shots of one video in time order, all of them or any subset.

    `unrelated` is the usual cosine distance in `appearance` between shots of different videos.
    It depends on the embedding model, and every threshold is a fraction of it.
    """

    shots: Sequence[Shot]
    visual: Floats  # (shots, 266): the colour histogram, then the texture
    semantic: Floats  # (shots, d): unit rows
    unrelated: float = SIGLIP_UNRELATED

    def __len__(self) -> int:
        return len(self.shots)

    def subset(self, rows: Ints | Mask) -> "ShotFeatures":
        shots = [self.shots[row] for row in np.arange(len(self))[rows]]
        return ShotFeatures(shots, self.visual[rows], self.semantic[rows], self.unrelated)

    def durations(self) -> Floats:
        return np.array([shot.end - shot.start for shot in self.shots])

    def appearance(self) -> Floats:
        """(shots, d + 256) unit rows, whose dot product blends meaning and colour."""
        colour = np.sqrt(COLOUR_SHARE * self.visual[:, :COLOUR_BINS])
        meaning = (1 - COLOUR_SHARE) ** 0.5 * self.semantic
        return unit_rows(np.hstack([meaning, colour], dtype=np.float32))


def cosine(vectors: Floats) -> Similarity:
    """The similarity of unit rows."""
    return lambda first, second: vectors[first] @ vectors[second].T


def blocks(shots: Ints) -> list[Ints]:
    return [shots[first : first + BLOCK] for first in range(0, len(shots), BLOCK)]


def shot_group_similarity(similarity: Similarity, shots: Ints, group: Ints) -> Floats:
    """Each shot's similarity to its best match in the group (Eq. 8)."""
    return np.concatenate([similarity(block, group).max(axis=1) for block in blocks(shots)])


def group_similarity(similarity: Similarity, first: Ints, second: Ints) -> float:
    """Mean best match of the smaller group's shots in the larger group (Eq. 9)."""
    smaller, larger = sorted((first, second), key=len)
    return float(shot_group_similarity(similarity, smaller, larger).mean())


def group_similarities(
    similarity: Similarity, firsts: Sequence[Ints], seconds: Sequence[Ints]
) -> Floats:
    """Eq. 9 between each of `firsts` and each of `seconds`, as a matrix (Eq. 12)."""
    forward = _mean_best_matches(similarity, firsts, seconds)
    backward = forward if firsts is seconds else _mean_best_matches(similarity, seconds, firsts)
    return np.where(_sizes(firsts)[:, None] <= _sizes(seconds), forward, backward.T)


def _mean_best_matches(
    similarity: Similarity, benchmarks: Sequence[Ints], others: Sequence[Ints]
) -> Floats:
    shots, other_shots = np.concatenate(benchmarks), np.concatenate(others)
    sizes, other_sizes = _sizes(benchmarks), _sizes(others)
    owners = np.repeat(np.arange(len(benchmarks)), sizes)
    other_starts = np.cumsum(other_sizes) - other_sizes
    totals = np.zeros((len(benchmarks), len(others)))
    for rows in blocks(np.arange(len(shots))):
        best = np.maximum.reduceat(similarity(shots[rows], other_shots), other_starts, axis=1)
        np.add.at(totals, owners[rows], best)
    return totals / sizes[:, None]


def _sizes(groups: Sequence[Ints]) -> Ints:
    return np.array([len(group) for group in groups])
