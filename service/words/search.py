"""Keyword search. PostgreSQL finds the passages; matches are made among their permitted lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from sqlalchemy import Connection

from catalog.arrays import Mask
from catalog.vocabulary import Level
from catalog.words import Kind, Origin
from retrieval.scope import Scope
from retrieval.words.keywords import Keywords
from retrieval.words.matching import Match, Snippet, Text
from retrieval.words.withholding import Readable
from service.library import Library
from service.words.store import Candidate, find_passages, load_passages

MOST_SHOTS = 2000

_PASSAGES_AT_ONCE = 256

_Matcher: TypeAlias = Callable[[Text, Keywords], Iterable[Match]]


class _Hit(NamedTuple):
    row: int
    moment: float
    kind: Kind
    text: Text
    match: Match


class WordMatches:
    """Shots, best first, each with the best match that begins in it."""

    def __init__(self, hits: Iterable[_Hit] = ()) -> None:
        self._hits = sorted(hits, key=lambda hit: -hit.match.score)
        self.rows = np.array([hit.row for hit in self._hits], np.int64)
        self.scores = np.array([hit.match.score for hit in self._hits], np.float32)
        self.moments = np.array([hit.moment for hit in self._hits], np.float64)

    def kind(self, index: int) -> Kind:
        return self._hits[index].kind

    def snippet(self, index: int) -> Snippet:
        hit = self._hits[index]
        return hit.text.snippet(hit.match)


def find_words(
    library: Library, scope: Scope, selected: Mask, text: str, limit: int = MOST_SHOTS
) -> WordMatches:
    """Up to `limit` of the selected shots. Hidden matches take none of those places.

    Phrases come first, then the words in any order. Only if there is neither, the recognisers'
    words are searched for the phrase as they may have misread it.
    """
    keywords = Keywords.parse(text)
    if not keywords.terms:
        return WordMatches()
    with library.engine.connect() as connection:
        search = _Search(connection, scope, selected, keywords, limit)
        found = find_passages(connection, keywords.in_any_order(), keywords.as_phrase())
        search.collect([passage for passage in found if passage.has_phrase], Text.phrases)
        if len(keywords.parts) > 1:
            search.collect(found, Text.scattered)
        if not search.best and (with_a_gap := keywords.with_a_gap()):
            found = find_passages(connection, with_a_gap, keywords.as_phrase())
            recognised = [one for one in found if Origin(one.origin).kind is not Kind.SUBTITLE]
            search.collect(recognised, Text.approximate)
    return WordMatches(search.best.values())


class _Search:
    def __init__(
        self, connection: Connection, scope: Scope, selected: Mask, keywords: Keywords, limit: int
    ) -> None:
        self.best: dict[int, _Hit] = {}
        self._connection, self._keywords, self._limit = connection, keywords, limit
        self._videos = scope.contents.videos
        self._selected, self._previewed = selected, scope.view.allows(Level.PREVIEW)
        self._readable = cache(lambda video_id: Readable(scope, self._videos[video_id]))

    def collect(self, candidates: Sequence[Candidate], matcher: _Matcher) -> None:
        """A stronger matcher goes first: a shot keeps what that found."""
        settled = set(self.best)
        hits = self._hits(candidates, matcher)
        while len(self.best) < self._limit and (hit := next(hits, None)):
            known = self.best.get(hit.row)
            if not known or (hit.row not in settled and hit.match.score > known.match.score):
                self.best[hit.row] = hit

    def _hits(self, candidates: Sequence[Candidate], matcher: _Matcher) -> Iterator[_Hit]:
        for candidate, text in self._texts(candidates):
            kind = Origin(candidate.origin).kind
            for match in matcher(text, self._keywords):
                moment = text.moment(match, spoken=kind is not Kind.SLIDE)
                row = self._readable(candidate.video_id).row_at(moment)
                if self._selected[row] and self._previewed[row]:
                    yield _Hit(row, moment, kind, text, match)

    def _texts(self, candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, Text]]:
        worth_loading = filter(self._touches_an_open_shot, candidates)
        while batch := list(islice(worth_loading, _PASSAGES_AT_ONCE)):
            loaded = load_passages(self._connection, [candidate.id for candidate in batch])
            for candidate in batch:
                lines, own = loaded.get(candidate.id, ((), 0))  # its track may just have gone
                for first, run in self._readable(candidate.video_id).runs(lines):
                    yield candidate, Text(run, own - first)

    def _touches_an_open_shot(self, candidate: Candidate) -> bool:
        if candidate.video_id not in self._videos:
            return False
        rows = self._readable(candidate.video_id).rows_during(candidate.start, candidate.end)
        return bool((self._selected[rows] & self._previewed[rows]).any())
