"""A view cut down to some ranges of some videos, for playing them and nothing else."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from acl.authority import Authority
from acl.pieces import cuts_within
from acl.view import PieceLevels, View
from catalog.shot_table import ShotTable
from catalog.spans import clipped, covered, merged, overlapped
from catalog.vocabulary import Level, Span


def narrowed(view: View, shots: ShotTable, ranges: Iterable[tuple[slice, Sequence[Span]]]) -> View:
    """What the view may play within the ranges is at that level, and all else is hidden.

    Each video is given once, by its rows. `shots` are whole.
    """
    levels = np.zeros(len(shots), np.uint8)
    pieces: list[tuple[float, ...]] = []  # each a row, a start, an end and a level
    for rows, wanted in ranges:
        playable = _playable(view, shots, rows)
        left = merged(span for window in wanted for span in clipped(playable, window))
        levels[rows] = Level.PLAY * overlapped(shots.subset(rows).spans(), left)
        for row, inside in cuts_within(shots, rows, np.ravel(left).tolist()).items():
            parts = np.array(list(pairwise([shots.start[row], *inside, shots.end[row]])))
            of_parts = Level.PLAY * covered(parts, left)
            pieces += [(row, *part, level) for part, level in zip(parts, of_parts, strict=True)]
    row, start, end, level = np.array(sorted(pieces)).reshape(-1, 4).T
    uneven = PieceLevels(row.astype(np.intp), start, end, level.astype(np.uint8))
    return replace(view, levels=levels, pieces=uneven, authority=Authority())


def _playable(view: View, shots: ShotTable, rows: slice) -> list[Span]:
    """With its transitions, which `permitted_time` then judges by the narrower view."""
    pieces, is_whole = view.pieces.within(rows), view.levels[rows] >= Level.PLAY
    is_whole[pieces.rows] = False
    pieces = pieces.subset(pieces.levels >= Level.PLAY)
    starts = np.append(shots.start[rows][is_whole], pieces.start)
    ends = np.append(shots.end[rows][is_whole], pieces.end)
    return merged(map(Span, starts.tolist(), ends.tolist()))
