"""The frames of a piece of a reel, in play time."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from catalog.spans import TOLERANCE, starts_inside
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.masks.filling import filled
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame
from retrieval.media.reel import Piece

_MOST_PAUSED = 4  # readers; each holds a decoder's frames
_PAUSE_SECONDS = 15.0
_LONGEST_SKIP = 1.0  # seconds that a paused reader decodes in vain, rather than a new one seek


class Showing(NamedTuple):
    play: Span
    frame: Frame | None  # None where the source has no permitted frame to offer


def piece_frames(source: Location, piece: Piece, window: Span) -> Iterator[Showing]:
    """Showings that cover a window of play time without gaps. The outer two may overhang it."""
    covered = window.start
    with _reading(source, piece.source_time(window.start) + TOLERANCE) as frames:
        for frame in frames:
            if frame.time >= piece.source.end - TOLERANCE:
                break
            # The first frame may be a denied one that is still on show; the next takes its time.
            if starts_inside(frame.time, piece.permitted):
                start = min(covered, max(piece.play_time(frame.time), piece.play.start))
                covered = min(piece.play_time(frame.end), piece.play.end)
                yield Showing(Span(start, covered), filled(frame, piece.covers.at(frame.time)))
                if covered >= window.end - TOLERANCE:
                    return
    yield Showing(Span(covered, window.end), None)


class _Reader:
    def __init__(self, file: object, frames: Generator[Frame, None, None]) -> None:
        self.file, self.frames = file, frames
        self.latest: Frame | None = None

    def is_near(self, file: object, start: float) -> bool:
        latest = self.latest
        return bool(latest and file == self.file and 0 <= start - latest.time < _LONGEST_SKIP)

    def since(self, start: float) -> Iterator[Frame]:
        if self.latest and self.latest.end > start:
            yield self.latest
        for self.latest in self.frames:  # noqa: B020
            if self.latest.end > start:
                yield self.latest


_paused: dict[_Reader, threading.Timer] = {}
_pausing = threading.Lock()


@contextmanager
def _reading(source: Location, start: float) -> Iterator[Iterator[Frame]]:
    """As `read_frames`. The reader then waits a while for the next window.

    Without that, each of a group's windows would decode the group from its beginning.
    """
    file = source, storage_of(source).state_read(source)
    with _pausing:
        reader = next((paused for paused in _paused if paused.is_near(file, start)), None)
        if reader:
            _paused.pop(reader).cancel()
    reader = reader or _Reader(file, read_frames(source, start))
    try:
        yield reader.since(start)
    except BaseException:
        reader.frames.close()
        raise
    with _pausing:
        _paused[reader] = timer = threading.Timer(_PAUSE_SECONDS, _close, [reader])
        timer.daemon = True
        timer.start()
        surplus = list(_paused)[:-_MOST_PAUSED]
    for oldest in surplus:
        _close(oldest)


def _close(reader: _Reader) -> None:
    with _pausing:
        timer = _paused.pop(reader, None)
    if timer:
        timer.cancel()
        reader.frames.close()
