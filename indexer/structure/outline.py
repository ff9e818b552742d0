"""A video's groups, scenes and clustered scenes, their representatives, and its skims.

Everything is worked out from the rows given and refers to them by position. So an outline of the
permitted shots says nothing about the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.shots import Shot
from catalog.vocabulary import Span
from indexer.structure.groups import (
    is_temporal,
    representative_group,
    representative_shot,
    shot_clusters,
)
from indexer.structure.labels import Structure, members, renumber
from indexer.structure.similarity import SAME_VIEW, ShotFeatures, Similarity, cosine


@dataclass(frozen=True, slots=True)
class Group:
    shots: tuple[int, ...]
    span: Span
    representative_shots: tuple[int, ...]  # one for each view, that of the most shots first

    @property
    def is_temporal(self) -> bool:
        """Whether the group moves between views. If not, it is spatially related."""
        return len(self.representative_shots) > 1


@dataclass(frozen=True, slots=True)
class Scene:
    shots: tuple[int, ...]
    span: Span
    groups: tuple[int, ...]
    representative_group: int


@dataclass(frozen=True, slots=True)
class ClusteredScene:
    scenes: tuple[int, ...]
    representative_group: int


@dataclass(frozen=True, slots=True)
class Outline:
    shots: Sequence[Shot]
    structure: Structure  # for each shot, its positions in the three lists below
    groups: list[Group]
    scenes: list[Scene]
    clustered_scenes: list[ClusteredScene]


def outline(features: ShotFeatures, structure: Structure) -> Outline:
    """Describe the given rows, which may be any subset of a video's, with their stored labels."""
    structure = structure.renumbered()
    similarity, threshold = _views(features)
    durations = features.durations()
    shots_of_group = members(structure.group)

    def span(rows: Ints) -> Span:
        return Span(features.shots[rows[0]].start, features.shots[rows[-1]].end)

    def representative(rows: Ints) -> int:
        inside = _distinct(structure.group[rows])
        candidates = [shots_of_group[group] for group in inside]
        return inside[representative_group(similarity, candidates, durations)]

    groups = [
        Group(_distinct(rows), span(rows), _representatives(similarity, rows, threshold, durations))
        for rows in shots_of_group
    ]
    scenes = [
        Scene(_distinct(rows), span(rows), _distinct(structure.group[rows]), representative(rows))
        for rows in members(structure.scene)
    ]
    clustered_scenes = [
        ClusteredScene(_distinct(structure.scene[rows]), representative(rows))
        for rows in members(structure.clustered_scene)
    ]
    return Outline(features.shots, structure, groups, scenes, clustered_scenes)


def in_temporal_group(features: ShotFeatures, structure: Structure) -> Mask:
    """For each shot, its group's `is_temporal`, at one comparison a shot."""
    similarity, threshold = _views(features)
    group = renumber(structure.group)
    temporal = [is_temporal(similarity, rows, threshold) for rows in members(group)]
    return np.array(temporal, np.bool_)[group]


def _views(features: ShotFeatures) -> tuple[Similarity, float]:
    return cosine(features.appearance()), 1 - SAME_VIEW * features.unrelated


def _representatives(
    similarity: Similarity, group: Ints, threshold: float, durations: Floats
) -> tuple[int, ...]:
    clusters = sorted(shot_clusters(similarity, group, threshold), key=len, reverse=True)
    return tuple(representative_shot(similarity, cluster, durations) for cluster in clusters)


def _distinct(labels: Ints) -> tuple[int, ...]:
    return tuple(dict.fromkeys(labels.tolist()))


class SkimLevel(IntEnum):
    """Whose representative shots a skim shows (ClassMiner 5). Each is part of the one before."""

    SHOTS = 1
    GROUPS = 2
    SCENES = 3
    CLUSTERED_SCENES = 4


@dataclass(frozen=True, slots=True)
class Skim:
    shots: tuple[int, ...]  # rows of the outline, in time order
    compression_ratio: float  # the paper's FCR: the share of the outlined time that is shown


def skim(outline: Outline, level: SkimLevel) -> Skim:
    rows = tuple(sorted(_shown(outline, level)))
    whole = sum(shot.span.duration for shot in outline.shots)
    shown = sum(outline.shots[row].span.duration for row in rows)
    return Skim(rows, shown / whole if whole else 1.0)


def _shown(outline: Outline, level: SkimLevel) -> set[int]:
    if level == SkimLevel.SHOTS:
        return set(range(len(outline.shots)))
    if level == SkimLevel.GROUPS:
        return {row for group in outline.groups for row in group.representative_shots}
    groups = [scene.representative_group for scene in outline.scenes]
    if level == SkimLevel.CLUSTERED_SCENES:
        # A cluster's centroid need not represent its own scene; showing that scene's
        # representative keeps the levels nested.
        centroids = (outline.groups[c.representative_group] for c in outline.clustered_scenes)
        groups = [groups[outline.structure.scene[centroid.shots[0]]] for centroid in centroids]
    return {row for group in groups for row in outline.groups[group].representative_shots}
