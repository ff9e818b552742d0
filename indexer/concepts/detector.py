"""What recognises one concept: its descriptions, corrected near the pictures it was taught."""

from dataclasses import dataclass, field, replace

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.blame import blaming
from catalog.hierarchy import UNSORTED, Concept
from indexer.concepts.encoder import DIMENSIONS, Encoder
from indexer.concepts.reference import cosines, embed_lexicon, reference_level, siglip_logits
from indexer.media.stills import read_picture

_SHARPNESS = 5.0  # an example's pull halves with every 0.14 of cosine
_SMOOTHING = 0.05  # the ridge: small, so that a lone example gets 95% of the pull that it needs
# The log-odds that examples are pulled to: well past the thresholds, so that pictures like them,
# which get only a part of the pull, cross too.
_PRESENT_ODDS = 4.0
_ABSENT_ODDS = -7.0
_SAME_PICTURE = 0.999  # cosine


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
    detector = Detector(encoder.embed_phrases(_phrases(concept)))
    if not concept.examples:
        return detector
    examples = embed_examples(concept, encoder)
    return fit(detector, embed_lexicon(encoder), examples, np.ones(len(examples), np.bool_))


def revise_detector(detector: Detector, old: Concept, new: Concept, encoder: Encoder) -> Detector:
    """For a concept's new descriptions and example pictures, with all else that it was taught.

    A pull makes up for what one wording lacks, so the pulls are fitted again.
    """
    # By the texts, since another processor embeds the same ones with other rounding.
    if _phrases(old) == _phrases(new) and old.examples == new.examples:
        return detector
    revised = replace(detector, descriptions=encoder.embed_phrases(_phrases(new)))
    lexicon = embed_lexicon(encoder)
    dropped, added = (
        embed_examples(
            replace(one, examples=tuple(p for p in one.examples if p not in others)), encoder
        )
        for one, others in ((old, new.examples), (new, old.examples))
    )
    kept = (cosines(detector.examples, dropped) < _SAME_PICTURE).all(axis=1)
    examples = np.concatenate([detector.examples[kept], added])
    if not len(examples):
        return Detector(revised.descriptions)
    present = np.concatenate([_taught_present(detector, lexicon)[kept], np.ones(len(added), bool)])
    return fit(revised, lexicon, examples, present)


def embed_examples(concept: Concept, encoder: Encoder) -> Floats:
    """(examples, d)."""
    embeddings = np.empty((len(concept.examples), DIMENSIONS), np.float32)
    for row, example in enumerate(concept.examples):
        with blaming(f'example {row + 1} of "{concept.path}"'):
            embeddings[row] = encoder.embed_picture(read_picture(example))
    return embeddings


def fit(detector: Detector, lexicon: Floats, examples: Floats, present: Mask) -> Detector:
    """The detector's descriptions with these examples (e, d) in place of any earlier ones.

    Kernel ridge regression learns how far the descriptions fall short on each example. It has no
    intercept, so unlike a linear probe it changes nothing for pictures unlike all the examples.
    """
    from sklearn.kernel_ridge import KernelRidge

    odds = _described_odds(detector, lexicon, examples)
    wanted = np.where(present, np.maximum(odds, _PRESENT_ODDS), np.minimum(odds, _ABSENT_ODDS))
    ridge = KernelRidge(alpha=_SMOOTHING, kernel="precomputed")
    ridge.fit(_likeness(examples, examples), wanted - odds)
    pulls = ridge.dual_coef_.astype(np.float32)
    return replace(detector, examples=examples.astype(np.float32), pulls=pulls)


def _phrases(concept: Concept) -> list[str]:
    """A concept without descriptions is described by its name."""
    if concept.path == UNSORTED:
        return []
    name = concept.path.rpartition("/")[2].replace("_", " ").replace("-", " ")
    return list(concept.descriptions or [name])


def _described_odds(detector: Detector, lexicon: Floats, pictures: Floats) -> Floats:
    logits = siglip_logits(detector.descriptions, pictures).max(axis=0)
    odds: Floats = logits - reference_level(lexicon, pictures)
    return odds


def _taught_present(detector: Detector, lexicon: Floats) -> Mask:
    """The labels of its examples, read back from the odds that `fit` pulled them to."""
    examples = detector.examples
    if not len(examples):
        return np.empty(0, np.bool_)
    pulled = detector.correction(examples) + _SMOOTHING * detector.pulls
    odds = _described_odds(detector, lexicon, examples) + pulled
    present: Mask = np.where(abs(pulled) > 0.01, pulled, odds) > 0
    return present


def _likeness(first: Floats, second: Floats) -> Floats:
    """The Gaussian kernel between unit vectors."""
    likeness: Floats = np.exp(_SHARPNESS * (cosines(first, second) - 1))
    return likeness
