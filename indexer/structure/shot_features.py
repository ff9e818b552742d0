"""What structure mining knows of each shot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats, Ints, Mask, unit_rows
from catalog.shots import Shot
from indexer.structure.visual import COLOUR_BINS

COLOUR_SHARE = 0.3
SIGLIP_UNRELATED = 0.6


@dataclass(frozen=True, slots=True)
class ShotFeatures:
    """Shots of one video in time order, all of them or any subset.

    `unrelated` is the usual cosine distance in `appearance` between shots of different videos.
    It depends on the embedding model, and every threshold is a fraction of it.
    """

    shots: Sequence[Shot]
    visual: Floats  # (shots, 266): the colour histogram, then the texture
    semantic: Floats  # (shots, d): unit rows
    unrelated: float = SIGLIP_UNRELATED

    def __len__(self) -> int:
        return len(self.shots)

    def subset(self, rows: Ints | Mask) -> "ShotFeatures":
        shots = [self.shots[row] for row in np.arange(len(self))[rows]]
        return ShotFeatures(shots, self.visual[rows], self.semantic[rows], self.unrelated)

    def durations(self) -> Floats:
        return np.array([shot.end - shot.start for shot in self.shots])

    def appearance(self) -> Floats:
        """(shots, d + 256) unit rows, whose dot product blends meaning and colour."""
        colour = np.sqrt(COLOUR_SHARE * self.visual[:, :COLOUR_BINS])
        meaning = (1 - COLOUR_SHARE) ** 0.5 * self.semantic
        return unit_rows(np.hstack([meaning, colour], dtype=np.float32))
