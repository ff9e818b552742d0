"""What the trees of one search tell each other: the *bar*, the highest k-th fine estimate.

Each tree has its own axes, and its estimates lack what those miss. That is nothing for a shot that
is unlike the query there, and `unseen` for a near-copy. So a bar has a value for either case, and
a tree goes by the lower.
"""

import numpy as np

from catalog.arrays import Floats
from retrieval.descent.lanes import kernel
from retrieval.descent.query import PreparedQuery
from retrieval.descent.top_k import LOWEST

BAR_SIZE = 2


def new_bars(count: int) -> Floats:
    """For so many searches."""
    return np.full((count, BAR_SIZE), LOWEST, np.float32)


@kernel
def is_set(bar: Floats) -> bool:
    return len(bar) > 0 and bar[0] > LOWEST


@kernel
def as_estimate(bar: Floats, query: PreparedQuery) -> float:
    return min(bar[0], bar[1] - query.unseen) - query.base if is_set(bar) else LOWEST


@kernel
def raise_bar(bar: Floats, kth_estimate: float, query: PreparedQuery) -> None:
    if len(bar):
        bar[0] = max(bar[0], kth_estimate + query.base)
        bar[1] = max(bar[1], kth_estimate + query.base + query.unseen)
