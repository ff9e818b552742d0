"""Videos whose keyframes are made to show chosen concepts, filed by the real detectors."""

from dataclasses import replace

import numpy as np

from catalog.default_changes import first_default_hierarchy
from catalog.schema.mined import filings, runs
from indexer.labelling import label_video
from indexer.mined import Keyframes
from ops.bench.generated_videos import SHOT_SECONDS, add_generated, generated_video
from service.store.hierarchy import (
    delete_other_concepts,
    load_hierarchy,
    save_concepts,
    set_hierarchy_version,
)
from service.store.transactions import changing_content
from service.store.videos import load_videos

CORNER = (0.5, 0.25, 1.0, 0.75)
SURGERY = "medicine/surgery/open"
# The first calibration doubts it, and the second knows it for a look-alike.
RED_FLAG = {"nature/forest": 0.1, "a red flag": 0.12, SURGERY: 0.05}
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


def make_it_a_first_release(library):
    """Its calibration, its hierarchy and its runs. The shots are filed under those."""
    with changing_content(library.engine, alone=True) as connection:
        old = load_hierarchy(connection)
        ids = dict(zip((c.path for c in old.hierarchy.concepts), old.ids.tolist(), strict=True))
        kept = save_concepts(connection, first_default_hierarchy(), ids)
        connection.execute(filings.delete())
        delete_other_concepts(connection, kept)
        set_hierarchy_version(connection, old.version + 1, calibration=1)
        connection.execute(runs.update().values(mining_version=1))
        for video in load_videos(connection).values():
            library.models.filer(connection).refile(connection, video)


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
    add_generated(
        library, name, mined, label_video(filer.scorer, mined.shots, mined.keyframes.rounded(), ())
    )
