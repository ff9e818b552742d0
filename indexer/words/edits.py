"""People's edits of a track: making them, and keeping them when the track is read again."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from catalog.arrays import Ints
from catalog.spans import TOLERANCE
from catalog.words import Edit, Kind, Line, Track


def with_edits(track: Track, edits: Sequence[Edit]) -> Track:
    """Each `before` is one of its lines. Lines that are joined have the same `after`."""
    changed = {before: after for before, after in edits if before}
    added = [after for before, after in edits if not before]
    lines = [*(changed.get(line, line) for line in track.lines), *added]
    return _in_order(track, filter(None, lines))


def keeping_edits(
    found: Iterable[Track], stored: Iterable[Track], edited: Iterable[Track]
) -> list[Track]:
    """The tracks of a new reading, with the stored lines wherever somebody has edited.

    An edited track that can no longer be read stays whole.
    """
    tracks, before = ({track.key: track for track in some} for some in (found, stored))
    for edits in edited:
        old = before.get(edits.key, edits._replace(lines=[]))
        new = tracks.get(edits.key)
        kept = _spliced(new, old.lines, edits.lines) if new and new.lines else old
        if kept.lines:
            tracks[edits.key] = kept
        else:
            tracks.pop(edits.key, None)
    return list(tracks.values())


def _spliced(new: Track, old: Sequence[Line], edited: Sequence[Line]) -> Track:
    """The two readings break their lines at different words. So one gives way to the other only
    where neither has a line, and no word is lost or doubled.
    """
    runs = _runs([*new.lines, *old, *edited])
    of_new, of_old, of_edits = np.split(runs, [len(new.lines), len(new.lines) + len(old)])
    fresh = compress(new.lines, ~np.isin(of_new, of_edits))
    return _in_order(new, [*fresh, *compress(old, np.isin(of_old, of_edits))])


def _runs(lines: Sequence[Line]) -> Ints:
    """A number for each, which lines share if a chain of overlaps joins them."""
    start, end = np.array([line[:2] for line in lines]).T
    order = start.argsort()
    reached = np.maximum.accumulate(end[order])
    runs = np.zeros(len(lines), np.int64)
    runs[order[1:]] = np.cumsum(start[order[1:]] >= reached[:-1] - TOLERANCE)
    return runs


def _in_order(track: Track, lines: Iterable[Line]) -> Track:
    """The rows of a slide end together, and keep their order."""
    is_written = track.origin.kind is Kind.SLIDE
    ordered = sorted(dict.fromkeys(lines), key=lambda line: line.end if is_written else line.start)
    return track._replace(lines=ordered)
