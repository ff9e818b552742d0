"""Improving a detector from labelled pictures, and measuring whether that helped."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.errors import Refused
from indexer.concepts.detector import Detector, fit
from indexer.concepts.reference import Reference
from indexer.concepts.scorer import DETECTED_ODDS, weigh

MIN_SOURCES = 2
MAX_KEPT = 256  # of each label: scoring a keyframe costs one dot product per kept picture
_FOLDS = 5


@dataclass(frozen=True, slots=True)
class Quality:
    """How a detector does on labelled keyframes. Precision needs some that are labelled absent."""

    precision: float | None
    recall: float
    deny_recall: float  # the share of present keyframes that a deny would withhold

    @property
    def f1(self) -> float | None:
        if self.precision is None:
            return None
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


class Training(NamedTuple):
    detector: Detector
    before: Quality  # of the descriptions alone
    after: Quality  # each source judged by a detector that was not taught from it

    @property
    def improved(self) -> bool:
        """By F1, or by recall where precision is unknown; ties go by the recall of denies."""
        before, after = (
            (q.recall if q.f1 is None else q.f1, q.deny_recall) for q in (self.before, self.after)
        )
        return after > before


def train_detector(
    detector: Detector, reference: Reference, embeddings: Floats, present: Mask, sources: Ints
) -> Training:
    """Teach a detector afresh from pictures (k, d), in each of which the concept is present or not.

    `sources` (k,) tells where each comes from: one number per video, and one per example picture.
    What the detector was taught before is dropped, since it may have seen the held-out sources.
    """
    showing = np.unique(sources[present])
    if len(showing) < MIN_SOURCES:
        raise Refused(
            f"training needs the concept in at least {MIN_SOURCES} videos or example pictures, so "
            f"that one can be held out, and has it in {len(showing)}. Pin it as present in more "
            "videos, or add examples."
        )

    def taught(rows: Ints) -> Detector:
        kept = np.concatenate(
            [_spread(embeddings, rows[present[rows] == label]) for label in (True, False)]
        )
        return fit(detector, reference.lexicon, embeddings[kept], present[kept])

    # Sources that show the concept are dealt out first, so every fold leaves one to learn from.
    odds, doubt = np.empty(len(present), np.float32), np.empty(len(present), np.bool_)
    dealt = np.concatenate([showing, np.setdiff1d(sources, showing)])
    fold_of = {source: turn % _FOLDS for turn, source in enumerate(dealt)}
    folds = np.array([fold_of[source] for source in sources])
    for fold in np.unique(folds):
        held_out = folds == fold
        evidence = weigh([taught(np.flatnonzero(~held_out))], reference, embeddings[held_out])
        odds[held_out], doubt[held_out] = evidence.odds[0], evidence.doubt[0]
    after = _quality(odds, doubt, present)

    untaught = weigh([Detector(detector.descriptions)], reference, embeddings)
    before = _quality(untaught.odds[0], untaught.doubt[0], present)
    final = taught(np.arange(len(present)))
    return Training(replace(final, quality=1.0 if after.f1 is None else after.f1), before, after)


def _spread(embeddings: Floats, rows: Ints) -> Ints:
    """At most `MAX_KEPT` of the rows, each the farthest from those before it."""
    if len(rows) <= MAX_KEPT:
        return rows
    vectors = embeddings[rows]
    nearness = np.full(len(rows), -np.inf)
    chosen = []
    for _ in range(MAX_KEPT):
        chosen.append(nearness.argmin())
        nearness = np.maximum(nearness, vectors @ vectors[chosen[-1]])
    return rows[np.unique(chosen)]


def _quality(odds: Floats, doubt: Mask, present: Mask) -> Quality:
    detected = odds >= DETECTED_ODDS
    precision = float(present[detected].mean()) if detected.any() else 0.0
    return Quality(
        None if present.all() else precision,
        float(detected[present].mean()),
        float(doubt[present].mean()),
    )
