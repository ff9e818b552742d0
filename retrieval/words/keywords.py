"""What a user typed, as terms to look for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import regex

from indexer.words.postings import REACH
from indexer.words.terms import Term, terms_of

Pattern: TypeAlias = tuple[str | None, ...]
"""The stems of places in a row. None stands for any term."""

_QUOTED = regex.compile(r'["“„«「]([^"“”„«»「」]*)["”“»」]')
_FEWEST_TO_APPROXIMATE = 3  # terms
_MISCOUNTS = (-1, 0, 1, 2)  # terms; a recogniser joins words, and more often splits them


@dataclass(frozen=True, slots=True)
class Keywords:
    """Terms in order, grouped into parts that must each stand unbroken.

    A part is a word, a quotation, or a run of characters in a script without spaces.
    """

    terms: tuple[Term, ...]
    parts: tuple[tuple[str, ...], ...]
    quotes: bool

    @classmethod
    def parse(cls, text: str) -> "Keywords":
        """Any text will do. Only its first `REACH` terms count."""
        quotations = [range(*quoted.span(1)) for quoted in _QUOTED.finditer(text)]
        terms = terms_of(text)[:REACH]
        parts: list[list[str]] = []
        for before, term in zip([None, *terms], terms, strict=False):
            if before and _joined(before, term, quotations):
                parts[-1].append(term.stem)
            else:
                parts.append([term.stem])
        return cls(tuple(terms), tuple(map(tuple, parts)), bool(quotations))

    @property
    def stems(self) -> tuple[str, ...]:
        return tuple(term.stem for term in self.terms)

    def stand_in(self, text: str) -> bool:
        """Whether each part does, unbroken."""
        stems = f" {' '.join(term.stem for term in terms_of(text))} "
        return all(f" {' '.join(part)} " in stems for part in self.parts)

    @property
    def remnants(self) -> list[Pattern]:
        """What is left of the phrase if one word of three, or two of more, were misread."""
        stems, count = self.stems, len(self.terms)
        if self.quotes or count < _FEWEST_TO_APPROXIMATE:
            return []
        lost = 1 if count == _FEWEST_TO_APPROXIMATE else 2
        return [
            stems[:at] + (None,) * (lost + miscount) + stems[at + lost :]
            for at in range(count - lost + 1)
            for miscount in _MISCOUNTS
            if count + miscount <= REACH
        ]


def _joined(before: Term, term: Term, quotations: Sequence[range]) -> bool:
    if before.unspaced and term.unspaced and before.end == term.start:
        return True
    return any(before.start in quoted and term.start in quoted for quoted in quotations)
