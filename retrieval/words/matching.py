"""Where keywords stand in a run of permitted lines. Nothing else bears on a score."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from catalog.words import Line
from indexer.words.passages import REACH
from indexer.words.terms import terms_of
from retrieval.words.keywords import Keywords

VERBATIM = 1.0
INFLECTED = 0.9  # the phrase, with other endings
SCATTERED = (0.4, 0.6)  # all the words, from far apart to side by side
APPROXIMATE = 0.35  # times the share of letters that agree

_LETTERS_ALIKE = 0.8
_SNIPPET_TERMS = 16
_LEAD_IN_TERMS = 6


class Match(NamedTuple):
    score: float
    marked: Sequence[int]  # the terms that matched, in rising order


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # the start and end of what matched, in code points


class Text:
    """Lines read as one text. Only matches that begin in the first `own` lines are its own."""

    def __init__(self, lines: Sequence[Line], own: int) -> None:
        self._lines = lines
        self._text = " ".join(line.text for line in lines).replace("\n", " ")
        self._offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._terms = terms_of(self._text)
        self._stems = tuple(term.stem for term in self._terms)
        self._own = range(self._first_term(min(max(own, 0), len(lines))))

    def phrases(self, keywords: Keywords) -> Iterator[Match]:
        wanted = [term.folded for term in keywords.terms]
        for first in filter(self._own.__contains__, self._places(keywords.stems)):
            marked = range(first, first + len(wanted))
            is_verbatim = [self._terms[index].folded for index in marked] == wanted
            yield Match(VERBATIM if is_verbatim else INFLECTED, marked)

    def scattered(self, keywords: Keywords) -> Iterator[Match]:
        """From each place of a part, the nearest places after it of all the others."""
        places = {part: self._places(part) for part in keywords.parts}
        for first in sorted({at for found in places.values() for at in found if at in self._own}):
            marked: set[int] = set()
            for part, found in places.items():
                if (index := bisect_left(found, first)) == len(found):
                    return
                marked.update(range(found[index], found[index] + len(part)))
            if (spanned := max(marked) - first + 1) <= REACH:
                far, near = SCATTERED
                yield Match(far + (near - far) * len(marked) / spanned, sorted(marked))

    def approximate(self, keywords: Keywords) -> Iterator[Match]:
        """Stretches spelt nearly like the phrase, wherever the spaces fall.

        Each holds a remnant itself, or a hidden word that had led to this passage would show.
        """
        wanted, count = "".join(term.folded for term in keywords.terms), len(keywords.terms)
        folded, remnants = [term.folded for term in self._terms], keywords.remnants
        for first in self._own:
            for last in range(
                first + count - 1, min(first + min(count + 2, REACH), len(folded)) + 1
            ):
                alike = ratio(wanted, "".join(folded[first:last])) / 100
                stems = self._stems[first:last]
                if alike >= _LETTERS_ALIKE and any(
                    stems[: len(head)] == head and stems[len(stems) - len(tail) :] == tail
                    for head, tail in remnants
                ):
                    yield Match(APPROXIMATE * alike, range(first, last))

    def moment(self, match: Match, *, spoken: bool) -> float:
        """When the match begins. A line that is spoken is taken to pass at an even pace."""
        offset = self._terms[match.marked[0]].start
        index = self._line_at(offset)
        line = self._lines[index]
        passed = (offset - self._offsets[index]) / len(line.text) if spoken else 0.0
        return line.start + passed * (line.end - line.start)

    def snippet(self, match: Match) -> Snippet:
        """It starts within the match's own line, so it does not depend on where passages do."""
        terms, begins = self._terms, match.marked[0]
        line_begins = self._first_term(self._line_at(terms[begins].start))
        first = max(line_begins, begins - _LEAD_IN_TERMS)
        last = min(max(match.marked[-1] + 1, begins + _SNIPPET_TERMS), len(terms))
        start, end = terms[first].start, terms[last - 1].end
        marks: list[tuple[int, int]] = []
        for index in match.marked:
            opens = marks.pop()[0] if index - 1 in match.marked else terms[index].start - start
            marks.append((opens, terms[index].end - start))
        return Snippet(self._text[start:end], marks)

    def _places(self, stems: tuple[str, ...]) -> list[int]:
        return [
            index
            for index, stem in enumerate(self._stems)
            if stem == stems[0] and self._stems[index : index + len(stems)] == stems
        ]

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def _first_term(self, line: int) -> int:
        return bisect_left(self._terms, self._offsets[line], key=lambda term: term.start)
