"""Sets for `shotbase bench index`: vectors mined from video, and texts to ask with."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.offline_filing import OfflineFiler
from benchmarks.search.texts import short_queries
from catalog.arrays import Floats, Picture
from catalog.vocabulary import Progress
from indexer.concepts.encoder import Encoder
from indexer.footage import KEYFRAME_SIDE
from indexer.media.frames import read_frames


def write_vector_set(
    encoder: Encoder, videos: Sequence[Path], out: Path, progress: Progress
) -> int:
    """Every keyframe, and a frame of each second. Returns their number.

    An hour has too few keyframes to need a tree. The other frames add the near-duplicates that an
    archive has from long takes, retakes and repeats. A label is the cluster of the frame's shot.
    """
    filer, embeddings, clusters = OfflineFiler(encoder), list[Floats](), []
    for done, path in enumerate(videos, 1):
        footage = filer.read(path)
        shots, starts = footage.keyframes.shots.tolist(), [shot.start for shot in footage.shots]
        embeddings += list(footage.keyframes.embeddings)
        for time, picture in _each_second(path):
            embeddings.append(encoder.embed_picture(picture))
            shots.append(np.searchsorted(starts[1:], time, "right"))
        clusters.append(filer.scorer.clusters[filer.footage(footage).concept[shots]])
        progress(done / len(videos))
    with out.open("wb") as file:
        np.savez(file, x=np.array(embeddings), y=np.concatenate(clusters))
    return len(embeddings)


def write_text_set(encoder: Encoder, out: Path) -> int:
    """The short queries of the search benchmark. Returns their number."""
    texts = [text for kind in short_queries().values() for text in kind]
    with out.open("wb") as file:
        np.save(file, [encoder.embed_text(text) for text in texts])
    return len(texts)


def _each_second(path: Path) -> Iterator[tuple[float, Picture]]:
    for frame in read_frames(path):
        if int(frame.time) != int(frame.end):
            yield frame.time, frame.picture(KEYFRAME_SIDE)
