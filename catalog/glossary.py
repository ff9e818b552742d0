"""The names and terms that speech recognition is told, as people list them."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from catalog.edited_version import parse_version, version_line
from catalog.errors import InvalidInput
from catalog.videos import one_line

MOST_TERMS = 10_000
LONGEST_TERM = 100  # characters

_VERSION = re.compile(r"version: *(\d+)(?: *#.*)?")
_BULLET = re.compile(r"\A(?:[-*\u2013\u2022]|\d+[.)])\s+")
_AROUND = ' \t,;"\u201c\u201d\u201e\u200b\ufeff'  # a spreadsheet's empty cells and quotes
_DIVIDER = re.compile(r"[\t;]|,(?!\d)|(?<!\d),")


class Glossary(NamedTuple):
    collection: str  # empty for the library's
    terms: Sequence[str]

    @property
    def version(self) -> int:
        """A digest, so it needs no storing and follows a collection that is renamed."""
        return zlib.crc32("\n".join(self.terms).encode())


def tidied_terms(given: Sequence[str]) -> list[str]:
    """A term is written into transcripts as it stands, so the marks of a list are taken off."""
    if (count := sum(map(bool, given))) > MOST_TERMS:
        raise InvalidInput(f"a glossary has {MOST_TERMS:,} terms at most, not {count:,}")
    return list(dict.fromkeys(filter(None, map(_term, given))))


def format_glossary(terms: Sequence[str], version: int) -> list[str]:
    return [version_line(version), *terms]


def parse_glossary(text: str) -> tuple[list[str], int | None]:
    """A term from each line but the one that `format_glossary` gave its version."""
    terms, version = [], None
    for line in filter(None, (line.strip(_AROUND) for line in text.splitlines())):
        if stated := _VERSION.fullmatch(line):
            version = parse_version(stated[1])
        else:
            terms.append(line)
    return terms, version


def _term(typed: str) -> str:
    typed = _BULLET.sub("", typed.strip(_AROUND)).strip(_AROUND)
    if _DIVIDER.search(typed):
        raise InvalidInput(f'"{typed[:40]}" holds several terms or cells. Put one on each line.')
    if len(term := one_line("term", typed)) > LONGEST_TERM:
        raise InvalidInput(
            f'a term has {LONGEST_TERM} characters at most, unlike "{term[:40]}…". '
            "Put each on a line of its own."
        )
    return term
