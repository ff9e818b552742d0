"""The rows of the full-text index: stretches of a track that overlap, so no phrase is cut."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import NamedTuple

from catalog.words import Kind, Line, Track
from indexer.words.terms import terms_of

REACH = 32
"""A match spans this many terms at most, so the passage in which it begins holds all of it."""

_OWN_TERMS = 48
_PAUSE = 10.0  # seconds without words, which no phrase spans


class Passage(NamedTuple):
    lines: list[Line]
    own: int  # the lines after this many are repeated from the next passage
    stems: list[str]


def passages_of(track: Track) -> Iterator[Passage]:
    for lines in _paragraphs(track):
        stems = [[term.stem for term in terms_of(line.text)] for line in lines]
        before = [0, *accumulate(map(len, stems))]
        first = 0
        while first < len(lines):
            following = bisect_left(before, before[first] + _OWN_TERMS, hi=len(lines))
            last = bisect_left(before, before[following] + REACH, hi=len(lines))
            yield Passage(lines[first:last], following - first, list(chain(*stems[first:last])))
            first = following


def _paragraphs(track: Track) -> Iterator[list[Line]]:
    """Runs of lines that read on. The lines of one slide all end together."""
    is_slides = track.origin.kind is Kind.SLIDE
    run: list[Line] = []
    for line in track.lines:
        if run and (line.end != run[-1].end if is_slides else line.start > run[-1].end + _PAUSE):
            yield run
            run = []
        run.append(line)
    yield run
