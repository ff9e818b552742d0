"""The best k permitted shots of a tree."""

import threading
from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.layout import Branches, Codes, Fans, Margins, Store, Subspace
from indexer.tree.spaces import LARGEST_VALUE
from indexer.tree.tree import Tree
from retrieval.descent.answer import EXACT, UNSOUND_QUERY, answer
from retrieval.descent.compiler import entry_point
from retrieval.descent.descend import Gates
from retrieval.descent.filtering import FilteredTree
from retrieval.descent.scoring import Measure
from retrieval.descent.selection import sort_many
from retrieval.descent.workspace import FOLLOWED, ThreadWorkspace, Workspace, make_workspace

FEW_SHOTS = 200  # scoring so many costs no more than a descent
WIDEST = 1000.0


class Metric(StrEnum):
    """How concept vectors are compared. The score of a distance is its negative."""

    INTERSECTION = "intersection"
    MANHATTAN = "manhattan"
    EUCLIDEAN = "euclidean"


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
) -> Neighbours:
    """The k open shots most like the query, or all of them if there are fewer.

    `width` scales the calibrated margins: above 1, recall and time rise. A `metric` other than
    intersection, with optional `weights` for Euclidean distance, is for concept vectors, and exact.
    """
    tree, permitted = filtered.tree, filtered.permitted
    k = min(permitted, k)
    if k <= 0:
        return Neighbours(np.empty(0, np.int64), np.empty(0, np.float32), 0, 0)
    query = np.ascontiguousarray(query, _FLOAT)
    if query.shape != (tree.dimensions,):
        raise InvalidInput(f"the query needs {tree.dimensions} values, and has shape {query.shape}")
    if not 0 < width <= WIDEST:
        raise InvalidInput(f"the width is {width}; it must be above 0 and at most {WIDEST:g}")
    if _thread.last_fitted != filtered.capacity:
        _thread.fit(filtered.capacity)
    work, measure = _thread.workspace, filtered.measure
    if metric != _INTERSECTION:
        measure, exact = _prepare_distance(tree, metric, weights, work), True
    branches = tree.branches
    if exact or branches is None or permitted <= FEW_SHOTS or permitted <= 4 * k:
        branches, width = _NO_BRANCHES, EXACT
    width *= filtered.widening
    rows: Ints = np.empty(k, _ROW)
    scores: Floats = np.empty(k, _FLOAT)
    nodes, shots, unsorted = (_answer or warm_up())(
        tree.store, branches, filtered.gates, work, query, measure, width, rows, scores
    )
    if nodes == UNSOUND_QUERY:
        raise InvalidInput(f"the query holds NaN or a value beyond {LARGEST_VALUE:g}")
    if unsorted:
        rows, scores = sort_many(work, unsorted, k)
    return tuple.__new__(
        Neighbours, (rows, scores, nodes, shots)
    )  # in half the time of Neighbours(...)


def last_comparisons() -> Comparisons:
    """Of this thread's latest search."""
    return Comparisons(*_thread.workspace.tally[:FOLLOWED].tolist())


def warm_up() -> Callable[..., tuple[int, int, int]]:
    """Compile the search, or load it from numba's cache, so that no query has to."""
    global _answer
    with _compiling:
        if _answer is None:
            floats = _nothing(np.float32, 1)
            stored = Store(_nothing(np.uint8, 2), floats)
            gates = Gates(*[_nothing(np.uint16, 1)] * 3)
            example = stored, _NO_BRANCHES, gates, make_workspace(1, 0, 0), floats, 0, 1.0
            _answer = entry_point(answer, *example, _nothing(np.int64, 1), floats)
        return _answer


def _prepare_distance(tree: Tree, metric: Metric, weights: Floats | None, work: Workspace) -> int:
    if tree.space is not Space.CONCEPT:
        raise InvalidInput(f"{metric} distance is for the concept space, not the {tree.space} one")
    weights = np.ones(tree.dimensions) if weights is None else np.asarray(weights)
    if weights.shape != (tree.dimensions,) or not ((weights >= 0) & (weights < np.inf)).all():
        raise InvalidInput(f"give {tree.dimensions} weights, each a number from 0 up")
    work.weights[:] = 0
    work.weights[: tree.dimensions] = weights
    return int(Measure[Metric(metric).name])


def _nothing(dtype: Any, dimensions: int) -> Any:
    return np.empty((0,) * dimensions, dtype)


def _no_branches() -> Branches:
    floats, lines = _nothing(np.float32, 1), _nothing(np.uint8, 3)
    float_lanes, int_lanes = _nothing(np.float32, 2), _nothing(np.int32, 2)
    return Branches(
        Subspace(floats, lines, floats),
        Fans(lines, float_lanes, float_lanes, int_lanes, int_lanes, _nothing(np.bool_, 1), 0, 0.0),
        Codes(lines, _nothing(np.uint8, 2), _nothing(np.int32, 1), 0.0, 0.0, 0.0, 0.0),
        Margins(floats, floats, floats, 0.0),
    )


_FLOAT, _ROW, _INTERSECTION = np.dtype(np.float32), np.dtype(np.int64), Metric.INTERSECTION
_NO_BRANCHES = _no_branches()
_thread = ThreadWorkspace()
_compiling = threading.Lock()
_answer: Callable[..., tuple[int, int, int]] | None = None
