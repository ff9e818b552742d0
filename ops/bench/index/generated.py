"""Any number of vectors that are distributed as some real ones are, and are no copies of them."""

import numpy as np

from catalog.arrays import Floats, Ints, unit_rows
from indexer.tree.kmeans import partition
from indexer.tree.spaces import chunks
from ops.bench.index.vectors import Vectors, file_under

COMPONENT_SIZE = 400


class Mixture:
    """Of Gaussians, each with the full covariance of some real neighbours."""

    def __init__(self, real: Vectors, random: np.random.Generator) -> None:
        self._real, clusters = real.vectors, real.clusters()
        self._components: list[Ints] = []
        for cluster in np.unique(clusters):
            rows = np.flatnonzero(clusters == cluster)
            order, sizes = partition(real.vectors[rows], COMPONENT_SIZE, random)
            self._components += np.split(rows[order], np.cumsum(sizes)[:-1])
        self._clusters = clusters[[rows[0] for rows in self._components]]

    def draw(self, count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
        """Also the cluster of each."""
        shares = np.array([len(rows) for rows in self._components]) / len(self._real)
        source = random.choice(len(shares), count, p=shares)
        vectors = np.empty((count, self._real.shape[1]), np.float32)
        for number, rows in enumerate(self._components):
            mean = self._real[rows].mean(axis=0)
            deviations = (self._real[rows] - mean) / len(rows) ** 0.5
            drawn = np.flatnonzero(source == number)
            for part in chunks(len(drawn)):
                weights = random.standard_normal((len(drawn[part]), len(rows)), np.float32)
                vectors[drawn[part]] = unit_rows(mean + weights @ deviations)
        return vectors, self._clusters[source]


def generate(real: Vectors, count: int, random: np.random.Generator) -> Vectors:
    return file_under(*Mixture(real, random).draw(count, random), random)
