"""Keyword search. The index alone gives every matching shot; text is read only for snippets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.arrays import Ints, Mask
from catalog.vocabulary import Level
from catalog.words import Kind, Origin
from retrieval.scope import Scope
from retrieval.words.excerpts import Excerpts, Snippet, snippet_of
from retrieval.words.hits import Hits, Tally, Tracks
from retrieval.words.keywords import Keywords, Pattern
from retrieval.words.matching import Concordance
from retrieval.words.withholding import WITHHELD, Stretches, rows_shown
from service.store.word_index import load_lines_near, load_occurrences, tracks_holding

_TERMS_AT_ONCE = 2_000_000  # of the tracks that are searched together; it bounds the memory
_SNIPPETS_AT_ONCE = 1000
_COMMONPLACE = 200  # places; a remnant that stands in more does not point to a misread phrase
_RECOGNISED = [origin for origin in Origin if origin.kind is not Kind.SUBTITLE]


class WordMatches:
    """Shots in order of row, each with the best match that begins in it."""

    def __init__(self, engine: Engine, scope: Scope, hits: Hits) -> None:
        self.rows, self.scores, self.moments = hits.rows, hits.scores, hits.moments
        self._engine, self._scope, self._hits = engine, scope, hits

    def snippets(self, indices: Ints | Sequence[int]) -> list[Snippet]:
        """For some indices into `rows`."""
        snippets: list[Snippet] = []
        for first in range(0, len(indices), _SNIPPETS_AT_ONCE):
            some = indices[first : first + _SNIPPETS_AT_ONCE]
            with self._engine.connect() as connection:
                excerpts = Excerpts(load_lines_near(connection, self._hits.places[some]))
            snippets += (self._snippet(excerpts, index) for index in some)
        return snippets

    def _snippet(self, excerpts: Excerpts, index: int) -> Snippet:
        """It runs on only for as long as no hidden time comes between."""
        scope, place = self._scope, int(self._hits.places[index])
        video = scope.contents.videos[int(scope.contents.shots.video[self.rows[index]])]
        if not (lines := excerpts.lines_from(place)):  # its track went during the search
            return snippet_of([], place, 0)
        starts = np.array([lines[0].line.start for _ in lines])
        ends = np.array([one.line.end for one in lines])
        since_first = Stretches.of(scope, video, lines[0].kind, starts, ends)
        is_open = rows_shown(scope, Level.PREVIEW, since_first) != WITHHELD
        return snippet_of(list(compress(lines, is_open)), place, int(self._hits.marked[index]))


def find_words(engine: Engine, scope: Scope, selected: Mask, keywords: Keywords) -> WordMatches:
    """Every selected shot in which they begin as a phrase, or as words in any order.

    Only if there is none, the recognisers' words are searched for the phrase as misread.
    """
    tally = Tally(scope, selected)
    with engine.connect() as connection:
        if keywords.terms:
            _add_matches(connection, tally, keywords)
        if keywords.remnants and not len(tally.hits().rows):
            _add_near_misses(connection, tally, keywords)
    return WordMatches(engine, scope, tally.hits())


def _add_matches(connection: Connection, tally: Tally, keywords: Keywords) -> None:
    tracks = tally.worth_reading(*tracks_holding(connection, {frozenset(keywords.stems)}, Origin))
    for concordance in _concordances(connection, keywords, tracks):
        tally.add(tracks, concordance.phrases(keywords))
        if len(keywords.parts) > 1:
            tally.add(tracks, concordance.scattered(keywords))


def _add_near_misses(connection: Connection, tally: Tally, keywords: Keywords) -> None:
    """Only places that could be hits count towards `_COMMONPLACE`, or hidden words would show."""
    remnants = dict.fromkeys(keywords.remnants)
    choices = {frozenset(filter(None, remnant)) for remnant in remnants}
    tracks = tally.worth_reading(*tracks_holding(connection, choices, _RECOGNISED))
    begins = defaultdict[Pattern, list[int]](list)
    for concordance in _concordances(connection, keywords, tracks):
        for remnant in [one for one in remnants if len(begins[one]) <= _COMMONPLACE]:
            found = concordance.in_a_row(remnant)
            kept, _, _ = tally.locate(tracks, found[0], found[-1]["end"])
            lead = next(offset for offset, stem in enumerate(remnant) if stem)
            begins[remnant] += (found[0]["place"][kept] - lead).tolist()
    stretches = {
        range(place, place + len(remnant))
        for remnant, places in begins.items()
        if len(places) <= _COMMONPLACE
        for place in places
    }
    if stretches:
        lines = load_lines_near(connection, np.unique([places.start for places in stretches]))
        tally.add(tracks, Excerpts(lines).near_misses(keywords, stretches))


def _concordances(
    connection: Connection, keywords: Keywords, tracks: Tracks
) -> Iterator[Concordance]:
    """Of a few tracks after another, in order of place."""
    batches = np.cumsum(tracks.lengths) // _TERMS_AT_ONCE
    for batch in np.unique(batches):
        ids = tracks.ids[batches == batch]
        yield Concordance(load_occurrences(connection, set(keywords.stems), ids))
