"""What mining finds in one video."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats, Ints, unit_rows
from catalog.videos import VideoFacts
from catalog.vocabulary import Span
from indexer.events.cues import ShotCues
from indexer.structure.labels import Structure
from indexer.structure.similarity import ShotFeatures


@dataclass(frozen=True, slots=True)
class Keyframes:
    """In order of time. Every shot has at least one."""

    shots: Ints
    times: Floats
    embeddings: Floats  # (keyframes, d)

    def mean_per_shot(self) -> Floats:
        """(shots, d) unit rows: the shots' semantic vectors."""
        firsts = np.flatnonzero(np.diff(self.shots, prepend=-1))
        return unit_rows(np.add.reduceat(self.embeddings, firsts))


@dataclass(frozen=True, slots=True)
class MinedShots:
    """All of a video's shots, or those that a user may see."""

    features: ShotFeatures
    structure: Structure
    cues: Sequence[ShotCues]

    @property
    def spans(self) -> list[Span]:
        return [shot.span for shot in self.features.shots]

    def subset(self, rows: Ints) -> "MinedShots":
        cues = [self.cues[row] for row in rows]
        return MinedShots(self.features.subset(rows), self.structure.subset(rows), cues)


@dataclass(frozen=True, slots=True)
class MinedVideo:
    facts: VideoFacts
    shots: MinedShots
    keyframes: Keyframes
    representative_times: Floats  # of each shot's representative frame
