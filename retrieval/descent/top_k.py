"""Picks the best of many scores. Mispredicted branches would cost more than the comparisons do."""

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.layout import LANES
from retrieval.descent.lanes import count_bits, filled, kernel, largest, where
from retrieval.descent.memory import load, store, store_chosen
from retrieval.descent.tuning import BISECTIONS, FEW_TO_SORT
from retrieval.descent.workspace import Workspace

LOWEST = float(np.finfo(np.float32).min)
MINUS_INFINITY = float("-inf")


@kernel
def first_lanes(count: int) -> int:
    return (1 << min(count, LANES)) - 1


@kernel
def kth_best(work: Workspace, count: int, k: int, floor: float) -> float:
    """What k of the first scores reach, and hardly any more. `floor` if fewer reach even that."""
    store(work.scores, count, filled(MINUS_INFINITY))
    contenders, reaching = work.contenders, 0
    highs = negated_lows = filled(MINUS_INFINITY)
    for i in range(0, count, LANES):
        scores = load(work.scores, i)
        chosen = scores >= floor
        store_chosen(contenders, reaching, chosen, scores)
        reaching += count_bits(chosen)
        highs = max(scores, highs)
        negated_lows = max(where(chosen, 0.0 - scores, negated_lows), negated_lows)
    if reaching < k:
        return floor
    store(contenders, reaching, filled(MINUS_INFINITY))
    low, high = -largest(negated_lows), largest(highs)
    for _ in range(BISECTIONS):
        middle = (low + high) * np.float32(0.5)
        enough = _count_reaching(contenders, reaching, middle) >= k
        low, high = (middle, high) if enough else (low, middle)
    return float(low)


@kernel
def _count_reaching(scores: Floats, count: int, level: float) -> int:
    reaching = 0
    for i in range(0, count, LANES):
        reaching += count_bits(load(scores, i) >= level)
    return reaching


@kernel
def keep_best(work: Workspace, count: int, best_rows: Ints, best_scores: Floats) -> int:
    """Fill the last two with the best candidates, in order, the lower row first in a tie.

    Returns how many it had to sort. More than `FEW_TO_SORT` are left for `sort_many`.
    """
    rows, scores = work.candidates, work.scores
    least, kept = kth_best(work, count, len(best_rows), LOWEST), 0
    for i in range(0, count, LANES):
        chosen = load(scores, i) >= least
        store_chosen(rows, kept, chosen, load(rows, i))
        store_chosen(scores, kept, chosen, load(scores, i))
        kept += count_bits(chosen)
    if kept <= FEW_TO_SORT:
        _sort_by_counting(rows, scores, kept, best_rows, best_scores)
    return kept


@kernel
def _sort_by_counting(
    rows: Ints, scores: Floats, count: int, best_rows: Ints, best_scores: Floats
) -> None:
    store(scores, count, filled(MINUS_INFINITY))
    for i in range(count):
        place = 0
        for j in range(0, count, LANES):
            others = load(scores, j)
            wins_tie = (others >= scores[i]) & (load(rows, j) < rows[i])
            place += count_bits((others > scores[i]) | wins_tie)
        if place < len(best_rows):
            best_rows[place], best_scores[place] = rows[i], scores[i]


def sort_many(work: Workspace, count: int, k: int) -> tuple[Ints, Floats]:
    """The best k of the candidates that `keep_best` left unsorted, in the same order."""
    rows, scores = work.candidates[:count], work.scores[:count]
    # NumPy sorts plain integers ten times as fast as it finds an order by two keys.
    keys = _sortable((0 - scores).view(np.int32)).astype(np.int64) << 32 | rows
    keys.sort()
    negated = _sortable((keys[:k] >> 32).astype(np.int32)).view(np.float32)
    return keys[:k] & 0xFFFFFFFF, 0 - negated


def _sortable(bits: Ints) -> Ints:
    """Turns the bits of float32 values into integers in their order, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)
