"""`python -m benchmarks threads`: how good threads are, and what they cost."""

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.threads.cluster_threads import ClusterThreads, ThreadInput
from indexer.threads.distances import semantic_distance
from indexer.threads.memo import Memo
from indexer.threads.options import ThreadOptions


def threads_over(
    vectors: Floats, regions: Ints, members: Mask, options: ThreadOptions, memo: Memo
) -> ClusterThreads:
    """Semantic threads of shots that aired in the order of their rows."""
    ids = np.random.default_rng(0).permutation(len(vectors))
    distance = semantic_distance(options.distance, np.ones(vectors.shape[1]))
    inputs = ThreadInput(
        members, ids, regions, vectors.__getitem__, distance, ids, options.distance
    )
    return ClusterThreads(inputs, options, memo, by_air_time=np.sort)
