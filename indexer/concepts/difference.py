"""How two hierarchies differ, and so which shots they may label differently.

A detector knows nothing of the others. So a changed one reaches a shot in only two ways: it is
noticed in one of the shot's keyframes, or it moves the support that the shot's scene gives
to a cluster.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.hierarchy import ROOT, Hierarchy
from catalog.shot_table import ShotTable
from indexer.calibrations import NEWEST, Calibration
from indexer.concepts.detector import Detector
from indexer.concepts.filing import probability
from indexer.concepts.scorer import SCENE_BONUS

GONE = -2
"""The new position of a concept that was removed."""

_SCORE_ERROR = 1e-3  # relative; the index keeps scores as float16


@dataclass(frozen=True, slots=True)
class Difference:
    old: Hierarchy
    new: Hierarchy
    successors: Ints  # by old position, the new one or GONE
    changed: list[Detector]  # those that only one of the two has
    clusters: list[int]  # the old top-level positions that lose or gain one of these

    @classmethod
    def between(
        cls,
        old: Hierarchy,
        old_detectors: Sequence[Detector],
        new: Hierarchy,
        new_detectors: Sequence[Detector],
        successors: Ints,
    ) -> "Difference":
        lost, gained = np.ones(len(old), np.bool_), np.ones(len(new), np.bool_)
        for was, now in enumerate(successors):
            if now != GONE and old_detectors[was].sees_as(new_detectors[now]):
                lost[was] = gained[now] = False
        changed = [old_detectors[position] for position in np.flatnonzero(lost).tolist()]
        changed += [new_detectors[position] for position in np.flatnonzero(gained).tolist()]
        clusters = [
            top
            for top in old.children(ROOT)
            if lost[old.subtree(top)].any()  # as it is, if the top itself is gone
            or gained[new.subtree(successors[top])].any()
        ]
        return cls(old, new, successors, changed, clusters)

    @property
    def is_rearranged(self) -> bool:
        """Whether a kept concept has another parent or kind, or its order, which breaks ties."""
        was = np.flatnonzero(self.successors != GONE)
        now, parents = self.successors[was], self.old.parents[was]
        kept_parents = np.where(parents == ROOT, ROOT, self.successors[parents])
        return bool(
            (kept_parents != self.new.parents[now]).any()
            or (self.old.is_tag[was] != self.new.is_tag[now]).any()
            or (np.diff(now) < 0).any()
        )

    def contested(
        self, shots: ShotTable, scores: Callable[[int], Floats], calibration: Calibration = NEWEST
    ) -> Mask:
        """The shots that a scene could tip into or out of one of the changed `clusters`.

        This holds for scenes without pins in which no changed detector is `noticed`. There, a
        cluster's stored `scores`, by its old position, tell how much each shot prefers it.
        """
        found = np.zeros(len(shots), np.bool_)
        if not self.clusters:
            return found
        old, firsts = self.old, shots.first_rows()
        scene = np.repeat(firsts, np.diff(firsts, append=len(shots))) + shots.scene
        sizes = np.bincount(scene)[scene]

        def preference(top: int, error: float) -> Floats:
            """Of the cluster's best concept. Minus infinity where none fits."""
            score = np.minimum(scores(top) * np.float32(1 + error), 1)
            with np.errstate(divide="ignore"):
                odds = np.log(score / (1 - score))
            support = np.bincount(scene, score)[scene] / sizes
            return np.where(
                odds >= calibration.plausible_odds, odds + SCENE_BONUS * support, -np.inf
            )

        tops = [top for top in old.children(ROOT) if not old.is_tag[top]]
        winner, to_beat = np.zeros(len(shots), np.intp), np.zeros(len(shots))
        for top in tops:
            is_filed = old.subtree(top)[shots.concept]
            winner[is_filed], to_beat[is_filed] = top, preference(top, -_SCORE_ERROR)[is_filed]
        # What goes unnoticed scores less than is plausible, so it moves a preference less.
        most_shift = SCENE_BONUS * float(probability(np.array(calibration.plausible_odds)))
        # The winner may lose support while its rival gains some.
        to_beat -= most_shift * min(len(self.clusters), 2)
        winner_changes = np.isin(winner, self.clusters)
        for top in tops:
            is_rival = (winner != top) & (preference(top, _SCORE_ERROR) > to_beat)
            found |= is_rival & (winner_changes | (top in self.clusters))
        return found

    def renumbered(self, shots: ShotTable) -> ShotTable:
        """The same labels by their new positions, in arrays of their own."""
        return replace(
            shots,
            concept=self.successors[shots.concept],
            tags=self._renumbered_bits(shots.tags),
            possible_concepts=self._renumbered_bits(shots.possible_concepts),
        )

    def _renumbered_bits(self, sets: Bytes) -> Bytes:
        source = np.ascontiguousarray(sets.T)
        target = np.zeros(((len(self.new) + 7) // 8, len(sets)), np.uint8)
        for was, now in enumerate(self.successors.tolist()):
            if now != GONE:
                target[now // 8] |= (source[was // 8] >> was % 8 & 1) << now % 8
        return np.ascontiguousarray(target.T)
