"""Which shots enter semantic threads (section 5.2)."""

from collections import deque
from collections.abc import Callable, Iterator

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

    selected: set[int] = set()

    def selections(concept: int) -> Iterator[int]:
        values = scores(concept)
        # A concept passes over no more shots than were selected before, so no list is read deeper.
        depth = min(most, max(top_n * concepts, int(np.count_nonzero(values >= threshold))))
        best = _best(values, depth)
        ranked = zip(map(int, best), values[best] >= threshold, strict=True)
        unselected = (entry for entry in ranked if entry[0] not in selected)
        return (shot for turn, (shot, clear) in enumerate(unselected) if clear or turn < top_n)

    turns = deque(map(selections, range(concepts)))
    while turns and len(selected) < most:
        concept = turns.popleft()
        if (shot := next(concept, None)) is not None:
            selected.add(shot)
            turns.append(concept)
    return np.array(sorted(selected), np.intp)


def _best(values: Floats, count: int) -> Ints:
    """The highest positive values' indices, best first; of equal ones, the earlier."""
    floor = np.partition(values, -count)[-count] if 0 < count < len(values) else 0
    candidates = np.flatnonzero((values >= floor) & (values > 0))
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]
