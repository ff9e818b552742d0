"""A, then B within N seconds."""

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.spans import TOLERANCE
from retrieval.query.query import Match, Query, first_of_video
from retrieval.ranking import Ranking, top


class Followed(Query):
    """The hits of `first` that a hit of `then` follows, scored by the mean of the two scores.

    The follower is a later shot of the same video, starting at most `within` seconds after the
    first one ends. Of several, the best counts, and the earliest in a tie.
    """

    def __init__(self, first: Query, then: Query, within: float) -> None:
        super().__init__(first.selection)
        self._first, self._then = first, then
        leaders, followers = (_in_row_order(query.everything()) for query in (first, then))

        shots = self.contents.shots
        starts = self._places(followers.rows, shots.start[followers.rows])
        limits = self._places(leaders.rows, shots.end[leaders.rows] + within + TOLERANCE)
        low, high = followers.rows.searchsorted(leaders.rows, "right"), starts.searchsorted(limits)
        followed = low < high
        chosen = best_in_windows(followers.scores, low[followed], high[followed])

        self._leaders, self._followers = leaders.rows[followed], followers.rows[chosen]
        scores = (leaders.scores[followed] + followers.scores[chosen]) / 2
        compared = leaders.shots_compared + followers.shots_compared
        self._hits = Ranking(self._leaders, scores, shots_compared=compared)

    def best(self, count: int, *, exact: bool) -> Ranking:
        return top(self.contents, self._hits, count)

    def matching(self) -> Ints:
        return self._leaders

    def explain(self, rows: Ints) -> list[Match]:
        followers = self._followers[self._leaders.searchsorted(rows)]
        steps = self._first.explain(rows), followers.tolist(), self._then.explain(followers)
        return [
            match._replace(followed_by=(follower, *later.followed_by))
            for match, follower, later in zip(*steps, strict=True)
        ]

    def _places(self, rows: Ints, times: Floats) -> np.ndarray:
        """Complex numbers, which NumPy orders by the video and then by the time."""
        places: np.ndarray = first_of_video(self.contents, rows) + 1j * times
        return places


def best_in_windows(values: Floats, low: Ints, high: Ints) -> Ints:
    """The index of the first greatest value in each window [low, high), none of them empty.

    Two runs of a power of two cover any window, so time is linear but for a logarithm.
    """

    def better(earlier: Ints, later: Ints) -> Ints:
        return np.where(values[later] > values[earlier], later, earlier)

    found: Ints = np.empty(len(low), np.intp)
    best_from: Ints = np.arange(len(values))  # in the run that starts at each index
    lengths, run = high - low, 1
    while run <= lengths.max(initial=0):
        fits = (run <= lengths) & (lengths < 2 * run)
        found[fits] = better(best_from[low[fits]], best_from[high[fits] - run])
        best_from = better(best_from[:-run], best_from[run:])
        run *= 2
    return found


def _in_row_order(ranking: Ranking) -> Ranking:
    return ranking.take(np.argsort(ranking.rows))
