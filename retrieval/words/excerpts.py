"""The text around a few places: snippets, and phrases that a recogniser has misspelt."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import ratio

from catalog.vocabulary import Span
from catalog.words import Kind
from indexer.words.postings import OCCURRENCE, REACH, Placed
from indexer.words.terms import Term
from retrieval.words.keywords import Keywords
from retrieval.words.matching import Matches

APPROXIMATE = 0.35  # the score of a near miss, times the share of letters that agree

_LETTERS_ALIKE = 0.8
_SNIPPET_TERMS = 16
_LEAD_IN_TERMS = 6


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # the start and end of what matched, in code points
    kind: Kind
    said: Span | None = None  # the time of the lines that matched, unless they are on a slide


class Excerpts:
    """Some lines of any tracks. They may be withheld."""

    def __init__(self, lines: Iterable[Placed]) -> None:
        self._lines = {
            line.place + index: line for line in lines for index in range(len(line.terms))
        }

    def lines_from(self, place: int) -> list[Placed]:
        """The line that holds this place and those within reach, unless the track has just gone."""
        if place not in self._lines:
            return []
        lines = filter(None, map(self._lines.get, range(place, place + REACH)))
        return list({line.place: line for line in lines}.values())

    def near_misses(self, keywords: Keywords, stretches: Iterable[range]) -> Matches:
        """Those stretches of places that are spelt nearly like the phrase, wherever spaces fall."""
        wanted = "".join(term.folded for term in keywords.terms)
        firsts, ends, lengths, scores = [], [], [], []
        for places in sorted(stretches, key=lambda places: (places.start, places.stop)):
            if not all(place in self._lines for place in places):
                continue
            spelt = "".join(self._term(place).folded for place in places)
            if (alike := ratio(wanted, spelt) / 100) >= _LETTERS_ALIKE:
                first, last = self._lines[places[0]], self._lines[places[-1]]
                firsts.append(first.occurrence(places[0] - first.place))
                ends.append(round(last.line.end * 1000))
                lengths.append(len(places))
                scores.append(APPROXIMATE * alike)
        return Matches.unbroken(
            np.array(firsts, OCCURRENCE), np.array(ends), np.array(lengths, int), np.array(scores)
        )

    def _term(self, place: int) -> Term:
        line = self._lines[place]
        return line.terms[place - line.place]


def snippet_of(lines: Sequence[Placed], begins: int, marked: int) -> Snippet:
    """Of a match that begins at a place in the first of these lines, which may all be read."""
    if not lines:
        return Snippet("", [], Kind.SUBTITLE)
    text, spans = "", {}
    for line in lines:
        for place, term in enumerate(line.terms, line.place):
            spans[place] = len(text) + term.start, len(text) + term.end
        text += line.line.text.replace("\n", " ") + " "
    first, stop = begins - _LEAD_IN_TERMS, begins + max(marked.bit_length(), _SNIPPET_TERMS)
    shown = [place for place in spans if first <= place < stop]
    start, end = spans[shown[0]][0], spans[shown[-1]][1]
    matched = [place for place in shown if place >= begins and marked >> (place - begins) & 1]
    marks: list[tuple[int, int]] = []
    for place in matched:
        opens = marks.pop()[0] if place - 1 in matched else spans[place][0] - start
        marks.append((opens, spans[place][1] - start))
    kind, last = lines[0].kind, max(matched, default=begins)
    said = Span(lines[0].line.start, max(one.line.end for one in lines if one.place <= last))
    return Snippet(text[start:end], marks, kind, None if kind is Kind.SLIDE else said)
