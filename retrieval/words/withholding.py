"""Which words a user may read: those whose time, with the margins of their kind, lies wholly in one
stretch of permitted time, and meets no mask on that kind.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from catalog import spans
from catalog.arrays import Floats, Ints
from catalog.spans import TOLERANCE
from catalog.videos import Video
from catalog.vocabulary import Level
from catalog.words import Kind, Line, Origin, Track
from indexer.compiling import compile_cached
from retrieval.permitted_time import PermittedTime
from retrieval.scope import Scope

WITHHELD = -1

_BEFORE, _AFTER = np.transpose([kind.margins for kind in Kind])


class Stretches(NamedTuple):
    """Stretches of time, each in any video."""

    video_rows: Ints  # (stretches, 2): the video's first row, and the row after its last
    start: Floats
    end: Floats
    moment: Floats  # within the stretch
    kinds: Ints  # the number of each one's `Kind`

    @classmethod
    def of(cls, scope: Scope, video: Video, kind: Kind, start: Floats, end: Floats) -> "Stretches":
        """Of one track, with their middles."""
        rows, count = scope.contents.rows_of(video), len(start)
        video_rows = np.tile([rows.start, rows.stop], (count, 1))
        return cls(video_rows, start, end, (start + end) / 2, np.full(count, kind.number))


def rows_shown(scope: Scope, level: Level, stretches: Stretches) -> Ints:
    """For each stretch the row of the shot at its moment, or WITHHELD unless all of it is open.

    What lies before a video's first frame or after its last does not count.
    """
    shots = scope.contents.whole_shots
    times = map(_read_only, (shots.start, shots.end))
    widened = stretches.start - _BEFORE[stretches.kinds], stretches.end + _AFTER[stretches.kinds]
    rows: Ints = _rows_shown(*times, *scope.time(level), *stretches[:4], *widened)
    if scope.view.masks:
        place = stretches.video_rows[:, 0], *widened
        is_covered, is_muted = (
            scope.illegible_time.overlaps(*place),
            scope.muted_time.overlaps(*place),
        )
        rows[np.where(stretches.kinds == Kind.SLIDE.number, is_covered, is_muted)] = WITHHELD
    return rows


def readable_lines(
    scope: Scope, video: Video, level: Level, track: Track
) -> list[tuple[int, Line]]:
    return [one for one in judged_lines(scope, video, level, track) if one[0] != WITHHELD]


def judged_lines(scope: Scope, video: Video, level: Level, track: Track) -> list[tuple[int, Line]]:
    """Each cut to fit the video, and with WITHHELD or the row of the shot at its middle."""
    shots, own = scope.contents.whole_shots, scope.contents.rows_of(video)
    lines = track.lines
    start = np.maximum([line.start for line in lines], shots.start[own.start])
    end = np.minimum([line.end for line in lines], shots.end[own.stop - 1])
    rows = rows_shown(scope, level, Stretches.of(scope, video, track.origin.kind, start, end))
    fitted = map(Line, start.tolist(), end.tolist(), (line.text for line in lines))
    return list(zip(rows.tolist(), fitted, strict=True))


def is_readable(scope: Scope, video: Video, level: Level, origin: Origin, line: Line) -> bool:
    return bool(readable_lines(scope, video, level, Track(origin, "", [line])))


def warm_up() -> None:
    """Compile the check, or load it from numba's cache, so that no request has to."""
    no_times, no_rows = np.empty(0), np.empty((0, 2), int)
    time = PermittedTime(np.empty(0, int), no_times, no_times)
    shots = map(_read_only, (no_times, no_times))
    _rows_shown(*shots, *time, no_rows, *[no_times] * 5)


def _read_only(column: NDArray[Any]) -> NDArray[Any]:
    """numba would compile once for arrays that can be written, and again for the others."""
    view = column.view()
    view.setflags(write=False)
    return view


@partial(compile_cached, sources=[spans])
def _rows_shown(
    shot_start: Floats,
    shot_end: Floats,
    span_rows: Ints,
    span_start: Floats,
    span_end: Floats,
    video_rows: Ints,
    starts: Floats,
    ends: Floats,
    moments: Floats,
    earliest: Floats,
    latest: Floats,
) -> Ints:
    shown = np.full(len(starts), WITHHELD)
    first = low = high = -1
    for index in range(len(starts)):
        stop = video_rows[index, 1]
        if video_rows[index, 0] != first:
            first = video_rows[index, 0]
            low, high = np.searchsorted(span_rows, first), np.searchsorted(span_rows, stop)
        start, end = max(starts[index], shot_start[first]), min(ends[index], shot_end[stop - 1])
        since, until = (
            max(earliest[index], shot_start[first]),
            min(latest[index], shot_end[stop - 1]),
        )
        span = low + np.searchsorted(span_start[low:high], since + TOLERANCE, "right") - 1
        if span >= low and start < end and until <= span_end[span] + TOLERANCE:
            moment = max(min(moments[index], end - 2 * TOLERANCE), start + TOLERANCE)
            shown[index] = first + np.searchsorted(shot_start[first + 1 : stop], moment, "right")
    return shown
