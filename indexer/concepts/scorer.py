"""All of a hierarchy's detectors, applied to keyframes at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.hierarchy import ROOT, Hierarchy
from indexer.calibrations import Calibration
from indexer.concepts.detector import Detector
from indexer.concepts.reference import (
    NONE_OF_THESE,
    Reference,
    cosine_of,
    reference_level,
    siglip_logits,
)

NEVER = -50.0
"""The log-odds of what has no detector."""

DETECTED_ODDS = -2.0
"""Enough to say that a concept is there, whatever else is: the threshold of a tag."""

SCENE_BONUS = 2.0
"""The most log-odds that a shot's scene adds to a concept in filing."""

_KEYFRAMES_AT_ONCE = 512  # bounds the memory of the logits of every description


def least_noticed_cosine(calibration: Calibration) -> float:
    """Below it, with room for rounding, no description is `noticed` whatever the lexicon says."""
    doubted = (threshold + weight * NONE_OF_THESE for weight, threshold in calibration.doubt_tests)
    return cosine_of(min(calibration.plausible_odds + NONE_OF_THESE, *doubted)) - 1e-4


class Detections(NamedTuple):
    odds: Floats  # (detectors, keyframes): log-odds against the reference lexicon
    doubt_odds: Floats  # the same but for what teaching took away: it never costs a deny its recall
    needed: Floats  # (keyframes,): the odds that raise doubt in each

    @property
    def doubt(self) -> Mask:
        """(detectors, keyframes): whether the keyframe may show the concept."""
        return self.doubt_odds >= self.needed


def weigh(detectors: Sequence[Detector], reference: Reference, embeddings: Floats) -> Detections:
    """Each detector's evidence in keyframes (k, d), whatever the other detectors are."""
    return _DetectorStack(detectors, reference).weigh(embeddings)


class Scorer:
    """Make one for a hierarchy and keep it. `detectors` has one entry per position."""

    def __init__(
        self, hierarchy: Hierarchy, detectors: Sequence[Detector], reference: Reference
    ) -> None:
        if len(detectors) != len(hierarchy):
            raise ValueError(f"{len(detectors)} detectors for {len(hierarchy)} concepts")
        self.hierarchy = hierarchy
        self.reference = reference
        self.calibration = reference.calibration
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
    def __init__(self, detectors: Sequence[Detector], reference: Reference) -> None:
        counts = np.array([len(detector.descriptions) for detector in detectors])
        self._size = len(detectors)
        self._described = np.flatnonzero(counts)
        self._firsts = (np.cumsum(counts) - counts)[self._described]
        self._descriptions = np.concatenate([detector.descriptions for detector in detectors])
        self._taught = {row: d for row, d in enumerate(detectors) if len(d.pulls)}
        self._reference = reference

    def weigh(self, embeddings: Floats) -> Detections:
        count = len(embeddings)
        odds, doubt_odds = np.empty((2, self._size, count), np.float32)
        evidence = Detections(odds, doubt_odds, np.empty(count, np.float32))
        for first in range(0, count, _KEYFRAMES_AT_ONCE):
            block = slice(first, first + _KEYFRAMES_AT_ONCE)
            for whole, part in zip(evidence, self._weigh_block(embeddings[block]), strict=True):
                whole[..., block] = part
        return evidence

    def _weigh_block(self, embeddings: Floats) -> Detections:
        logits = np.full((self._size, len(embeddings)), NEVER, np.float32)
        by_description = siglip_logits(self._descriptions, embeddings)
        logits[self._described] = np.maximum.reduceat(by_description, self._firsts)
        calibration, lexicon, rivals = self._reference
        level = reference_level(lexicon, embeddings)
        odds = logits - level
        doubt_odds = odds.copy()
        for row, detector in self._taught.items():
            correction = detector.correction(embeddings)
            odds[row] += correction
            doubt_odds[row] += np.maximum(correction, 0)
        all_else = reference_level(np.concatenate([lexicon, rivals]), embeddings)
        passing = [threshold + weight * all_else for weight, threshold in calibration.doubt_tests]
        return Detections(odds, doubt_odds, np.min(passing, axis=0) - level)


def noticed(detectors: Sequence[Detector], reference: Reference, embeddings: Floats) -> Mask:
    """(keyframes,): whether one of the detectors sees enough there to file, tag or doubt a shot."""
    evidence = weigh(detectors, reference, embeddings)
    plausible = evidence.odds >= reference.calibration.plausible_odds
    return np.asarray((evidence.doubt | plausible).any(axis=0))
