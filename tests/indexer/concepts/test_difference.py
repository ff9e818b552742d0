import numpy as np
import pytest

from catalog.hierarchy import UNSORTED, Concept, Hierarchy
from catalog.shot_table import COLUMNS, ShotTable, bit_sets
from indexer.calibrations import FIRST
from indexer.concepts.detector import Detector
from indexer.concepts.difference import Difference
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.filing import file_shots
from indexer.concepts.reference import Reference, cosine_of
from indexer.concepts.scorer import Scorer, least_noticed_cosine, noticed

AXES = np.eye(8, DIMENSIONS, dtype=np.float32)
REFERENCE = Reference(FIRST, lexicon=AXES[-1:], rivals=AXES[:0])
SHOTS = 4000
SCENES = np.arange(SHOTS) // 4
HIERARCHY = Hierarchy(map(Concept, [UNSORTED, "a", "a/x", "b", "b/y", "c"]))


def keyframes(logits):
    """With these logits along the first axes. The lexicon sees nothing, so odds are 6 more."""
    return (cosine_of(logits) @ AXES[: logits.shape[1]] - REFERENCE.lexicon).astype(np.float32)


def filed(detectors, embeddings):
    scorer = Scorer(HIERARCHY, detectors, REFERENCE)
    return file_shots(scorer, embeddings, np.arange(SHOTS), np.zeros((SHOTS, 2)), SCENES)


@pytest.mark.parametrize("changed", [[2], [2, 4]])
@pytest.mark.parametrize("strength", [-8.9, -6, 1])
def test_without_a_doubt_only_contested_shots_change_their_concept(changed, strength):
    random = np.random.default_rng(0)
    logits = np.where(
        random.random((SHOTS, 7)) < 0.5, random.normal(strength, 0.2, (SHOTS, 7)), -30
    )
    # `a/x` and `b/y`, before and after: never in doubt, and either nearly so or far from it.
    logits[:, 3:] = random.choice([-30, -9.01], (SHOTS // 4, 4))[SCENES]
    old = [Detector(AXES[:0]), *(Detector(AXES[[axis]]) for axis in (0, 3, 1, 4, 2))]
    new = [Detector(AXES[[4 + p // 2]]) if p in changed else d for p, d in enumerate(old)]
    before, after = filed(old, keyframes(logits)), filed(new, keyframes(logits))
    columns = dict.fromkeys(COLUMNS, np.zeros(SHOTS, np.int64))
    shots = ShotTable(**columns | {"scene": SCENES, "concept": before.concept})
    rounded = before.scores.astype(np.float16).astype(np.float32)

    difference = Difference.between(HIERARCHY, old, HIERARCHY, new, np.arange(len(old)))
    contested = difference.contested(shots, lambda position: rounded[:, position], FIRST)

    tipped = before.concept != after.concept
    assert tipped.any()
    assert contested[tipped].all()
    assert contested.mean() < 0.5
    assert (bit_sets(before.possible) == bit_sets(after.possible))[~tipped].all()


def test_the_least_noticed_cosine_is_the_edge_of_what_is_noticed():
    embeddings = (
        np.outer(least_noticed_cosine(FIRST) + np.array([0, 2e-4]), AXES[0]) - REFERENCE.lexicon
    )

    found = noticed([Detector(AXES[:1])], REFERENCE, embeddings.astype(np.float32))

    assert found.tolist() == [False, True]
