"""Any number of vectors that are distributed as some real ones are, and are no copies of them."""

import numpy as np

from catalog.arrays import unit_rows
from indexer.tree.kmeans import partition
from indexer.tree.spaces import chunks
from ops.bench.index.vectors import Vectors, file_under

COMPONENT_SIZE = 400


def generate(real: Vectors, count: int, random: np.random.Generator) -> Vectors:
    """Draw from a mixture of Gaussians, each with the full covariance of some real neighbours."""
    clusters = real.clusters()
    components = []
    for cluster in np.unique(clusters):
        rows = np.flatnonzero(clusters == cluster)
        order, sizes = partition(real.vectors[rows], COMPONENT_SIZE, random)
        components += np.split(rows[order], np.cumsum(sizes)[:-1])
    shares = np.array([len(rows) for rows in components]) / len(clusters)
    source = random.choice(len(components), count, p=shares)
    vectors = np.empty((count, real.vectors.shape[1]), np.float32)
    for number, rows in enumerate(components):
        mean = real.vectors[rows].mean(axis=0)
        deviations = (real.vectors[rows] - mean) / len(rows) ** 0.5
        drawn = np.flatnonzero(source == number)
        for part in chunks(len(drawn)):
            weights = random.standard_normal((len(drawn[part]), len(rows)), np.float32)
            vectors[drawn[part]] = unit_rows(mean + weights @ deviations)
    return file_under(vectors, clusters[[rows[0] for rows in components]][source], random)
