"""The best shots of a selection: those nearest to an example, or else the clearest cases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from indexer.tree.tuning import FEWEST_BRANCHED
from retrieval.contents import Contents
from retrieval.descent.search import Metric, Neighbours, search, search_each
from retrieval.selection import SelectedTree, Selection, best_first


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
        return Ranking(self.rows[places], self.scores[places], *self[2:])


def rank(selection: Selection, example: Example | None, count: int) -> Ranking:
    """Fewer than `count` only if the selection holds no more."""
    if example is None or not selection.contents.placed:
        rows, scores = selection.clearest
        return Ranking(rows[:count], scores[:count])
    exact = _is_scan(selection, example)
    parts = [_search_tree(tree, example, count, exact) for tree in selection.trees(example.space)]
    return _merged(selection, parts, count, exact)


def rank_each(selection: Selection, examples: Sequence[Example], count: int) -> list[Ranking]:
    """As `rank`, for examples of one space that leave the way of searching to its defaults."""
    if not selection.contents.placed:
        return [rank(selection, example, count) for example in examples]
    exact, vectors = _is_scan(selection, examples[0]), np.stack([one.vector for one in examples])
    by_tree = [
        [
            _search_tree(tree, example, count, exact, found)
            for example, found in zip(
                examples, search_each(tree.tree, vectors, count, exact=exact), strict=True
            )
        ]
        for tree in selection.trees(examples[0].space)
    ]
    return [_merged(selection, parts, count, exact) for parts in zip(*by_tree, strict=True)]


def _is_scan(selection: Selection, example: Example) -> bool:
    """Hidden shots shape the trees, and with them the work and the near misses of a descent.

    So for all but admins, few shots are scanned, as in a library of those alone, and only the work
    of a scan is told.
    """
    is_few = selection.size < FEWEST_BRANCHED and not selection.is_admin
    return is_few or example.exact or example.metric != Metric.INTERSECTION


def _merged(selection: Selection, parts: Sequence[Ranking], count: int, is_scan: bool) -> Ranking:
    ranking = parts[0] if len(parts) == 1 else best_of(selection.contents, parts, count)
    return ranking if is_scan or selection.is_admin else Ranking(ranking.rows, ranking.scores)


def _search_tree(
    selected: SelectedTree,
    example: Example,
    count: int,
    exact: bool,
    found: Neighbours | None = None,
) -> Ranking:
    """A shot scores by its whole frames or by its best region, whichever is higher."""
    (tree, table_rows, region_shots), (_, vector, _, width, metric, weights) = selected, example
    depth = count
    while True:
        found = found or search(
            tree, vector, depth, exact=exact, width=width, metric=metric, weights=weights
        )
        rows = found.rows if region_shots is None else region_shots[found.rows]
        if region_shots is None or len(rows) < depth or len(np.unique(rows)) >= count:
            return Ranking(table_rows(rows), *found[1:])
        depth, found = 4 * depth, None  # several regions were of one shot


def best_of(contents: Contents, parts: Sequence[Ranking], count: int) -> Ranking:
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
