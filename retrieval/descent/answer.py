"""The compiled search: a descent or a linear scan finds candidates, and true scores rank them."""

from catalog.arrays import Floats, Ints
from indexer.tree.layout import LANES, LINE, Branches, Store
from indexer.tree.spaces import LARGEST_VALUE
from retrieval.descent.arithmetic import magnitudes, peak
from retrieval.descent.compiler import kernel
from retrieval.descent.descend import Gates, descend
from retrieval.descent.instructions import count_bits, lane_numbers
from retrieval.descent.memory import load, store, store_chosen
from retrieval.descent.scoring import Measure, score_candidates
from retrieval.descent.selection import keep_best
from retrieval.descent.workspace import CODES, FOLLOWED, RESCORED, Workspace

EXACT = 0.0  # as a width
UNSOUND_QUERY = -1

_ALL_LANES = 2**LANES - 1


def answer(
    stored: Store, branches: Branches, gates: Gates, work: Workspace, query: Floats, measure: int,
    width: float, rows: Ints, scores: Floats,
) -> tuple[int, int, int]:  # fmt: skip
    """Fill `rows` and `scores`, for which enough shots are open.

    Returns the nodes and the shots that it saw, and what `keep_best` returns.
    """
    length = (len(query) + LINE - 1) // LINE * LINE
    if not _copy_query(query, length, work.query):
        return UNSOUND_QUERY, 0, 0
    strength = peak(work.query, length)
    if measure == Measure.COSINE:  # so that no sum of squares underflows
        for i in range(0, length, LANES):
            store(work.query, i, load(work.query, i) * (1 / strength))
    work.tally[:] = 0
    count = 0
    if width != EXACT and strength > 1 / LARGEST_VALUE:
        count = descend(branches, gates, measure, len(rows), width, work)
    if count < len(rows):
        count = work.tally[CODES] = _list_rows(gates.rows, work.candidates)
    work.tally[RESCORED] = count
    score_candidates(stored, measure, count, work)
    return work.tally[FOLLOWED], work.tally[CODES], keep_best(work, count, rows, scores)


@kernel
def _copy_query(query: Floats, length: int, padded: Floats) -> bool:
    """Returns whether every value is a number of reasonable size."""
    for i in range(len(query)):
        padded[i] = query[i]
    padded[len(query) : length] = 0
    sound: int = _ALL_LANES
    for i in range(0, length, LANES):
        sound &= magnitudes(load(padded, i)) <= LARGEST_VALUE
    return bool(sound == _ALL_LANES)


@kernel
def _list_rows(open_rows: Ints, rows: Ints) -> int:
    count = 0
    for i in range(len(open_rows)):
        permitted = open_rows[i]
        if permitted:
            store_chosen(rows, count, permitted, lane_numbers() + i * LANES)
            count += count_bits(permitted)
    return count
