"""All of a hierarchy's detectors, applied to keyframes at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.hierarchy import ROOT, Hierarchy
from indexer.concepts.detector import Detector
from indexer.concepts.reference import NONE_OF_THESE, cosine_of, reference_level, siglip_logits

NEVER = -50.0
"""The log-odds of what has no detector."""

# docs/benchmarks/concepts.md measures what these thresholds file and withhold.
PLAUSIBLE_ODDS = -3.0
"""Enough to file a shot that fits nothing better, and to raise doubt."""

DETECTED_ODDS = -2.0
"""Enough to say that a concept is there, whatever else is: the threshold of a tag."""

SCENE_BONUS = 2.0
"""The most log-odds that a shot's scene adds to a concept in filing."""

_DOUBT_ODDS = -5.0  # enough to raise doubt, in odds that count the lexicon at half its weight
_KEYFRAMES_AT_ONCE = 512  # bounds the memory of the logits of every description

LEAST_DOUBTED_COSINE = (
    cosine_of(min(PLAUSIBLE_ODDS + NONE_OF_THESE, _DOUBT_ODDS + NONE_OF_THESE / 2)) - 1e-4
)
"""Below it, with room for rounding, a description raises no doubt whatever the lexicon says."""


class Detections(NamedTuple):
    """Both (detectors, keyframes)."""

    odds: Floats  # log-odds against the reference lexicon
    doubt: Mask  # whether the keyframe may show the concept


def weigh(detectors: Sequence[Detector], reference: Floats, embeddings: Floats) -> Detections:
    """Each detector's evidence in keyframes (k, d), whatever the other detectors are."""
    return _DetectorStack(detectors, reference).weigh(embeddings)


class Scorer:
    """Make one for a hierarchy and keep it. `detectors` has one entry per position."""

    def __init__(
        self, hierarchy: Hierarchy, detectors: Sequence[Detector], reference: Floats
    ) -> None:
        if len(detectors) != len(hierarchy):
            raise ValueError(f"{len(detectors)} detectors for {len(hierarchy)} concepts")
        self.hierarchy = hierarchy
        self.weigh = _DetectorStack(detectors, reference).weigh
        parents = enumerate(hierarchy.parents.tolist())
        self._upward = [(child, parent) for child, parent in parents if parent != ROOT][::-1]
        self.clusters = np.arange(len(hierarchy))  # the top-level concept above each position
        for child, parent in reversed(self._upward):
            self.clusters[child] = self.clusters[parent]

    def best_below(self, values: Floats) -> Floats:
        """For values (positions, n), each concept's greatest among its descendants."""
        best = np.full_like(values, -np.inf)
        for child, parent in self._upward:
            np.maximum(best[parent], np.maximum(best[child], values[child]), out=best[parent])
        return best


class _DetectorStack:
    def __init__(self, detectors: Sequence[Detector], reference: Floats) -> None:
        counts = np.array([len(detector.descriptions) for detector in detectors])
        self._size = len(detectors)
        self._described = np.flatnonzero(counts)
        self._firsts = (np.cumsum(counts) - counts)[self._described]
        self._descriptions = np.concatenate([detector.descriptions for detector in detectors])
        self._taught = {row: d for row, d in enumerate(detectors) if len(d.pulls)}
        self._reference = reference

    def weigh(self, embeddings: Floats) -> Detections:
        shape = (self._size, len(embeddings))
        evidence = Detections(np.empty(shape, np.float32), np.empty(shape, np.bool_))
        for first in range(0, len(embeddings), _KEYFRAMES_AT_ONCE):
            block = slice(first, first + _KEYFRAMES_AT_ONCE)
            evidence.odds[:, block], evidence.doubt[:, block] = self._weigh_block(embeddings[block])
        return evidence

    def _weigh_block(self, embeddings: Floats) -> Detections:
        logits = np.full((self._size, len(embeddings)), NEVER, np.float32)
        by_description = siglip_logits(self._descriptions, embeddings)
        logits[self._described] = np.maximum.reduceat(by_description, self._firsts)
        level = reference_level(self._reference, embeddings)
        odds = logits - level
        # The lexicon may describe most of a picture, as when an operation is inset in a slide.
        # So doubt also arises from odds that count the lexicon at half its weight.
        doubt = np.maximum(odds - PLAUSIBLE_ODDS, logits - level / 2 - _DOUBT_ODDS)
        for row, detector in self._taught.items():
            correction = detector.correction(embeddings)
            odds[row] += correction
            doubt[row] += np.maximum(correction, 0)  # teaching never costs a deny its recall
        return Detections(odds, doubt >= 0)
