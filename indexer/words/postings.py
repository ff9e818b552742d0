"""A track as the word index holds it: where each term stands, and when its line is shown."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from catalog.words import Kind, Line, Track
from indexer.words.terms import Term, terms_of

REACH = 32
"""A match spans this many places at most."""

TRACK_SHIFT = 32
"""A *place* numbers a term within the library. Its bits from this one up are its track's id."""

OCCURRENCE = np.dtype(
    [
        ("place", "<i8"),
        ("start", "<u4"),  # of its line, in milliseconds
        ("end", "<u4"),
        ("passed", "<f2"),  # the share of the line that is spoken before it
        ("form", "<u2"),  # tells the words of one stem apart
    ]
)
Occurrences: TypeAlias = NDArray[np.void]

_PAUSE = 10.0  # seconds without words, which no match spans
_LAST_MILLISECOND = np.iinfo(np.uint32).max  # after 49 days


class Placed(NamedTuple):
    """A line whose terms take the places from `place` on."""

    place: int
    line: Line
    kind: Kind
    terms: list[Term]

    def occurrence(self, index: int) -> tuple[int, int, int, float, int]:
        """Of one of its terms. A line that is spoken is taken to pass at an even pace."""
        (start, end, text), term = self.line, self.terms[index]
        passed = 0.0 if self.kind is Kind.SLIDE else term.start / len(text)
        return self.place + index, round(start * 1000), round(end * 1000), passed, form_of(term)


def place_lines(track_id: int, track: Track) -> Iterator[Placed]:
    """Lines that do not read on are put out of each other's reach."""
    place, kind = track_id << TRACK_SHIFT, track.origin.kind
    before: Line | None = None
    for line in map(in_whole_milliseconds, track.lines):
        if before and not _reads_on(before, line, kind):
            place += REACH
        terms = terms_of(line.text)
        yield Placed(place, line, kind, terms)
        place, before = place + max(len(terms), 1), line


def postings_of(lines: Iterable[Placed]) -> dict[str, Occurrences]:
    """By stem, in order of place."""
    found = defaultdict(list)
    for line in lines:
        for index, term in enumerate(line.terms):
            found[term.stem].append(line.occurrence(index))
    return {stem: np.array(occurrences, OCCURRENCE) for stem, occurrences in found.items()}


def form_of(term: Term) -> int:
    return zlib.crc32(term.folded.encode()) & 0xFFFF


def _reads_on(before: Line, line: Line, kind: Kind) -> bool:
    """Neither time may run back. So the two ends of a match give the time of every line between.

    The rows of one slide all end together.
    """
    if line.start < before.start or line.end < before.end:
        return False
    return line.end == before.end if kind is Kind.SLIDE else line.start <= before.end + _PAUSE


def in_whole_milliseconds(line: Line) -> Line:
    """Rounded inwards, so that a line which fills a shot does not touch the next."""
    start, end = (min(max(round(time * 1000, 3), 0), _LAST_MILLISECOND) for time in line[:2])
    return Line(math.ceil(start) / 1000, math.floor(end) / 1000, line.text)
