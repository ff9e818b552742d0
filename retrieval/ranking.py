"""The best shots of a selection: those nearest to an example, or else the clearest cases."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.vocabulary import Space
from indexer.tree.tuning import FEWEST_BRANCHED
from retrieval.contents import Contents
from retrieval.descent.bars import new_bars
from retrieval.descent.search import Metric, search, search_each
from retrieval.selection import SelectedTree, Selection, best_first

_Each: TypeAlias = tuple[Ints, Floats, Ints]  # rows, scores and work, with a row for each query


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
    if example is None or not selection.size:
        rows, scores = selection.clearest
        return Ranking(rows[:count], scores[:count])
    exact = _is_few(selection) or example.exact or example.metric != Metric.INTERSECTION
    trees, bar = selection.trees(example.space), new_bars(1)[0]
    parts = [_search_tree(tree, example, count, exact, bar) for tree in trees]
    ranking = best_of(selection.contents, parts, count)
    return ranking if exact or selection.is_admin else Ranking(ranking.rows, ranking.scores)


def rank_each(selection: Selection, space: Space, vectors: Floats, count: int) -> list[Ranking]:
    """As `rank` for each row of `vectors`, with each step taken for all of them at once."""
    if not selection.size:
        return [Ranking.empty()] * len(vectors)
    exact, trees, bars = _is_few(selection), selection.trees(space), new_bars(len(vectors))
    parts = [_search_tree_for_each(tree, vectors, count, exact, bars) for tree in trees]
    rows, scores, work = parts[0] if len(parts) == 1 else _merged(selection.contents, parts, count)
    told = work.T.tolist() if exact or selection.is_admin else ()
    rankings = list(map(Ranking, rows, scores, *told))
    if any(tree.region_shots is not None for tree in trees):
        for n, found in enumerate(rows.tolist()):
            if len(set(found)) < len(found):  # by its frames and by a region, or by two regions
                rankings[n] = rank(selection, Example(space, vectors[n]), count)
    return rankings


def _is_few(selection: Selection) -> bool:
    """Hidden shots shape the trees, and with them the work and the near misses of a descent.

    So for all but admins, few shots are scanned, as in a library of those alone, and only the work
    of a scan is told.
    """
    return selection.size < FEWEST_BRANCHED and not selection.is_admin


def _search_tree(
    selected: SelectedTree, example: Example, count: int, exact: bool, bar: Floats
) -> Ranking:
    """A shot scores by its whole frames or by its best region, whichever is higher."""
    (_, vector, _, width, metric, weights), depth = example, count
    while True:
        found = search(
            selected.tree, vector, depth, exact=exact, width=width, metric=metric, weights=weights,
            bar=_bars_for(selected, bar),
        )  # fmt: skip
        rows = selected.shot_rows(found.rows)
        if selected.region_shots is None or len(rows) < depth or len(np.unique(rows)) >= count:
            return Ranking(rows, *found[1:])
        depth *= 4  # several regions were of one shot


def _search_tree_for_each(
    selected: SelectedTree, vectors: Floats, count: int, exact: bool, bars: Floats
) -> _Each:
    bars = _bars_for(selected, bars)
    rows, scores, work = search_each(selected.tree, vectors, count, bars, exact=exact)
    return selected.shot_rows(rows), scores, work


def _bars_for(selected: SelectedTree, bars: Floats) -> Floats:
    """The best regions may all be of one shot, so their tree must not raise the others' bars."""
    return bars if selected.region_shots is None else bars.copy()


def _merged(contents: Contents, parts: Sequence[_Each], count: int) -> _Each:
    all_rows, all_scores, work = zip(*parts, strict=True)
    rows, scores = np.concatenate(all_rows, axis=1), np.concatenate(all_scores, axis=1)
    rows[scores == -np.inf] = 0  # left out for a bar, so an earlier tree has enough better hits
    best = np.arange(len(rows))[:, None], best_first(contents, rows, scores)[:, :count]
    return rows[best], scores[best], np.add.reduce(work)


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
