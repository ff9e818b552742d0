"""Videos whose keyframes are made to show chosen concepts, filed by the real detectors."""

from dataclasses import replace

import numpy as np

from indexer.labelling import label_video
from indexer.mined import Keyframes
from ops.bench.generated_videos import SHOT_SECONDS, add_generated, generated_video

CORNER = (0.5, 0.25, 1.0, 0.75)
SURGERY = "medicine/surgery/open"
_AXES = []  # the same for every default hierarchy


def filer_of(library):
    with library.engine.connect() as connection:
        return library.models.filer(connection)


def _axes_of_texts(filer):
    if not _AXES:
        texts = np.concatenate(
            [*(d.descriptions for d in filer.detectors), *filer.scorer.reference[1:]]
        )
        _AXES.extend(np.linalg.eigh(texts.T @ texts))
    return _AXES


def sight(filer, cosines):
    """A unit vector with these cosines to some concepts or rivals, and nearly 0 to all else."""
    described = zip(filer.stored.hierarchy.concepts, filer.detectors, strict=True)
    texts = {
        concept.path: own.descriptions[0] for concept, own in described if len(own.descriptions)
    }
    texts |= zip(filer.scorer.calibration.rivals, filer.scorer.reference.rivals, strict=True)
    wanted, (spread, axes) = np.array([texts[name] for name in cosines]), _axes_of_texts(filer)
    own = (wanted @ axes / (spread + 0.01)) @ axes.T
    vector = np.linalg.solve(wanted @ own.T, list(cosines.values())) @ own
    return (vector + np.sqrt(1 - vector @ vector) * axes[:, 0]).astype(np.float32)


def with_insets(mined, insets):
    """Each is a shot, a time and an embedding, and lies in `CORNER`."""
    whole = mined.keyframes
    own = zip(whole.shots, whole.times, whole.embeddings, whole.regions, strict=True)
    rows = sorted([*own, *((*inset, CORNER) for inset in insets)], key=lambda row: row[1])
    return replace(mined, keyframes=Keyframes(*map(np.array, zip(*rows, strict=True))))


def add_sights(library, name, shots, insets=()):
    """`shots` has each one's cosines, and `insets` a time and cosines for each."""
    filer = filer_of(library)
    mined = with_insets(
        generated_video(np.array([sight(filer, cosines) for cosines in shots])),
        [(int(time // SHOT_SECONDS), time, sight(filer, cosines)) for time, cosines in insets],
    )
    add_generated(library, name, mined, label_video(filer.scorer, mined.shots, mined.keyframes, ()))
