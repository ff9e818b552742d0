"""What a shot shows and who speaks in it. This is stored, and all that the rules ever see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from catalog.arrays import Floats

HOLDS = 0.5
"""Cues, and the support for an event, run from 0 to 1 and hold from here up."""


class Cue(StrEnum):
    BLACK = "black"
    SLIDE = "slide"
    SCREEN = "screen"  # a recording of software at work
    CLIP_ART = "clip_art"
    SKETCH = "sketch"
    LECTURER = "lecturer"  # someone at a board, a screen or a lectern
    FACE = "face"
    FACE_CLOSE_UP = "face_close_up"
    CONVERSATION = "conversation"  # several people, placed as if talking together
    SKIN = "skin"
    SKIN_CLOSE_UP = "skin_close_up"  # as in an examination; a face does not count
    BLOOD = "blood"
    PROCEDURE = "procedure"  # any operation, examination or treatment
    SCAN = "scan"


class Turn(NamedTuple):
    speaker: int  # numbered within the video
    seconds: float


def joined(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """With each run of one speaker as one turn."""
    return tuple(
        Turn(speaker, round(sum(turn.seconds for turn in run), 2))
        for speaker, run in groupby(turns, key=lambda turn: turn.speaker)
    )


@dataclass(frozen=True, slots=True)
class ShotCues:
    """`mean` and `peak` are over the shot's keyframes, by `Cue`. A missing cue scores zero."""

    seconds: float
    mean: Mapping[str, float]
    peak: Mapping[str, float]
    view: int  # nearby shots from the same camera position share a number
    audible: bool = False
    turns: tuple[Turn, ...] = ()
    voice_contrast: float | None = None  # where a view comes back: see `voice_contrasts`

    def score(self, *cues: Cue) -> float:
        """That of the strongest of `cues`."""
        return max(self.mean.get(cue, 0.0) for cue in cues)

    def shows(self, *cues: Cue) -> bool:
        return self.score(*cues) >= HOLDS

    def unheard(self) -> "ShotCues":
        return ShotCues(self.seconds, self.mean, self.peak, self.view)

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in self.__slots__}  # `asdict` copies deeply
        return {**plain, "turns": [turn._asdict() for turn in self.turns]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ShotCues":
        return cls(**{**stored, "turns": tuple(Turn(**turn) for turn in stored["turns"])})


def rescaled(values: Floats | float, threshold: float, full: float = 1.0) -> Floats:
    """Rescale so that `threshold` just holds, and `full` or more scores 1."""
    return np.asarray(np.interp(values, (0, threshold, full), (0, HOLDS, 1)))
