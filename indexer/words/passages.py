"""A track as passages: a sentence or a few short ones, which are embedded and found together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from catalog.words import Kind, Line, Track
from indexer.words.boundaries import SENTENCE, SENTENCE_END

# Lengths are in bytes of UTF-8, which hold about as much meaning in any script.
_ENOUGH = 30  # a shorter passage takes in the next sentence
_ENOUGH_WRITTEN = 100  # or the next row; rows are often mere labels
_RUN_ON = 160  # a sentence without an end is cut at the next line's start
_PAUSE = 5.0  # seconds without words, which no passage spans


class Passage(NamedTuple):
    """It lasts as long as all the lines that it draws on, so it is withheld if any of them is."""

    start: float
    end: float
    moment: float  # at which its first word is said
    text: str

    @property
    def size(self) -> int:
        return len(self.text.encode())


def passages_of(track: Track) -> list[Passage]:
    """One starts at each spoken sentence, so a hit can too. A slide's rows are taken in turn."""
    if track.origin.kind is Kind.SLIDE:
        slides = groupby(track.lines, key=lambda line: line.end)
        found = [passage for _, rows in slides for passage in _of_slide(rows)]
    else:
        runs = [list(_sentences(lines)) for lines in _between_pauses(track.lines)]
        found = [_starting_at(run, first) for run in runs for first in range(len(run))]
    return [passage for passage in found if any(map(str.isalpha, passage.text))]


def _of_slide(rows: Iterable[Line]) -> list[Passage]:
    passages: list[Passage] = []
    for start, end, text in rows:
        row = Passage(start, end, start, text)
        is_short = passages and passages[-1].size < _ENOUGH_WRITTEN
        passages.append(_joined(passages.pop(), row) if is_short else row)
    return passages


def _between_pauses(lines: Sequence[Line]) -> Iterator[list[Line]]:
    run: list[Line] = []
    for line in lines:
        if run and not run[-1].start <= line.start <= run[-1].end + _PAUSE:
            yield run
            run = []
        run.append(line)
    yield run


def _sentences(lines: Sequence[Line]) -> Iterator[Passage]:
    """A line is taken to pass at an even pace."""
    begun: Passage | None = None
    for start, end, text in lines:
        for found in SENTENCE.finditer(text.replace("\n", " ")):
            piece = Passage(start, end, start + (end - start) * found.start() / len(text), found[0])
            begun = _joined(begun, piece) if begun else piece
            if SENTENCE_END.search(piece.text) or begun.size >= _RUN_ON:
                yield begun
                begun = None
    if begun:
        yield begun


def _starting_at(sentences: Sequence[Passage], first: int) -> Passage:
    passage, following = sentences[first], first + 1
    while passage.size < _ENOUGH and following < len(sentences):
        passage, following = _joined(passage, sentences[following]), following + 1
    return passage


def _joined(first: Passage, second: Passage) -> Passage:
    start, end = min(first.start, second.start), max(first.end, second.end)
    return Passage(start, end, first.moment, f"{first.text} {second.text}")
