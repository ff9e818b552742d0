"""The one rule for which time a view leaves open. Pictures, sound and words all go by it."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.shot_table import ShotTable
from catalog.spans import TOLERANCE
from catalog.vocabulary import Span


class PermittedTime(NamedTuple):
    """Spans that neither touch nor are empty, in the order of the shots."""

    rows: Ints  # of the shot in which each starts
    start: Floats
    end: Floats

    def spans(self) -> list[Span]:
        return list(map(Span, self.start.tolist(), self.end.tolist()))


def permitted_time(shots: ShotTable, permitted: Mask) -> PermittedTime:
    """The time of the permitted shots, in a table of whole videos.

    A gradual transition shows both its neighbours, so it needs both. Time in no shot is left out.
    """
    rows = np.flatnonzero(permitted)
    before, after = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(shots) - 1)
    video, start, end = shots.video[rows], shots.start[rows], shots.end[rows]
    precedes_denied = ~permitted[after] & (shots.video[after] == video)
    follows_denied = ~permitted[before] & (shots.video[before] == video)
    end = np.where(precedes_denied, np.minimum(shots.blend_start[rows], end), end)
    start = np.where(follows_denied, shots.clear_from[rows], start)

    kept = end - start > TOLERANCE
    rows, video, start, end = rows[kept], video[kept], start[kept], end[kept]
    begins = np.ones(len(rows), np.bool_)
    begins[1:] = (video[1:] != video[:-1]) | (start[1:] > end[:-1] + TOLERANCE)
    return PermittedTime(rows[begins], start[begins], end[np.roll(begins, -1)])
