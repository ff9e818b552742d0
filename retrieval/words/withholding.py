"""Which lines of a video a user may read."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from catalog.videos import Video
from catalog.vocabulary import Level, Span
from catalog.words import Line
from retrieval.media.spans import TOLERANCE, permitted_spans
from retrieval.scope import Scope


class Readable:
    """The time of one video that is open at a level."""

    def __init__(self, scope: Scope, video: Video, level: Level = Level.PREVIEW) -> None:
        shots, rows = scope.contents.shots, scope.contents.rows_of(video)
        self._first_row = rows.start
        self._starts, self._ends = shots.start[rows], shots.end[rows]
        self._blend_starts = shots.blend_start[rows]
        self._permitted = scope.view.allows(level)[rows]
        self._extent = Span(float(self._starts[0]), float(self._ends[-1]))

    def row_at(self, time: float) -> int:
        """In the library's table, of the shot on show."""
        return int(self._first_row + max(0, self._starts.searchsorted(time, "right") - 1))

    def rows_during(self, start: float, end: float) -> slice:
        return slice(self.row_at(start), self.row_at(end) + 1)

    def lines(self, lines: Sequence[Line]) -> list[Line]:
        return [line for _, run in self.runs(lines) for line in run]

    def runs(self, lines: Sequence[Line]) -> Iterator[tuple[int, list[Line]]]:
        """Lines that follow each other with nothing hidden between, and the index of the first.

        A line that outlasts the video is cut to fit it.
        """
        if not lines:
            return
        first, last = self._extent
        fitted = [Line(max(start, first), min(end, last), text) for start, end, text in lines]
        spans = self._open(min(line.start for line in fitted), max(line.end for line in fitted))
        for span, run in groupby(enumerate(fitted), lambda pair: _holder(spans, pair[1])):
            if span is not None:
                indices, kept = zip(*run, strict=True)
                yield indices[0], list(kept)

    def _open(self, start: float, end: float) -> list[Span]:
        """Right for this range. It takes one shot more, which decides about a last dissolve."""
        rows = self.rows_during(start, end)
        near = slice(rows.start - self._first_row, rows.stop - self._first_row + 1)
        columns = self._starts, self._ends, self._blend_starts
        starts, ends, blend_starts = (column[near] for column in columns)
        return permitted_spans(starts, ends, blend_starts, self._permitted[near])


def _holder(spans: Sequence[Span], line: Line) -> Span | None:
    index = bisect_right(spans, line.start + TOLERANCE, key=lambda span: span.start) - 1
    is_held = index >= 0 and line.start < line.end <= spans[index].end + TOLERANCE
    return spans[index] if is_held else None
