"""The structure of a video as it is stored: three labels on every shot."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Ints, Mask


@dataclass(frozen=True, slots=True)
class Structure:
    """Each array is (shots,). Groups nest in scenes, and scenes in clustered scenes."""

    group: Ints
    scene: Ints
    clustered_scene: Ints

    def subset(self, rows: Ints | Mask) -> "Structure":
        return Structure(self.group[rows], self.scene[rows], self.clustered_scene[rows])

    def renumbered(self) -> "Structure":
        """With no trace of the labels that a subset lacks."""
        return Structure(renumber(self.group), renumber(self.scene), renumber(self.clustered_scene))


def renumber(labels: Ints) -> Ints:
    """Number from 0 without gaps, in order of first appearance."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def number_runs(starts: Mask) -> Ints:
    """Labels from flags that mark where each run starts. The first flag must be set."""
    return np.cumsum(starts) - 1


def members(labels: Ints) -> list[Ints]:
    """For each label from 0 up, the positions that bear it."""
    order: Ints = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels)))[:-1]
