"""Chapters proposed from the titles of slides and, between those, from changes of topic."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import regex

from catalog.folding import fold
from catalog.vocabulary import Span
from catalog.words import Line
from indexer.words.topics import phrases_of, topic_names, topic_starts

_SHORTEST_TITLE = 5.0  # seconds on show; a briefer slide is only leafed past
_SHORTEST_TOPIC = 45.0
_MOST = 60  # no chapter is shorter than this share of the video
_LONGEST_TITLE = 80  # characters
_CONTINUED = regex.compile(
    r"\s*(?:\((?:\d+(?: ?(?:/|of) ?\d+)?|cont\S*)\)|[,\p{Pd}] ?cont(?:inued|'d|\.))$", regex.I
)


class Proposer:
    """It knows only the lines that it is given, so it can tell of no others."""

    def __init__(self, slides: Sequence[Line], said: Sequence[Line]) -> None:
        self._titles, self._phrases = _titles(slides), phrases_of(said)

    def starts(self, duration: float) -> list[float]:
        """None at all for a video that makes one chapter."""
        starts = [0.0]
        lasting = max(_SHORTEST_TITLE, duration / _MOST)
        titled = [title for title in self._titles if title.end - title.start >= lasting]
        titled = _joined(titled)
        for title in titled:
            if title.start - starts[-1] >= lasting:
                starts.append(title.start)
        shortest = max(_SHORTEST_TOPIC, duration / _MOST)
        # What is said while a title is on show belongs to it.
        edges = [0.0, *(time for title in titled for time in title[:2]), duration]
        for untitled in map(Span, edges[::2], edges[1::2]):
            starts += topic_starts(self._phrases, untitled, shortest)
        return sorted(starts) if len(starts) > 1 else []

    def names(self, spans: Sequence[Span]) -> list[str]:
        """The title that is longest on show in each, or else its topic. Empty without words."""
        topics = topic_names(self._phrases, spans)
        return [self._title(span) or topic for span, topic in zip(spans, topics, strict=True)]

    def _title(self, span: Span) -> str:
        def shown(title: Line) -> float:
            return min(title.end, span.end) - max(title.start, span.start)

        best = max(self._titles, key=shown, default=None)
        return best.text if best and shown(best) >= min(_SHORTEST_TITLE, span.duration / 2) else ""


def _titles(rows: Sequence[Line]) -> list[Line]:
    """The first row of each slide, but for those that stand on nearly all, as a logo does."""
    slides = [list(own) for _, own in groupby(rows, key=lambda row: row.end)]
    seen = Counter(text for slide in slides for text in {fold(row.text) for row in slide})
    titles = []
    for slide in slides:
        own = (row.text for row in slide if seen[fold(row.text)] < max(0.8 * len(slides), 3))
        if title := next(filter(_is_title, own), None):
            start = min(row.start for row in slide)
            titles.append(Line(start, slide[0].end, _CONTINUED.sub("", title) or title))
    return _joined(titles)


def _is_title(text: str) -> bool:
    return len(text) <= _LONGEST_TITLE and sum(map(str.isalpha, text)) > len(text) / 2


def _joined(titles: Sequence[Line]) -> list[Line]:
    """Slides in a row under one title make one."""
    runs = (list(run) for _, run in groupby(titles, key=lambda title: fold(title.text)))
    return [run[0]._replace(end=run[-1].end) for run in runs]
