"""The four levels of scalable skimming (ClassMiner 5)."""

from dataclasses import dataclass
from enum import IntEnum

from indexer.structure.outline import Outline


class SkimLevel(IntEnum):
    """What a skim shows the representative shots of. Each level is part of the one before."""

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
