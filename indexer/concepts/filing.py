"""Where each shot of a video is filed, and what else it may show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shots import Pin
from catalog.vocabulary import Event, Span
from indexer.concepts.scorer import (
    DETECTED_ODDS,
    NEVER,
    SCENE_BONUS,
    Detections,
    Scorer,
)
from indexer.pins import reached

# A scene plainly shows a concept where this share of its shots have these log-odds. Smoke or a
# soiled lens in the middle of an operation then needs less evidence to be doubted.
_PLAIN_ODDS = 2.0
_PLAIN_SHARE = 1 / 3


@dataclass(frozen=True, slots=True)
class Filing:
    """One row per shot. Columns are positions in the hierarchy."""

    concept: Ints  # (shots,), never a tag
    scores: Floats  # 0 to 1; a concept's is the best in its subtree
    tags: Mask
    possible: Mask  # includes `concept` and `tags`, but not their ancestors


class _Pinned(NamedTuple):
    """What pins say, each (positions, shots). Absence extends to a concept's subtree."""

    maybe_present: Mask
    present: Mask  # surely, and not contradicted
    maybe_absent: Mask
    absent: Mask  # surely, and not contradicted


def file_shots(
    scorer: Scorer,
    embeddings: Floats,
    keyframe_shots: Ints,
    spans: Sequence[Span] | Floats,
    scene_of_shot: Ints,
    pins: Sequence[Pin] = (),
    is_whole: Mask | None = None,
) -> Filing:
    """File one video's shots by its keyframe embeddings (k, d), of which each names its shot.

    One that is not of a whole frame only raises doubt. A shot without any is unsorted, and may
    show anything.
    """
    hierarchy = scorer.hierarchy
    bounds = np.asarray(spans, np.float64).reshape(-1, 2)
    shots = np.arange(len(bounds))
    evidence = scorer.weigh(embeddings)
    pinned = _read_pins(hierarchy, bounds, pins)

    frames = slice(None) if is_whole is None or is_whole.all() else is_whole
    keyframes = np.bincount(keyframe_shots[frames], minlength=len(shots))

    def shot_means(values: Floats) -> Floats:
        totals = _totals(values[:, frames], keyframe_shots[frames], len(shots))
        means: Floats = totals / np.maximum(keyframes, 1)
        return means

    odds = np.where(keyframes > 0, shot_means(evidence.odds), NEVER)
    preference = odds + SCENE_BONUS * _scene_support(scorer, odds, scene_of_shot)
    # A label closes the shot to a deny, so what is too weak for doubt is too weak for a label.
    needed = shot_means(evidence.needed[np.newaxis])
    fits = odds >= np.maximum(needed, scorer.calibration.plausible_odds)
    fits &= ~hierarchy.is_tag[:, None]
    tagged = (odds >= np.maximum(needed, DETECTED_ODDS)) & hierarchy.is_tag[:, None]

    is_plain = _scene_means(odds >= _PLAIN_ODDS, scene_of_shot) >= _PLAIN_SHARE
    lenience = scorer.calibration.scene_doubt * is_plain[:, keyframe_shots]
    evidence = evidence._replace(doubt_odds=evidence.doubt_odds + lenience)
    doubted = _doubted(scorer, evidence, pinned.absent[:, keyframe_shots])
    possible = (_totals(doubted, keyframe_shots, len(shots)) > 0) | (keyframes == 0)
    possible[_choose(hierarchy, preference, fits), shots] = True
    possible = (possible & ~pinned.absent) | pinned.maybe_present

    subjects = _narrowest(scorer, pinned.present & ~hierarchy.is_tag[:, None])
    candidates = np.where(subjects.any(axis=0), subjects, fits & ~pinned.maybe_absent)
    concept = _choose(hierarchy, preference, candidates)
    possible[concept, shots] = True
    tagged = (tagged & ~pinned.maybe_absent) | (pinned.present & hierarchy.is_tag[:, None])

    scores = np.select([pinned.present, pinned.absent], [1, 0], probability(odds))
    scores = np.maximum(scores, scorer.best_below(scores)).astype(np.float32)
    return Filing(concept, scores.T.copy(), tagged.T.copy(), possible.T.copy())


def _read_pins(hierarchy: Hierarchy, shots: Floats, pins: Sequence[Pin]) -> _Pinned:
    present: dict[int, list[Pin]] = {}
    absent: dict[int, list[Pin]] = {}
    for pin in pins:
        if isinstance(pin.label, Event):
            continue
        reach = [pin.label] if pin.present else np.flatnonzero(hierarchy.subtree(pin.label))
        for position in reach:
            (present if pin.present else absent).setdefault(int(position), []).append(pin)

    maybe_present, surely_present = reached(shots, present, len(hierarchy))
    maybe_absent, surely_absent = reached(shots, absent, len(hierarchy))
    return _Pinned(
        maybe_present,
        surely_present & ~maybe_absent,
        maybe_absent,
        surely_absent & ~maybe_present,
    )


def _doubted(scorer: Scorer, evidence: Detections, absent: Mask) -> Mask:
    """(positions, keyframes): the doubts that no narrower suspect explains better.

    An ultrasound scan also looks like `medicine`. Were both doubted, no exception to a deny on
    `medicine` could open it. The narrower one stays, so a deny on the whole subtree still holds.
    """
    suspects = np.where(evidence.doubt & ~absent, evidence.odds, -np.inf)
    return suspects > scorer.best_below(suspects)


def _scene_support(scorer: Scorer, odds: Floats, scene_of_shot: Ints) -> Floats:
    """(positions, shots): the mean score of each concept's cluster over the shot's scene.

    A scene of sport favours whichever sport a shot shows, but cannot make it fit one.
    """
    scores = probability(np.maximum(odds, scorer.best_below(odds)))
    support: Floats = _scene_means(scores, scene_of_shot)[scorer.clusters]
    return support


def _scene_means(values: Floats | Mask, scene_of_shot: Ints) -> Floats:
    """For values (positions, shots), the mean over each shot's scene."""
    _, scene, sizes = np.unique(scene_of_shot, return_inverse=True, return_counts=True)
    means: Floats = (_totals(values, scene, len(sizes)) / sizes)[:, scene]
    return means


def _narrowest(scorer: Scorer, concepts: Mask) -> Mask:
    if not concepts.any():
        return concepts
    return concepts & (scorer.best_below(concepts.astype(np.float32)) < 1)


def _choose(hierarchy: Hierarchy, preference: Floats, candidates: Mask) -> Ints:
    best = np.where(candidates, preference, -np.inf).argmax(axis=0)
    return np.where(candidates.any(axis=0), best, hierarchy.unsorted)


def _totals(values: Floats | Mask, groups: Ints, count: int) -> Floats:
    """Sum the columns of (positions, n) by their group, into (positions, count)."""
    order = np.argsort(groups, kind="stable")
    found, firsts = np.unique(groups[order], return_index=True)
    totals = np.zeros((len(values), count), np.float32)
    totals[:, found] = np.add.reduceat(values[:, order], firsts, axis=1, dtype=np.float32)
    return totals


def probability(odds: Floats) -> Floats:
    scores: Floats = 1 / (1 + np.exp(-np.maximum(odds, NEVER)))
    return scores
