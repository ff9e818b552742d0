"""Word threads: each gathered around one shot, from the index of the words that a user may read."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Engine

from catalog.arrays import Ints
from catalog.vocabulary import Level
from indexer.threads.distances import cosine
from indexer.threads.options import ThreadOptions, ThreadOrder
from indexer.threads.ordering import closest_neighbour_order
from indexer.threads.shared_words import StemRows, longest_stems, sharing_most
from indexer.words.postings import TRACK_SHIFT, Occurrences
from retrieval.scope import Scope
from retrieval.words.withholding import WITHHELD, Stretches, rows_shown
from service.store.word_index import all_tracks, load_occurrences
from service.use_cases.viewing.transcripts import shot_text

_FIRST_VIDEOS = 64
_GROWTH = 4  # of the videos read, from one batch to the next
_ENOUGH_SHOTS = 200  # to judge how rare a stem is, and to fill a thread


class _Batch(NamedTuple):
    tracks: Ints  # rising ids
    video_rows: Ints  # (tracks, 2): the video's first row, and the row after its last
    kinds: Ints
    shots: int  # that may be previewed, here and in the batches before


class WordThreads:
    """Videos are read in growing batches, and a common stem only in the first few.

    The batches follow from the videos that may be previewed alone, so hidden words move nothing.
    """

    def __init__(
        self,
        engine: Engine,
        scope: Scope,
        options: ThreadOptions,
        by_air_time: Callable[[Ints], Ints],
    ) -> None:
        self._engine, self._scope = engine, scope
        self._options, self._by_air_time = options, by_air_time
        with engine.connect() as connection:
            self._batches = list(_batches(scope, *all_tracks(connection)))

    def thread_of(self, row: int) -> Ints:
        """The rows of the shot's thread, in order; none if it shares no word."""
        with self._engine.connect() as connection:
            stems = longest_stems(shot_text(connection, self._scope, row))
            stem_rows = self._stem_rows(connection, stems)
        rows, points = sharing_most(
            row, stem_rows, self._scope.contents.shots.id, self._options.longest
        )
        if not len(rows) or self._options.order is ThreadOrder.AIR_TIME:
            return self._by_air_time(rows)
        return rows[closest_neighbour_order(points, cosine)]

    def _stem_rows(self, connection: Connection, stems: list[str]) -> list[StemRows]:
        stem_rows = dict.fromkeys(stems, StemRows(np.empty(0, np.intp), 0))
        for batch in self._batches:
            if scarce := [stem for stem in stems if len(stem_rows[stem].rows) < _ENOUGH_SHOTS]:
                for stem, found in load_occurrences(connection, scarce, batch.tracks).items():
                    rows = np.union1d(stem_rows[stem].rows, self._rows(batch, found))
                    stem_rows[stem] = StemRows(rows, batch.shots)
        return list(stem_rows.values())

    def _rows(self, batch: _Batch, found: Occurrences) -> Ints:
        """The shots that hold the middles of the readable lines."""
        track = batch.tracks.searchsorted(found["place"] >> TRACK_SHIFT)
        start, end = found["start"] / 1000, found["end"] / 1000
        lines = Stretches(
            batch.video_rows[track], start, end, (start + end) / 2, batch.kinds[track]
        )
        rows = rows_shown(self._scope, Level.PREVIEW, lines)
        return rows.compress(rows != WITHHELD)


def _batches(scope: Scope, tracks: Ints, of_video: Ints, kinds: Ints) -> Iterator[_Batch]:
    """In order of the videos' ids, which are hashes: so the first ones are a fair sample."""
    contents = scope.contents
    previewed = contents.shots.video[scope.view.allows(Level.PREVIEW)]
    videos, shots = np.unique(previewed, return_counts=True)
    first, stop = 0, _FIRST_VIDEOS
    while first < len(videos):
        inside = np.isin(of_video, videos[first:stop])
        slices = (contents.rows_of(contents.videos[video]) for video in of_video[inside].tolist())
        video_rows = np.array([(rows.start, rows.stop) for rows in slices], int).reshape(-1, 2)
        yield _Batch(tracks[inside], video_rows, kinds[inside], int(shots[:stop].sum()))
        first, stop = stop, stop * _GROWTH
