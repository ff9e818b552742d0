"""Lines fit to store: plain, short, in order, and each said once."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from catalog.words import Line

LONGEST_LINE = 400  # characters
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_PIECE = re.compile(rf"\S.{{0,{LONGEST_LINE - 1}}}(?!\S)|\S{{{LONGEST_LINE}}}")
_FLASH = 0.05  # seconds; a shorter cue cannot be read
_ADJOINING = 0.05


def plain(text: str) -> str:
    """Single spaces, no empty rows, and no control characters."""
    rows = (" ".join(row.split()) for row in _CONTROLS.sub("", text).splitlines())
    return "\n".join(filter(None, rows))


def tidied(cues: Iterable[Line]) -> list[Line]:
    """Accents are composed, as keyboards type them, so that a replacement finds its term."""
    cleaned = (
        Line(round(max(start, 0), 3), round(end, 3), normalize("NFC", plain(text)))
        for start, end, text in cues
    )
    kept = [line for line in dict.fromkeys(cleaned) if line.text and line.end > line.start]
    kept.sort(key=lambda line: line.start)
    return [piece for line in _unrolled(kept) for piece in _short(line)]


def _unrolled(lines: Iterable[Line]) -> Iterator[Line]:
    """Roll-up captions show each row again above the next, and once more as they scroll."""
    shown: list[str] = []
    until = 0.0
    for line in lines:
        rows = line.text.split("\n")
        repeated = 0
        if abs(line.start - until) <= _ADJOINING:
            most = len(rows) if line.end - line.start < _FLASH else len(rows) - 1
            repeated = next((n for n in range(min(most, 3), 0, -1) if rows[:n] == shown[-n:]), 0)
        if rows[repeated:]:
            yield line._replace(text="\n".join(rows[repeated:]))
        shown, until = rows, line.end


def _short(line: Line) -> list[Line]:
    """The pieces of a long text all keep its whole time."""
    if len(line.text) <= LONGEST_LINE:
        return [line]
    return [line._replace(text=piece) for piece in _PIECE.findall(line.text.replace("\n", " "))]
