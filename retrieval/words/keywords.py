"""What a user typed, as terms to look for, and as queries for PostgreSQL's full-text index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from indexer.words.passages import REACH
from indexer.words.terms import Term, terms_of

_QUOTED = regex.compile(r'["“„«「]([^"“”„«»「」]*)["”“»」]')
_FEWEST_TO_APPROXIMATE = 3  # terms
_TELLING = 4  # letters; shorter words are in nearly every passage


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

    def as_phrase(self) -> str:
        return _tsquery([self.stems])

    def in_any_order(self) -> str:
        return _tsquery(self.parts)

    def with_a_gap(self) -> str:
        """Empty if there are no `remnants`."""
        return " | ".join(f"({_tsquery(remnant)})" for remnant in self.remnants)

    @property
    def remnants(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """The stems before and after each word or two that may have been misread."""
        stems = self.stems
        if self.quotes or len(stems) < _FEWEST_TO_APPROXIMATE:
            return []
        gap = 1 if len(stems) == _FEWEST_TO_APPROXIMATE else 2
        around = ((stems[:at], stems[at + gap :]) for at in range(len(stems) - gap + 1))
        return [(head, tail) for head, tail in around if len("".join(head + tail)) > _TELLING]


def _joined(before: Term, term: Term, quotations: Sequence[range]) -> bool:
    if before.unspaced and term.unspaced and before.end == term.start:
        return True
    return any(before.start in quoted and term.start in quoted for quoted in quotations)


def _tsquery(phrases: Iterable[Sequence[str]]) -> str:
    """Stems hold no quote, backslash or operator, so they need no escaping."""
    return " & ".join(" <-> ".join(f"'{stem}'" for stem in phrase) for phrase in phrases if phrase)
