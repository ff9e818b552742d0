"""Recognised speech as captions: a sentence or a clause at a time, for long enough to be read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import regex

from catalog.words import Line
from indexer.words.boundaries import SENTENCE_END, UNSPACED

ROW = 42  # columns, of which a Chinese character takes two
PACE = 17.0  # columns a second

_SHORTEST, _LONGEST = 1.0, 7.0  # seconds on show
_SILENCE = 1.5  # seconds; no caption waits through it for the rest of its sentence
_FLICKER = 0.5  # a shorter gap between two captions is closed
# What a place gains over the very middle, as a share of the whole, when words must be divided.
_AT_CLAUSE, _AT_PAUSE = 0.35, 0.25
_FULL_PAUSE = 0.4  # seconds

_WORD = regex.compile(
    rf"\s*(?:(?={UNSPACED.pattern})\X\p{{P}}*"
    rf"|(?:(?!{UNSPACED.pattern})\S){{1,{ROW}}}(?: [?!:;»]+(?!\S))?)"
)
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd}][\p{Pe}\p{Pf}\"']*$")
_ABBREVIATION = regex.compile(r"\s*(?:\p{Lu}|Dra?|Mrs?|Ms|Mme|Prof|Sra?|St|vs|(?:\pL\.)+\pL)\.")


class _Word(NamedTuple):
    start: float
    end: float
    text: str  # with the space before it, if it has one


def readable_cues(lines: Iterable[Line], until: float) -> list[Line]:
    """The same words in the same order, in two rows at most. No cue outlasts `until`."""
    words = [word for line in lines for word in _words(line)]
    cues: list[list[_Word]] = []
    for part in (part for sentence in _sentences(words) for part in _fitting(sentence)):
        if cues and _is_hurried(cues[-1], part[0].start) and _fits(cues[-1] + part):
            cues[-1] += part
        else:
            cues.append(part)
    limits = [*(cue[0].start for cue in cues[1:]), until]
    return [_shown(cue, limit) for cue, limit in zip(cues, limits, strict=False)]


def paragraphs(lines: Iterable[Line]) -> list[str]:
    """A new one begins after each silence."""
    found: list[list[_Word]] = []
    for word in (word for line in lines for word in _words(line)):
        if not found or word.start - found[-1][-1].end >= _SILENCE:
            found.append([])
        found[-1].append(word)
    return list(map(_text, found))


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def _words(line: Line) -> Iterator[_Word]:
    """A line is taken to pass at an even pace."""
    text = " ".join(line.text.split())
    texts = _WORD.findall(text if UNSPACED.match(text) else f" {text}")
    passed = [0, *accumulate(map(len, texts))]
    times = (line.start + (line.end - line.start) * done / passed[-1] for done in passed)
    return (_Word(*span, word) for span, word in zip(pairwise(times), texts, strict=True))


def _sentences(words: Sequence[_Word]) -> Iterator[list[_Word]]:
    first = 0
    for index, (word, following) in enumerate(pairwise(words), 1):
        runs_on = following.text.lstrip()[0].islower() or _ABBREVIATION.fullmatch(word.text)
        is_end = SENTENCE_END.search(word.text) and not runs_on
        if is_end or following.start - word.end >= _SILENCE:
            yield list(words[first:index])
            first = index
    if words:
        yield list(words[first:])


def _fitting(words: list[_Word]) -> list[list[_Word]]:
    if len(words) == 1 or _fits(words):
        return [words]
    at = _best_break(words, range(1, len(words)))
    return _fitting(words[:at]) + _fitting(words[at:])


def _fits(words: Sequence[_Word]) -> bool:
    return words[-1].end - words[0].start <= _LONGEST and _rows(words) is not None


def _rows(words: Sequence[_Word]) -> str | None:
    """None if two rows cannot hold them."""
    if (width := _width(words)) <= ROW or len(words) == 1:
        return _text(words)
    if width > 2 * ROW + 1:
        return None
    places = [
        at for at in range(1, len(words)) if max(map(_width, (words[:at], words[at:]))) <= ROW
    ]
    if not places:
        return None
    at = _best_break(words, places)
    return f"{_text(words[:at])}\n{_text(words[at:])}"


def _best_break(words: Sequence[_Word], places: Iterable[int]) -> int:
    """Near the middle, after a clause or in a pause."""
    passed = list(accumulate(len(word.text) for word in words))

    def merit(at: int) -> float:
        last, pause = words[at - 1], words[at].start - words[at - 1].end
        is_clause = _CLAUSE_END.search(last.text) and not _ABBREVIATION.fullmatch(last.text)
        gain = _AT_CLAUSE * bool(is_clause) + _AT_PAUSE * min(pause / _FULL_PAUSE, 1)
        return gain - 3 * (passed[at - 1] / passed[-1] - 0.5) ** 2

    return max(places, key=merit)


def _is_hurried(words: Sequence[_Word], replaced_at: float) -> bool:
    return replaced_at - words[0].start < _reading_time(words)


def _reading_time(words: Sequence[_Word]) -> float:
    return max(_width(words) / PACE, _SHORTEST)


def _shown(words: Sequence[_Word], limit: float) -> Line:
    """It lingers into the pause that follows. Lines that overlap go on doing so."""
    start, said = words[0].start, max(word.end for word in words)
    end = start + max(_reading_time(words), said - start)
    end = max(limit if end > limit - _FLICKER else end, said)
    return Line(start, end, _rows(words) or _text(words))


def _width(words: Sequence[_Word]) -> int:
    return columns(_text(words))


def _text(words: Sequence[_Word]) -> str:
    return "".join(word.text for word in words).lstrip()
