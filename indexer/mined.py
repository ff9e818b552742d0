"""What mining finds in one video."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from catalog.arrays import Floats, Ints, Mask, unit_rows
from catalog.videos import VideoFacts
from catalog.vocabulary import Span
from indexer.events.cues import ShotCues
from indexer.structure.labels import Structure
from indexer.structure.similarity import ShotFeatures

WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Keyframes:
    """In order of time. Every shot has at least one of a whole frame.

    One of a region, such as an inset, raises doubt and can be searched, but files nothing.
    """

    shots: Ints
    times: Floats
    embeddings: Floats  # (keyframes, d)
    regions: Floats  # (keyframes, 4): left, top, right and bottom, as shares of the picture

    @classmethod
    def of_frames(cls, shots: Ints, times: Floats, embeddings: Floats) -> "Keyframes":
        return cls(
            shots, times, embeddings, np.tile(np.array(WHOLE_FRAME, np.float32), (len(shots), 1))
        )

    @property
    def is_whole(self) -> Mask:
        whole: Mask = (self.regions == WHOLE_FRAME).all(axis=1)
        return whole

    def subset(self, rows: Ints | Mask) -> "Keyframes":
        return Keyframes(
            self.shots[rows], self.times[rows], self.embeddings[rows], self.regions[rows]
        )

    def rounded(self) -> "Keyframes":
        """As they are stored. Shots are filed from these, so that filing again changes nothing."""
        return replace(self, embeddings=self.embeddings.astype(np.float16).astype(np.float32))

    def merged(self, other: "Keyframes") -> "Keyframes":
        """Both in order of time, with these first at equal times."""
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        both = Keyframes(*map(np.concatenate, pairs))
        return both.subset(np.argsort(both.times, kind="stable"))

    def mean_per_shot(self) -> Floats:
        """(shots, d) unit rows: the shots' semantic vectors."""
        frames = self.subset(self.is_whole)
        firsts = np.flatnonzero(np.diff(frames.shots, prepend=-1))
        return unit_rows(np.add.reduceat(frames.embeddings, firsts))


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

    def muted(self, rows: Collection[int]) -> "MinedShots":
        """With nothing heard in all of these shots, since their turns have no times."""
        cues = [own.unheard() if row in rows else own for row, own in enumerate(self.cues)]
        return replace(self, cues=cues)


@dataclass(frozen=True, slots=True)
class MinedVideo:
    facts: VideoFacts
    shots: MinedShots
    keyframes: Keyframes
    representative_times: Floats  # of each shot's representative frame
