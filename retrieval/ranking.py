"""The best shots of a selection: those nearest to an example, or else the clearest cases."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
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
    """Fewer than `count` only if the selection holds no more."""
    contents = selection.contents
    if example is None or not contents.placed:
        rows, scores = selection.clearest
        return Ranking(rows[:count], scores[:count])

    parts = []
    for placed, filtered in zip(contents.placed, selection.trees(example.space), strict=True):
        found = search(
            filtered,
            example.vector,
            count,
            exact=example.exact,
            width=example.width,
            metric=example.metric,
            weights=example.weights,
        )
        parts.append(Ranking(placed.table_rows(found.rows), *found[1:]))
    if len(parts) == 1:
        return parts[0]
    all_rows, all_scores, visited, compared = zip(*parts, strict=True)
    rows, scores = np.concatenate(all_rows), np.concatenate(all_scores)
    return top(contents, Ranking(rows, scores, sum(visited), sum(compared)), count)


def top(contents: Contents, hits: Ranking, count: int) -> Ranking:
    """The best of hits in any order. Only those that can be among them are sorted."""
    if len(hits.rows) > count:
        hits = hits.take(hits.scores >= np.partition(hits.scores, -count)[-count])
    return hits.take(best_first(contents, hits.rows, hits.scores)[:count])
