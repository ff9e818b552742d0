"""Spans of one source joined end to end, and the *play time* that runs across them."""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from catalog.errors import InvalidInput
from catalog.masks import NO_COVERS, Covers
from catalog.spans import TOLERANCE, clipped, merged
from catalog.vocabulary import Span

EVERYTHING = Span(0.0, math.inf)


class Piece(NamedTuple):
    source: Span
    play: Span
    permitted: Span  # holds `source`; says which frames and sound at its edges are safe
    covers: Covers = NO_COVERS  # in the source's time

    def source_time(self, play_time: float) -> float:
        return play_time - self.play.start + self.source.start

    def play_time(self, source_time: float) -> float:
        return source_time - self.source.start + self.play.start


class Reel:
    """What is both permitted and wanted: a whole video, a clip of it, or a skim.

    One that follows others in a file plays `after` their end.
    """

    def __init__(
        self,
        permitted: Iterable[Span],
        wanted: Iterable[Span] = (EVERYTHING,),
        after: float = 0.0,
        covers: Covers = NO_COVERS,
    ) -> None:
        self.pieces: list[Piece] = []
        self.start = self.end = after
        wanted = merged(wanted)
        for allowed in merged(permitted):
            first = bisect_right(wanted, allowed.start, key=lambda span: span.end)
            last = bisect_right(wanted, allowed.end, key=lambda span: span.start)
            own = covers.within(allowed) if first < last else NO_COVERS
            for span in clipped(wanted[first:last], allowed):
                play = Span(self.end, round(self.end + span.duration, 6))
                self.pieces.append(Piece(span, play, allowed, own))
                self.end = play.end
        if not self.pieces:
            raise InvalidInput("there is nothing to show in that range")
        self.duration = self.end - after

    def fingerprint(self) -> str:
        """Equal for reels that show the same of a source, and for no others."""
        times = [float(time).hex() for piece in self.pieces for span in piece[:3] for time in span]
        covers = [repr(piece.covers) for piece in self.pieces]
        return hashlib.sha256(" ".join(times + covers).encode()).hexdigest()

    def during(self, window: Span) -> list[Piece]:
        """The pieces that play at some time in the window, whole."""
        first = bisect_right(self.pieces, window.start + TOLERANCE, key=lambda p: p.play.end)
        last = bisect_right(self.pieces, window.end - TOLERANCE, key=lambda p: p.play.start)
        return self.pieces[first:last]

    def play_time(self, source_time: float) -> float:
        """When a moment of the source plays or, if it is left out, the next that is not."""
        index = bisect_right(self.pieces, source_time, key=lambda piece: piece.source.end)
        if index == len(self.pieces):
            return self.end
        piece = self.pieces[index]
        return max(piece.play.start, piece.play_time(source_time))
