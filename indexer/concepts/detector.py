"""What recognises one concept: its descriptions, corrected near the pictures it was taught."""

from dataclasses import dataclass, field, replace

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.blame import blaming
from catalog.hierarchy import UNSORTED, Concept
from indexer.concepts.encoder import DIMENSIONS, Encoder
from indexer.concepts.reference import cosines, embed_reference, reference_level, siglip_logits
from indexer.media.stills import read_picture

_SHARPNESS = 5.0  # an example's pull halves with every 0.14 of cosine
_SMOOTHING = 0.05  # the ridge: small, so that a lone example gets 95% of the pull that it needs
# The log-odds that examples are pulled to: well past the thresholds, so that pictures like them,
# which get only a part of the pull, cross too.
_PRESENT_ODDS = 4.0
_ABSENT_ODDS = -7.0


@dataclass(frozen=True, slots=True, eq=False)
class Detector:
    """Valid for one model only. It knows nothing of other concepts."""

    descriptions: Floats  # (m, d) text embeddings
    examples: Floats = field(default_factory=lambda: np.empty((0, DIMENSIONS), np.float32))
    pulls: Floats = field(default_factory=lambda: np.empty(0, np.float32))  # one per example
    quality: float = 1.0  # held-out F1, where it has been measured

    def correction(self, embeddings: Floats) -> Floats:
        """What the examples add to the log-odds of pictures (k, d). It fades with distance."""
        return (_likeness(embeddings, self.examples) @ self.pulls).astype(np.float32)

    def sees_as(self, other: "Detector") -> bool:
        """Whether the two find the same evidence in every picture."""
        return (
            np.array_equal(self.descriptions, other.descriptions)
            and np.array_equal(self.examples, other.examples)
            and np.array_equal(self.pulls, other.pulls)
        )


def build_detector(concept: Concept, encoder: Encoder) -> Detector:
    """A concept without descriptions is described by its name."""
    if concept.path == UNSORTED:
        return Detector(np.empty((0, DIMENSIONS), np.float32))
    name = concept.path.rpartition("/")[2].replace("_", " ").replace("-", " ")
    detector = Detector(encoder.embed_phrases(concept.descriptions or [name]))
    if not concept.examples:
        return detector
    examples = embed_examples(concept, encoder)
    return fit(detector, embed_reference(encoder), examples, np.ones(len(examples), np.bool_))


def embed_examples(concept: Concept, encoder: Encoder) -> Floats:
    """(examples, d)."""
    embeddings = np.empty((len(concept.examples), DIMENSIONS), np.float32)
    for row, example in enumerate(concept.examples):
        with blaming(f'example {row + 1} of "{concept.path}"'):
            embeddings[row] = encoder.embed_picture(read_picture(example))
    return embeddings


def fit(detector: Detector, reference: Floats, examples: Floats, present: Mask) -> Detector:
    """The detector's descriptions with these examples (e, d) in place of any earlier ones.

    Kernel ridge regression learns how far the descriptions fall short on each example. It has no
    intercept, so unlike a linear probe it changes nothing for pictures unlike all the examples.
    """
    from sklearn.kernel_ridge import KernelRidge

    odds = siglip_logits(detector.descriptions, examples).max(axis=0)
    odds -= reference_level(reference, examples)
    wanted = np.where(present, np.maximum(odds, _PRESENT_ODDS), np.minimum(odds, _ABSENT_ODDS))
    ridge = KernelRidge(alpha=_SMOOTHING, kernel="precomputed")
    ridge.fit(_likeness(examples, examples), wanted - odds)
    pulls = ridge.dual_coef_.astype(np.float32)
    return replace(detector, examples=examples.astype(np.float32), pulls=pulls)


def _likeness(first: Floats, second: Floats) -> Floats:
    """The Gaussian kernel between unit vectors."""
    likeness: Floats = np.exp(_SHARPNESS * (cosines(first, second) - 1))
    return likeness
