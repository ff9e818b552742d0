"""Clustered scenes, by the pairwise cluster scheme and cluster validity (ClassMiner 3.5)."""

from collections.abc import Sequence

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.structure.groups import representative_group
from indexer.structure.labels import renumber
from indexer.structure.similarity import Similarity, group_similarities

MOST_SCENES = 512  # clustered at once: the scheme needs all their pairs


def cluster_scenes(
    similarity: Similarity,
    scenes: Sequence[Sequence[Ints]],
    durations: Floats,
    *,
    alike: float = -np.inf,
) -> Ints:
    """The clustered scene of each scene, given as its groups.

    The paper always removes 30% to 50% of the scenes. Merging stops sooner if no two clusters
    are more similar than `alike`.
    """
    labels = np.arange(len(scenes))
    for first in range(0, len(scenes), MOST_SCENES):
        stretch = slice(first, first + MOST_SCENES)
        labels[stretch] = first + _most_valid(
            _SceneClusters(similarity, scenes[stretch], durations), alike
        )
    return renumber(labels)


def cluster_counts(scenes: int) -> range:
    """From Cmin to Cmax. The validity index needs at least two clusters."""
    return range(max(scenes // 2, 2), scenes * 7 // 10 + 1)


def validity(within: Floats, between: Floats) -> float:
    """The Davies-Bouldin index of N clusters; lower is better (Eq. 14).

    `within` (N,) holds the intra-cluster distances, `between` (N, N) the inter-cluster ones.
    """
    ratios = (within[:, None] + within) / np.maximum(between, 1e-6)
    np.fill_diagonal(ratios, 0)
    return float(ratios.max(axis=1).mean())


class _SceneClusters:
    """Clusters of scenes. A centroid is the representative of all the cluster's groups."""

    def __init__(
        self, similarity: Similarity, scenes: Sequence[Sequence[Ints]], durations: Floats
    ) -> None:
        self._similarity, self._scenes, self._durations = similarity, scenes, durations
        self._scene_centroids = [self._centroid(groups) for groups in scenes]
        self._centroids = list(self._scene_centroids)
        self.labels: Ints = np.arange(len(scenes))
        self.within = np.zeros(len(scenes))
        self.matrix = group_similarities(similarity, self._centroids, self._centroids)  # Eq. 13

    def nearest_pair(self) -> tuple[int, int]:
        firsts, seconds = np.triu_indices(len(self.matrix), 1)
        best = self.matrix[firsts, seconds].argmax()
        return int(firsts[best]), int(seconds[best])

    def merge(self, kept: int, later: int) -> None:
        self.labels = renumber(np.where(self.labels == later, kept, self.labels))
        del self._centroids[later]
        self.within = np.delete(self.within, later)
        self.matrix = np.delete(np.delete(self.matrix, later, axis=0), later, axis=1)

        inside = np.flatnonzero(self.labels == kept).tolist()
        centroid = self._centroid([group for scene in inside for group in self._scenes[scene]])
        self._centroids[kept] = centroid
        others = group_similarities(self._similarity, [centroid], self._centroids)[0]
        self.matrix[kept] = self.matrix[:, kept] = others
        own = [self._scene_centroids[scene] for scene in inside]  # for Eq. 15
        self.within[kept] = 1 - group_similarities(self._similarity, own, [centroid]).mean()

    def _centroid(self, groups: Sequence[Ints]) -> Ints:
        return groups[representative_group(self._similarity, groups, self._durations)]


def _most_valid(clustering: _SceneClusters, alike: float) -> Ints:
    """Merge the nearest pair again and again, and keep the most valid stage (Eq. 16)."""
    counts = cluster_counts(len(clustering.labels))
    stages = []
    while len(clustering.matrix) > counts.start:
        pair = clustering.nearest_pair()
        if clustering.matrix[pair] <= alike:
            break
        clustering.merge(*pair)
        if len(clustering.matrix) in counts:
            stages.append((validity(clustering.within, 1 - clustering.matrix), clustering.labels))
    return min(stages, key=lambda stage: stage[0])[1] if stages else clustering.labels
