"""A toy embedding space in which every concept has an axis, so that tests can set its log-odds."""

import numpy as np

from catalog.hierarchy import UNSORTED, Concept, Hierarchy
from indexer.calibrations import FIRST, NEWEST
from indexer.concepts.detector import Detector
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.reference import Reference, reference_level, siglip_logits
from indexer.concepts.scorer import Scorer

SUBJECTS = ("med", "med/surgery", "med/surgery/eye", "med/anatomy", "sport", "sport/golf", "food")
TAGS = ("blood",)
AXES = np.eye(DIMENSIONS, dtype=np.float32)
REFERENCE = Reference(NEWEST, lexicon=AXES[-1:], rivals=AXES[:0])
_AXIS_OF = {path: axis for axis, path in enumerate(SUBJECTS + TAGS)}
_AT_ZERO, _AT_ONE = siglip_logits(AXES[:1], AXES[[1, 0]])[0]


def toy_scorer(paths=SUBJECTS + TAGS, reference=REFERENCE):
    concepts = [Concept(path, is_tag=path in TAGS) for path in paths]
    detectors = [Detector(AXES[[_AXIS_OF[path]]]) for path in paths]
    hierarchy = Hierarchy([*concepts, Concept(UNSORTED)])
    return Scorer(hierarchy, [*detectors, Detector(AXES[:0])], reference)


FIRST_SCORER = toy_scorer(reference=REFERENCE._replace(calibration=FIRST))


def keyframe(odds, lexicon_logit=-4.0):
    """A unit vector with these log-odds by path, and far lower ones for the other concepts."""
    vector = np.zeros(DIMENSIONS, np.float32)
    vector[-1] = _cosine(lexicon_logit)
    level = reference_level(REFERENCE.lexicon, vector[None])[0]
    for path, value in odds.items():
        vector[_AXIS_OF[path]] = _cosine(level + value)
    vector[-2] = np.sqrt(1 - vector @ vector)
    return vector


def _cosine(logit):
    return (logit - _AT_ZERO) / (_AT_ONE - _AT_ZERO)
