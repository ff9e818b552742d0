"""A set for `shotbase bench index --vectors`, mined from video."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.offline_filing import OfflineFiler
from catalog.vocabulary import Progress


def write_vector_set(
    filer: OfflineFiler, videos: Sequence[Path], out: Path, progress: Progress
) -> int:
    """Every keyframe, so with the near-duplicates of long takes. Returns their number.

    Its label is the cluster under which its shot is filed.
    """
    embeddings, clusters = [], []
    for done, path in enumerate(videos, 1):
        footage = filer.read(path)
        embeddings.append(footage.keyframes.embeddings)
        concepts = filer.footage(footage).concept[footage.keyframes.shots]
        clusters.append(filer.scorer.clusters[concepts])
        progress(done / len(videos))
    with out.open("wb") as file:
        np.savez(file, x=np.concatenate(embeddings), y=np.concatenate(clusters))
    return sum(map(len, embeddings))
