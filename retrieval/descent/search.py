"""The best k permitted shots of a tree."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.layout import Branches
from indexer.tree.spaces import LARGEST_VALUE
from indexer.tree.tree import Tree
from retrieval.descent.compiled import EXACT, INVALID_QUERY, NO_BRANCHES, OUTCOME_SIZE, warm_up
from retrieval.descent.filtering import FilteredTree
from retrieval.descent.scoring import Scoring
from retrieval.descent.top_k import sort_many
from retrieval.descent.tuning import FEW_SHOTS, FEW_SHOTS_PER_HIT, FEW_TO_SORT
from retrieval.descent.workspace import FOLLOWED, ThreadWorkspace, Workspace

__all__ = [
    "WIDEST",
    "Comparisons",
    "Metric",
    "Neighbours",
    "last_comparisons",
    "search",
    "search_each",
    "warm_up",
]

WIDEST = 1000.0


class Metric(StrEnum):
    """How concept vectors are compared. The score of a distance is its negative."""

    INTERSECTION = "intersection"
    MANHATTAN = "manhattan"
    EUCLIDEAN = "euclidean"


# Looked up once, for speed.
_FLOAT, _ROW, _INTERSECTION = np.dtype(np.float32), np.dtype(np.int64), Metric.INTERSECTION
_NO_BAR = np.empty(0, _FLOAT)
_thread = ThreadWorkspace()
_UNREAD = np.empty(OUTCOME_SIZE, _ROW)  # one search has its outcome returned


class Neighbours(NamedTuple):
    rows: Ints  # input rows, best first; the lower row first in a tie
    scores: Floats
    nodes_visited: int  # centres followed, all of which lead to a permitted shot
    shots_compared: int  # permitted shots whose code or vector was read


class Comparisons(NamedTuple):
    """How many things one search compared at each level (ClassMiner, Eq. 25)."""

    cluster_centres: int
    inner_centres: int
    cells: int
    codes: int
    fine_codes: int
    rescored: int


def search(
    filtered: FilteredTree,
    query: Floats,
    k: int,
    *,
    exact: bool = False,
    width: float = 1.0,
    metric: Metric = Metric.INTERSECTION,
    weights: Floats | None = None,
    bar: Floats = _NO_BAR,
) -> Neighbours:
    """The k permitted shots most like the query, or all of them if there are fewer.

    `width` scales the calibrated margins: above 1, recall and time rise. A `metric` other than
    intersection, with optional `weights` for Euclidean distance, is for concept vectors, and exact.
    Trees of different shots may share a `bar`. Each then leaves out what the earlier ones beat.
    """
    tree, k = filtered.tree, min(filtered.size, k)
    if k <= 0:
        return Neighbours(np.empty(0, np.int64), np.empty(0, np.float32), 0, 0)
    query = np.ascontiguousarray(query, _FLOAT)
    if query.shape != (tree.dimensions,):
        raise InvalidInput(f"the query needs {tree.dimensions} values, and has shape {query.shape}")
    if not 0 < width <= WIDEST:
        raise InvalidInput(f"the width is {width}; it must be above 0 and at most {WIDEST:g}")
    work, branches, width = _prepare(filtered, k, width, exact or metric != _INTERSECTION)
    scoring = filtered.scoring
    if metric != _INTERSECTION:
        scoring = _prepare_distance(tree, metric, weights, work)
    rows: Ints = np.empty(k, _ROW)
    scores: Floats = np.empty(k, _FLOAT)
    nodes, shots, left = warm_up()(
        tree.store, branches, filtered.bitmaps, work, query, scoring, width, bar, rows, scores,
        _UNREAD,
    )  # fmt: skip
    if nodes == INVALID_QUERY:
        raise InvalidInput(f"the query holds NaN or a value beyond {LARGEST_VALUE:g}")
    if left > FEW_TO_SORT:
        rows, scores = sort_many(work, left, k)
    elif left < k:
        rows, scores = rows[:left], scores[:left]
    return tuple.__new__(Neighbours, (rows, scores, nodes, shots))  # twice as fast as the class


def search_each(
    filtered: FilteredTree, queries: Floats, k: int, bars: Floats, *, exact: bool
) -> tuple[Ints, Floats, Ints]:
    """As `search` for each row of `queries` and of `bars`, in one stretch without the GIL.

    Returns (queries, hits) rows and scores, and (queries, 2) nodes visited and shots compared.
    A hit that is left out has the score minus infinity.
    """
    tree, k = filtered.tree, min(filtered.size, k)
    rows, scores = np.zeros((len(queries), k), _ROW), np.full((len(queries), k), -np.inf, _FLOAT)
    outcomes, before = np.zeros((len(queries), OUTCOME_SIZE), _ROW), bars.copy()
    if queries.shape[1] != tree.dimensions:
        raise InvalidInput(f"a query needs {tree.dimensions} values, not {queries.shape[1]}")
    if rows.size:
        work, branches, width = _prepare(filtered, k, 1.0, exact)
        given = np.ascontiguousarray(queries, _FLOAT).ravel(), filtered.scoring, width
        found = bars.ravel(), rows.ravel(), scores.ravel(), outcomes.ravel()
        warm_up()(tree.store, branches, filtered.bitmaps, work, *given, *found)
    for n, (nodes, _, left) in enumerate(outcomes.tolist()):
        if nodes == INVALID_QUERY or left > FEW_TO_SORT:  # then this raises, or sorts many ties
            best, best_scores, *_ = search(filtered, queries[n], k, exact=exact, bar=before[n])
            rows[n, : len(best)], scores[n, : len(best)] = best, best_scores
    return rows, scores, outcomes[:, :2]


def last_comparisons() -> Comparisons:
    """Of this thread's latest search."""
    return Comparisons(*_thread.workspace.counts[:FOLLOWED].tolist())


def _prepare(
    filtered: FilteredTree, k: int, width: float, exact: bool
) -> tuple[Workspace, Branches, float]:
    if _thread.last_fitted != filtered.capacity:
        _thread.fit(filtered.capacity)
    branches, permitted = filtered.tree.branches, filtered.size
    if exact or branches is None or permitted <= FEW_SHOTS or permitted <= FEW_SHOTS_PER_HIT * k:
        return _thread.workspace, NO_BRANCHES, EXACT
    return _thread.workspace, branches, width * filtered.widening


def _prepare_distance(tree: Tree, metric: Metric, weights: Floats | None, work: Workspace) -> int:
    if tree.space is not Space.CONCEPT:
        raise InvalidInput(f"{metric} distance is for the concept space, not the {tree.space} one")
    weights = np.ones(tree.dimensions) if weights is None else np.asarray(weights)
    if weights.shape != (tree.dimensions,) or not ((weights >= 0) & (weights < np.inf)).all():
        raise InvalidInput(f"give {tree.dimensions} weights, each a number from 0 up")
    work.weights[:] = 0
    work.weights[: tree.dimensions] = weights
    return int(Scoring[Metric(metric).name])
