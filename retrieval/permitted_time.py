"""The one rule for which time a view leaves open. Pictures, sound and words all go by it."""

from typing import NamedTuple

import numpy as np

from acl.view import PieceLevels
from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.shot_table import ShotTable
from catalog.spans import TOLERANCE
from catalog.vocabulary import Level, Span


class PermittedTime(NamedTuple):
    """Spans that neither touch nor are empty, in the order of the shots."""

    rows: Ints  # of the shot in which each starts
    start: Floats
    end: Floats

    def touches(self, shots: ShotTable, rows: Ints) -> Mask:
        """Whether any of it lies in each of these shots. Complex numbers sort by row, then time."""
        if not len(self.rows):
            return np.zeros(len(rows), np.bool_)
        ends = rows + 1j * (shots.end[rows] - TOLERANCE)
        last = (self.rows + 1j * self.start).searchsorted(ends) - 1
        is_of_video = (last >= 0) & (shots.video[self.rows[last]] == shots.video[rows])
        touched: Mask = is_of_video & (self.end[last] > shots.start[rows] + TOLERANCE)
        return touched

    def spans(self) -> list[Span]:
        return list(map(Span, self.start.tolist(), self.end.tolist()))


def permitted_time(
    shots: ShotTable, levels: Bytes, pieces: PieceLevels, level: Level
) -> PermittedTime:
    """What is open at a level, in a table of whole videos.

    A gradual transition shows both its neighbours, so it needs the end of one and the start of
    the other. Time in no shot is left out.
    """
    starts_open, ends_open = levels >= level, levels >= level
    is_whole, is_open = starts_open.copy(), pieces.levels >= level
    is_whole[pieces.rows] = False
    is_first = np.diff(pieces.rows, prepend=-1) > 0
    starts_open[pieces.rows[is_first]] = is_open[is_first]
    ends_open[pieces.rows[is_first]] = is_open[np.roll(is_first, -1)]

    whole, open_pieces = np.flatnonzero(is_whole), pieces.subset(is_open)
    places = whole.searchsorted(open_pieces.rows)
    rows = np.insert(whole, places, open_pieces.rows)
    start = np.insert(shots.start[whole], places, open_pieces.start)
    end = np.insert(shots.end[whole], places, open_pieces.end)

    video = shots.video[rows]
    before, after = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(shots) - 1)
    follows_denied = (before < rows) & (shots.video[before] == video) & ~ends_open[before]
    precedes_denied = (after > rows) & (shots.video[after] == video) & ~starts_open[after]
    start = np.where(follows_denied, np.maximum(shots.clear_from[rows], start), start)
    end = np.where(precedes_denied, np.minimum(shots.blend_start[rows], end), end)

    kept = end - start > TOLERANCE
    rows, video, start, end = rows[kept], video[kept], start[kept], end[kept]
    begins = np.ones(len(rows), np.bool_)
    begins[1:] = (video[1:] != video[:-1]) | (start[1:] > end[:-1] + TOLERANCE)
    return PermittedTime(rows[begins], start[begins], end[np.roll(begins, -1)])
