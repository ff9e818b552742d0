"""The best shots of a selection: those nearest to an example, or else the clearest cases."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from indexer.tree.tuning import FEWEST_BRANCHED
from retrieval.contents import Contents
from retrieval.descent.search import Metric, search
from retrieval.selection import Selection, best_first


class Example(NamedTuple):
    """What hits should resemble, and how hard to look for them."""

    space: Space
    vector: Floats
    exact: bool = False
    width: float = 1.0
    metric: Metric = Metric.INTERSECTION
    weights: Floats | None = None  # per concept, for the Euclidean metric


class Ranking(NamedTuple):
    rows: Ints
    scores: Floats
    nodes_visited: int = 0
    shots_compared: int = 0

    @classmethod
    def empty(cls) -> "Ranking":
        return cls(np.empty(0, np.intp), np.empty(0, np.float32))

    def take(self, places: Ints | Mask | slice) -> "Ranking":
        return self._replace(rows=self.rows[places], scores=self.scores[places])


def rank(selection: Selection, example: Example | None, count: int) -> Ranking:
    """Fewer than `count` only if the selection holds no more.

    Hidden shots shape the trees, and with them the work and the near misses of a descent. So for
    all but admins, few shots are scanned, as in a library of those alone, and only the work of a
    scan is told.
    """
    contents = selection.contents
    if example is None or not contents.placed:
        rows, scores = selection.clearest
        return Ranking(rows[:count], scores[:count])

    if selection.is_admin:
        return _search_segments(selection, example, count, exact=example.exact)
    is_scan = example.exact or example.metric != Metric.INTERSECTION
    is_scan = is_scan or selection.size < FEWEST_BRANCHED
    ranking = _search_segments(selection, example, count, exact=is_scan)
    return ranking if is_scan else Ranking(ranking.rows, ranking.scores)


def _search_segments(selection: Selection, example: Example, count: int, *, exact: bool) -> Ranking:
    """A shot scores by its whole frames or by its best region, whichever is higher."""
    space, vector, _, width, metric, weights = example
    parts = []
    for tree, table_rows, region_shots in selection.trees(space):
        depth = count
        while True:
            found = search(
                tree, vector, depth, exact=exact, width=width, metric=metric, weights=weights
            )
            rows = found.rows if region_shots is None else region_shots[found.rows]
            if region_shots is None or len(rows) < depth or len(np.unique(rows)) >= count:
                break
            depth *= 4  # several regions were of one shot
        parts.append(Ranking(table_rows(rows), *found[1:]))
    return parts[0] if len(parts) == 1 else best_of(selection.contents, parts, count)


def best_of(contents: Contents, parts: list[Ranking], count: int) -> Ranking:
    """The best of several rankings, each row with its highest score, and the work of them all."""
    if len(parts) == 1:
        return parts[0].take(slice(count))
    all_rows, all_scores, visited, compared = zip(Ranking.empty(), *parts, strict=True)
    rows, places = np.unique(np.concatenate(all_rows), return_inverse=True)
    scores = np.full(len(rows), -np.inf)
    np.maximum.at(scores, places, np.concatenate(all_scores, dtype=np.float64))
    return top(contents, Ranking(rows, scores, sum(visited), sum(compared)), count)


def top(contents: Contents, hits: Ranking, count: int) -> Ranking:
    """The best of hits in any order. Only those that can be among them are sorted."""
    if len(hits.rows) > count:
        hits = hits.take(hits.scores >= np.partition(hits.scores, -count)[-count])
    return hits.take(best_first(contents, hits.rows, hits.scores)[:count])
