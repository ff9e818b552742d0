"""Which shots enter semantic threads (section 5.2)."""

from collections import deque
from collections.abc import Callable

import numpy as np

from catalog.arrays import Floats, Ints, Mask


def conceptual_pruning(peaks: Floats, threshold: float) -> Mask:
    """The shots to keep, given the highest value of each one's concept vector (Algorithm 1)."""
    return peaks >= threshold


def computational_pruning(
    scores: Callable[[int], Floats], concepts: int, *, most: int, top_n: int, threshold: float
) -> Ints:
    """At most `most` shots, which the concepts take turns to select (Algorithm 2).

    `scores(concept)` is (shots,). A concept's first `top_n` selections need only score above zero.
    """

    def ranked_list(concept: int) -> deque[tuple[int, bool]]:
        values = scores(concept)
        # A concept passes over no more shots than were selected before, so no list is read deeper.
        depth = min(most, max(top_n * concepts, np.count_nonzero(values >= threshold)))
        best = _best(values, depth)
        return deque(zip(best.tolist(), (values[best] >= threshold).tolist(), strict=True))

    selected: set[int] = set()
    turns = deque((ranked_list(concept), 0) for concept in range(concepts))
    while turns and len(selected) < most:
        ranked, taken = turns.popleft()
        while ranked and ranked[0][0] in selected:
            ranked.popleft()
        if ranked and (taken < top_n or ranked[0][1]):
            selected.add(ranked[0][0])
            turns.append((ranked, taken + 1))
    return np.array(sorted(selected), np.intp)


def _best(values: Floats, count: int) -> Ints:
    """The highest positive values' indices, best first; of equal ones, the earlier."""
    floor = np.partition(values, -count)[-count] if 0 < count < len(values) else 0
    candidates = np.flatnonzero((values >= floor) & (values > 0))
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
