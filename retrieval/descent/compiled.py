"""The compiled search: a descent or a linear scan finds candidates, and true scores rank them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np

from catalog.arrays import Floats, Ints
from indexer import tree
from indexer.compiling import compile_cached
from indexer.structure import visual
from indexer.tree.layout import (
    LANES,
    LINE,
    Branches,
    Codes,
    Margins,
    NodeCentres,
    StoredVectors,
    Subspace,
)
from indexer.tree.spaces import LARGEST_VALUE
from retrieval import descent
from retrieval.descent.bars import BAR_SIZE, is_set
from retrieval.descent.descend import descend
from retrieval.descent.filtering import Bitmaps
from retrieval.descent.lanes import KERNEL_OPTIONS, count_bits, kernel, lane_numbers
from retrieval.descent.memory import load, store, store_chosen
from retrieval.descent.products import magnitudes, peak
from retrieval.descent.scoring import Scoring, score_candidates
from retrieval.descent.top_k import keep_best
from retrieval.descent.workspace import CODES, FOLLOWED, RESCORED, Workspace, make_workspace

EXACT = 0.0  # as a width
INVALID_QUERY = -1
OUTCOME_SIZE = 3

_ALL_LANES = 2**LANES - 1

# Empty arrays, for their types. A scan has to pass branches too.
_FLOATS, _FLOAT_LANES = np.empty(0, np.float32), np.empty((0, 0), np.float32)
_INTS, _INT_LANES = np.empty(0, np.int32), np.empty((0, 0), np.int32)
_BYTES, _LINES = np.empty((0, 0), np.uint8), np.empty((0, 0, 0), np.uint8)
NO_BRANCHES = Branches(
    Subspace(_FLOATS, _LINES, _FLOATS),
    NodeCentres(_LINES, _FLOAT_LANES, _FLOAT_LANES, _INT_LANES, _INT_LANES, _INTS > 0, 0, 0.0),
    Codes(_LINES, _BYTES, _INTS, 0.0, 0.0, 0.0, 0.0),
    Margins(_FLOATS, _FLOATS, _FLOATS, 0.0),
)


@cache
def warm_up() -> Callable[..., tuple[int, int, int]]:
    """Compile the search, or load it from numba's cache, so that no query has to.

    The result takes the arguments of `_search_each`. It does not look at their types, which would
    take longer than a search.
    """
    stored, permitted = StoredVectors(_BYTES, _FLOATS), Bitmaps(*np.empty((3, 0), np.uint16))
    work, rows = make_workspace(1, 0, 0), np.empty(0, np.int64)
    example = stored, NO_BRANCHES, permitted, work, _FLOATS, 0, 1.0, _FLOATS, rows, _FLOATS, rows
    dispatcher = compile_cached(_search_each, [descent, tree, visual], **KERNEL_OPTIONS)
    compiled: Callable[..., Any] = dispatcher.compile(tuple(map(numba.typeof, example)))
    return compiled


def _search_each(
    stored: StoredVectors, branches: Branches, permitted: Bitmaps, work: Workspace, queries: Floats,
    scoring: int, width: float, bars: Floats, rows: Ints, scores: Floats, outcomes: Ints,
) -> tuple[int, int, int]:  # fmt: skip
    """The arrays hold those of several searches end to end. Returns the last one's outcome."""
    count, outcome = len(outcomes) // OUTCOME_SIZE, (0, 0, 0)
    size, k = len(queries) // count, len(rows) // count
    for n in range(count):
        query, own = queries[n * size : (n + 1) * size], slice(n * k, (n + 1) * k)
        bar = bars[n * BAR_SIZE : (n + 1) * BAR_SIZE]
        outcome = _search(
            stored, branches, permitted, work, query, scoring, width, bar, rows[own], scores[own]
        )
        for i in range(OUTCOME_SIZE):
            outcomes[n * OUTCOME_SIZE + i] = outcome[i]
    return outcome


@kernel
def _search(
    stored: StoredVectors, branches: Branches, permitted: Bitmaps, work: Workspace, query: Floats,
    scoring: int, width: float, bar: Floats, rows: Ints, scores: Floats,
) -> tuple[int, int, int]:  # fmt: skip
    """Fill `rows` and `scores`, for which enough shots are permitted, unless fewer pass the `bar`.

    Returns the nodes and the shots that it saw, and what `keep_best` returns.
    """
    length = (len(query) + LINE - 1) // LINE * LINE
    if not _copy_query(query, length, work.query):
        return INVALID_QUERY, 0, 0
    largest_value = peak(work.query, length)
    if scoring == Scoring.COSINE:  # so that no sum of squares underflows
        for i in range(0, length, LANES):
            store(work.query, i, load(work.query, i) * (1 / largest_value))
    work.counts[:] = 0
    count, has_enough = 0, False
    if width != EXACT and largest_value > 1 / LARGEST_VALUE:
        has_enough = is_set(bar)  # from other trees
        count = descend(branches, permitted, scoring, len(rows), width, bar, work)
    if count < len(rows) and not has_enough:
        count = work.counts[CODES] = _list_rows(permitted.rows, work.candidates)
    work.counts[RESCORED] = count
    score_candidates(stored, scoring, count, work)
    return work.counts[FOLLOWED], work.counts[CODES], keep_best(work, count, rows, scores)


@kernel
def _copy_query(query: Floats, length: int, padded: Floats) -> bool:
    """Returns whether every value is a number of reasonable size."""
    for i in range(len(query)):
        padded[i] = query[i]
    padded[len(query) : length] = 0
    valid: int = _ALL_LANES
    for i in range(0, length, LANES):
        valid &= magnitudes(load(padded, i)) <= LARGEST_VALUE
    return bool(valid == _ALL_LANES)


@kernel
def _list_rows(permitted_rows: Ints, rows: Ints) -> int:
    count = 0
    for i in range(len(permitted_rows)):
        permitted = permitted_rows[i]
        if permitted:
            store_chosen(rows, count, permitted, lane_numbers() + i * LANES)
            count += count_bits(permitted)
    return count
