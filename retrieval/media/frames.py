"""The frames of a reel, in play time."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from catalog.spans import TOLERANCE, starts_inside
from catalog.vocabulary import Span
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame
from retrieval.media.reel import Piece, Reel


class Showing(NamedTuple):
    play: Span
    frame: Frame | None  # None where the source has no permitted frame to offer


def reel_frames(source: Path, reel: Reel, window: Span) -> Generator[Showing, None, None]:
    """Showings that cover a window of play time without gaps. The outer two may overhang it."""
    for piece in reel.during(window):
        start, end = max(piece.play.start, window.start), min(piece.play.end, window.end)
        yield from _piece_frames(source, piece, Span(start, end))


def _piece_frames(source: Path, piece: Piece, window: Span) -> Iterator[Showing]:
    covered = window.start
    with closing(read_frames(source, piece.source_time(window.start) + TOLERANCE)) as frames:
        for frame in frames:
            if frame.time >= piece.source.end - TOLERANCE:
                break
            # The first frame may be a denied one that is still on show; the next takes its time.
            if starts_inside(frame.time, piece.permitted):
                start = min(covered, max(piece.play_time(frame.time), piece.play.start))
                covered = min(piece.play_time(frame.end), piece.play.end)
                yield Showing(Span(start, covered), frame)
                if covered >= window.end - TOLERANCE:
                    return
    yield Showing(Span(covered, window.end), None)
