"""Text as a row of terms, the same for the index and for a query, in any language."""

from functools import lru_cache
from typing import NamedTuple

import regex
import Stemmer

from catalog.folding import fold
from indexer.words.boundaries import UNSPACED_SCRIPTS

_LONGEST_TERM = 64  # characters

# Hangul has spaces, but joins particles to its words.
_UNSPACED = rf"{UNSPACED_SCRIPTS}\p{{Hangul}}\u30fc\uff70"
_SPACED = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"(?P<unspaced>(?=[{_UNSPACED}])\X)|{_SPACED}(?:{_SPACED}|[\p{{M}}\xad\u200c\u200d])*",
    regex.V1,
)
_NOT_IN_A_TERM = regex.compile(r"[^\p{L}\p{N}\p{M}]")


class Term(NamedTuple):
    """A word or, in a script without spaces, one character."""

    stem: str  # only letters, digits and marks
    folded: str
    start: int  # offsets in the text
    end: int
    unspaced: bool


def terms_of(text: str) -> list[Term]:
    return [
        Term(*forms, *word.span(), word.lastgroup is not None)
        for word in _WORD.finditer(text)
        if (forms := _forms(word[0][:_LONGEST_TERM]))[0]
    ]


@lru_cache(1 << 16)
def _forms(word: str) -> tuple[str, str]:
    """English endings go in every language: that is harmless where both sides lose the same."""
    folded = _NOT_IN_A_TERM.sub("", fold(word))[:_LONGEST_TERM]
    return Stemmer.Stemmer("english", 0).stemWord(folded), folded
