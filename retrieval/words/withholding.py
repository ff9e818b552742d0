"""Which words a user may read: those whose time lies wholly in one stretch of permitted time."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats, Ints, Mask
from catalog.videos import Video
from catalog.vocabulary import Level
from catalog.words import Line
from indexer.compiling import compile_cached
from indexer.structure import guard_bands
from retrieval.media import spans
from retrieval.media.spans import TOLERANCE
from retrieval.scope import Scope

WITHHELD = -1

_past_guard_band: Any = numba.njit(guard_bands.past_guard_band)


class Stretches(NamedTuple):
    """Stretches of time, each in any video."""

    video_rows: Ints  # (stretches, 2): the video's first row, and the row after its last
    start: Floats
    end: Floats
    moment: Floats  # within the stretch

    @classmethod
    def of(cls, scope: Scope, video: Video, start: Floats, end: Floats) -> "Stretches":
        """In one video, with their middles."""
        rows = scope.contents.rows_of(video)
        return cls(np.tile([rows.start, rows.stop], (len(start), 1)), start, end, (start + end) / 2)


def rows_shown(scope: Scope, level: Level, stretches: Stretches) -> Ints:
    """For each stretch the row of the shot at its moment, or WITHHELD unless all of it is open.

    What lies before a video's first frame or after its last does not count.
    """
    shots = scope.contents.shots
    times = map(_read_only, (shots.start, shots.end, shots.blend_start))
    rows: Ints = _rows_shown(*times, scope.view.allows(level), *stretches)
    return rows


def readable_lines(
    scope: Scope, video: Video, level: Level, lines: Sequence[Line]
) -> list[tuple[int, Line]]:
    """Each cut to fit the video, and with the row of the shot in which its middle falls."""
    shots, own = scope.contents.shots, scope.contents.rows_of(video)
    start = np.maximum([line.start for line in lines], shots.start[own.start])
    end = np.minimum([line.end for line in lines], shots.end[own.stop - 1])
    rows = rows_shown(scope, level, Stretches.of(scope, video, start, end))
    fitted = map(Line, start.tolist(), end.tolist(), (line.text for line in lines))
    return [(row, line) for row, line in zip(rows.tolist(), fitted, strict=True) if row != WITHHELD]


def warm_up() -> None:
    """Compile the check, or load it from numba's cache, so that no request has to."""
    no_times, no_rows = np.empty(0), np.empty((0, 2), int)
    shots = map(_read_only, (no_times, no_times, no_times, np.empty(0, bool)))
    _rows_shown(*shots, *Stretches(no_rows, no_times, no_times, no_times))


def _read_only(column: NDArray[Any]) -> NDArray[Any]:
    """As a snapshot's columns are. numba would compile again for those that can be written."""
    view = column.view()
    view.setflags(write=False)
    return view


@partial(compile_cached, sources=[spans, guard_bands])
def _rows_shown(
    shot_start: Floats,
    shot_end: Floats,
    blend_start: Floats,
    permitted: Mask,
    video_rows: Ints,
    starts: Floats,
    ends: Floats,
    moments: Floats,
) -> Ints:
    """Agrees with `permitted_spans`, but looks only at the shots that each stretch touches."""
    shown = np.full(len(starts), WITHHELD)
    for index in range(len(starts)):
        first, last = video_rows[index, 0], video_rows[index, 1] - 1
        start, end = max(starts[index], shot_start[first]), min(ends[index], shot_end[last])
        row = first + np.searchsorted(shot_start[first + 1 : last + 1], start + TOLERANCE, "right")
        at_moment = row
        while start < end and permitted[row]:
            if shot_start[row] <= moments[index]:
                at_moment = row
            until = shot_end[row]
            if row < last and not permitted[row + 1]:
                until = min(blend_start[row], until)
            if row > first and not permitted[row - 1]:
                blend = shot_end[row - 1] - blend_start[row - 1]
                if start < _past_guard_band(shot_start[row], until, blend) - TOLERANCE:
                    break
            if end <= until + TOLERANCE:
                shown[index] = at_moment
                break
            row += 1
            if shot_start[row] > until + TOLERANCE:
                break
    return shown
