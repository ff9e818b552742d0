"""A term replaced in the lines of a track: whole words, in any letter case."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from catalog.words import Edit, Line
from indexer.words.lines import LONGEST_LINE
from indexer.words.terms import terms_of

_RUNS_ON = 0.5  # seconds between two lines, within which a term may run from one to the next


class Replaced(NamedTuple):
    edits: list[Edit]
    places: int


class Replacement:
    """Doing it twice changes nothing, even if the new words hold the term."""

    def __init__(self, term: str, by: str) -> None:
        self._term, self._by = _pattern(term, re.IGNORECASE), by
        # A word that is small only in mid-sentence keeps the capital that it finds.
        is_small = term[0].islower() and by.split()[0].islower()
        self._capitalised = by[0].upper() + by[1:] if is_small else by
        self._done = _pattern(by), _pattern(self._capitalised)

    def within(self, lines: Sequence[Line], may_join: Callable[[Line], bool]) -> Replaced:
        """Lines that share one occurrence become one line, so no word leaves its time."""
        edits, places = [], 0
        for joined, parts in self._joined(lines, may_join):
            text, found = joined.text, list(self._due(joined.text))
            for match in reversed(found):
                new = self._capitalised if match[0][0].isupper() else self._by
                text = text[: match.start()] + new + text[match.end() :]
            if found:
                edits += [Edit(part, joined._replace(text=text)) for part in parts]
                places += len(found)
        return Replaced(edits, places)

    def _joined(
        self, lines: Sequence[Line], may_join: Callable[[Line], bool]
    ) -> list[tuple[Line, list[Line]]]:
        groups: list[tuple[Line, list[Line]]] = []
        for line in lines:
            if groups and abs(line.start - (last := groups[-1][0]).end) <= _RUNS_ON:
                both = Line(last.start, max(last.end, line.end), f"{last.text} {line.text}")
                seam = len(last.text)
                matches = (*self._term.finditer(both.text), *self._written(both.text))
                is_cut = any(one.start() < seam < one.end() for one in matches)
                if is_cut and self._needs(both, last, line) and may_join(both):
                    groups[-1] = both, [*groups[-1][1], line]
                    continue
            groups.append((line, [line]))
        return groups

    def _needs(self, both: Line, *parts: Line) -> bool:
        together, *apart = (len(list(self._due(line.text))) for line in (both, *parts))
        return together != sum(apart) and len(both.text) <= LONGEST_LINE

    def _due(self, text: str) -> Iterator[re.Match[str]]:
        for match in self._term.finditer(text):
            start, end = match.span()
            cuts_a_word = any(t.start < at < t.end for t in terms_of(text) for at in (start, end))
            is_done = any(one.start() <= start and end <= one.end() for one in self._written(text))
            if not (cuts_a_word or is_done):
                yield match

    def _written(self, text: str) -> Iterator[re.Match[str]]:
        return (match for pattern in self._done for match in pattern.finditer(text))


def _pattern(words: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, words.split())), flags)
