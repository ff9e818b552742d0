"""From matches to shots: the best readable match that begins in each."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Level
from indexer.words.postings import TRACK_SHIFT, Occurrences
from retrieval.contents import Contents
from retrieval.scope import Scope
from retrieval.words.matching import Matches
from retrieval.words.withholding import WITHHELD, Stretches, rows_shown


class Hits(NamedTuple):
    rows: Ints  # rising
    scores: Floats
    moments: Floats
    places: Ints
    marked: Ints  # as in `Matches`


class Tracks(NamedTuple):
    """Some tracks of the library."""

    ids: Ints  # rising
    video_rows: Ints  # (tracks, 2): the video's first row, and the row after its last
    lengths: Ints  # in terms
    kinds: Ints  # as in `Stretches`

    def take(self, which: Ints | Mask) -> "Tracks":
        return Tracks._make(column[which] for column in self)


def video_rows_of(contents: Contents, video_ids: Ints) -> Ints:
    """As in `Tracks`. A video that is not served has no rows."""
    videos = map(contents.videos.get, video_ids.tolist())
    slices = (contents.rows_of(video) if video else slice(0, 0) for video in videos)
    return np.array([(rows.start, rows.stop) for rows in slices], int).reshape(-1, 2)


class Tally:
    """Collects the hits of one search, in a few bytes per shot however many matches there are."""

    def __init__(self, scope: Scope, selected: Mask) -> None:
        self._scope = scope
        self._wanted = selected & scope.view.allows(Level.PREVIEW)
        count = len(selected)
        self._scores, self._moments = np.zeros(count, np.float32), np.empty(count)
        self._places, self._marked = np.empty(count, np.int64), np.empty(count, np.uint32)

    def worth_reading(self, ids: Ints, video_ids: Ints, lengths: Ints, kinds: Ints) -> Tracks:
        """Of these tracks, those whose video has a shot that could be a hit."""
        video_rows = video_rows_of(self._scope.contents, video_ids)
        wanted_before = np.flatnonzero(self._wanted).searchsorted(video_rows)
        return Tracks(ids, video_rows, lengths, kinds).take(
            wanted_before[:, 0] < wanted_before[:, 1]
        )

    def locate(self, tracks: Tracks, first: Occurrences, end: Ints) -> tuple[Ints, Ints, Floats]:
        """Which of some matches could be hits, and the row and the moment at which those begin."""
        track = tracks.ids.searchsorted(first["place"] >> TRACK_SHIFT)
        start = first["start"] / 1000
        moments = start + first["passed"] * (first["end"] / 1000 - start)
        video_rows, kinds = tracks.video_rows.take(track, axis=0), tracks.kinds[track]
        stretches = Stretches(video_rows, start, end / 1000, moments, kinds)
        rows = rows_shown(self._scope, Level.PREVIEW, stretches)
        kept = np.flatnonzero((rows != WITHHELD) & self._wanted[rows])
        return kept, rows[kept], moments[kept]

    def add(self, tracks: Tracks, matches: Matches) -> None:
        """Of a shot's equal matches, the one that was added first stays."""
        kept, rows, moments = self.locate(tracks, matches.first, matches.end)
        scores = matches.scores[kept].astype(np.float32)
        is_better = scores > self._scores[rows]
        np.maximum.at(self._scores, rows, scores)
        best = np.flatnonzero(is_better & (scores == self._scores[rows]))[::-1]  # the last wins
        rows, kept = rows[best], kept[best]
        self._moments[rows] = moments[best]
        self._places[rows], self._marked[rows] = matches.first["place"][kept], matches.marked[kept]

    def hits(self) -> Hits:
        rows, shots = np.flatnonzero(self._scores > 0), self._scope.contents.shots
        moments = self._moments[rows].clip(shots.start[rows], shots.end[rows])
        return Hits(rows, self._scores[rows], moments, self._places[rows], self._marked[rows])
