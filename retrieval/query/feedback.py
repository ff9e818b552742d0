"""Relevance feedback, by Rocchio's method. The result is one vector, so the index still serves."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats
from catalog.vocabulary import Space

_AWAY = 0.5  # wrong shots share much with the right ones, so they count for less


class Marks(NamedTuple):
    """The vectors (shots, d) of the shots marked right and wrong."""

    right: Floats
    wrong: Floats

    def __bool__(self) -> bool:
        return bool(len(self.right) or len(self.wrong))

    def moved(self, space: Space, vector: Floats, pull: float = 1.0) -> Floats:
        """`vector`, drawn towards the right shots and away from the wrong ones."""
        towards, away = pull * bool(len(self.right)), pull * _AWAY * bool(len(self.wrong))
        moved: Floats = vector + towards * _mean(self.right) - away * _mean(self.wrong)
        if space is Space.SEMANTIC:
            return moved
        histogram: Floats = np.maximum(moved, 0) / (1 + towards - away)
        return histogram


def _mean(vectors: Floats) -> Floats:
    mean: Floats = vectors.sum(axis=0) / max(len(vectors), 1)
    return mean
