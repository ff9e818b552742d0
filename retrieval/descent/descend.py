"""The descent, from the clusters' centres to a shortlist of shots (ClassMiner, section 6.2).

A centre's *bound* is the best score that a shot below it is likely to have, and the *threshold* is
the k-th best estimate so far. Centres are followed best first until no bound passes the threshold.
They are taken in batches of about equal bounds, so that memory is fetched well ahead of its use.
The *frontier* is the blocks of centres that have their bounds.

tests/retrieval/descent/test_descend.py has the same in plain NumPy.
"""

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.layout import BYTE_ZERO, LANES, LINE, Branches, NodeCentres
from indexer.tree.tuning import NEIGHBOURS
from retrieval.descent.bars import as_estimate, raise_bar
from retrieval.descent.filtering import Bitmaps
from retrieval.descent.lanes import (
    count_bits,
    filled,
    kernel,
    lane_numbers,
    largest,
    to_floats,
    where,
)
from retrieval.descent.memory import element, load, prefetch, store, store_chosen
from retrieval.descent.products import dot_lines
from retrieval.descent.query import PreparedQuery, prepare_query, threshold_for
from retrieval.descent.scan import list_blocks, prune, refine, scan_blocks
from retrieval.descent.top_k import LOWEST, MINUS_INFINITY, kth_best
from retrieval.descent.tuning import BATCH_DEPTH, BATCH_GROWTH, CENTRES_AHEAD
from retrieval.descent.workspace import (
    CELLS,
    CLUSTER_CENTRES,
    FINE_CODES,
    FOLLOWED,
    INNER_CENTRES,
    Workspace,
)


@kernel
def descend(
    branches: Branches, permitted: Bitmaps, scoring: int, k: int, width: float, bar: Floats,
    work: Workspace,
) -> int:  # fmt: skip
    """Leave in `work.candidates` the rows that may be among the best k. Returns how many."""
    nodes, codes = branches.nodes, branches.codes
    k = max(k, NEIGHBOURS)  # the margins are calibrated for so many, and hold for more
    query = prepare_query(branches.subspace, branches.margins, scoring, width, work)
    depth = max(BATCH_DEPTH * query.deviation, 1e-12)
    inner, cells = _expand(nodes, permitted, nodes.root, len(permitted.centres), query, 0, 0, work)
    kth_estimate, threshold, cutoff, kept = LOWEST, LOWEST, np.inf, 0
    while cutoff >= threshold:
        inner, cells, best_inner = _follow(nodes, permitted, cutoff, query, inner, cells, work)
        taken, best_cell = _take_batch(work.cell_blocks[:cells], cutoff, work)
        if taken:
            work.counts[FOLLOWED] += taken
            blocks = list_blocks(nodes, permitted.slots, work.batch[:taken], work)
            kept = scan_blocks(codes, permitted.slots, blocks, query, threshold, kept, work)
            kth_estimate = kth_best(work, kept, k, kth_estimate)
            threshold = threshold_for(kth_estimate, query)
            kept = prune(threshold, query.coarse_margin * codes.error_unit, kept, work)
        best = max(best_inner, best_cell)
        cutoff = max(best - depth, threshold) if best > threshold else MINUS_INFINITY
        depth *= BATCH_GROWTH
    work.counts[FINE_CODES] = kept
    refine(codes, kept, query, work)
    # Only fine estimates are held to the bar. The other margins fit this tree's own threshold, and
    # a small tree would lose up to 4% of its hits.
    kth_estimate = kth_best(work, kept, k, LOWEST)
    threshold = threshold_for(max(kth_estimate, as_estimate(bar, query)), query)
    raise_bar(bar, kth_estimate, query)
    kept = prune(threshold, query.fine_margin * codes.error_unit, kept, work)
    for i in range(kept):
        work.candidates[i] = element(codes.rows, work.candidates[i])
    return kept


@kernel
def _follow(
    nodes: NodeCentres, permitted: Bitmaps, cutoff: float, query: PreparedQuery, inner: int,
    cells: int, work: Workspace,
) -> tuple[int, int, float]:  # fmt: skip
    """Follow inner centres, to any depth, until no bound of one is `cutoff` or more.

    Returns the frontier's two new lengths, and the best inner bound that is left.
    """
    best, swept = MINUS_INFINITY, 0
    while swept < inner:
        taken, left = _take_batch(work.inner_blocks[swept:inner], cutoff, work)
        best, swept = max(best, left), inner
        work.counts[FOLLOWED] += taken
        for centre in work.batch[: min(CENTRES_AHEAD, taken)]:
            _fetch_children(nodes, centre)
        for place, centre in enumerate(work.batch[:taken]):
            if place + CENTRES_AHEAD < taken:
                _fetch_children(nodes, work.batch[place + CENTRES_AHEAD])
            first = element(nodes.first_block, centre)
            last = first + element(nodes.block_count, centre)
            inner, cells = _expand(nodes, permitted, first, last, query, inner, cells, work)
    return inner, cells, best


@kernel
def _expand(
    nodes: NodeCentres, permitted: Bitmaps, first: int, last: int, query: PreparedQuery,
    inner: int, cells: int, work: Workspace,
) -> tuple[int, int]:  # fmt: skip
    """Add a run of blocks to the frontier, whose two new lengths are returned."""
    for block in range(first, last):
        lanes = permitted.centres[block]
        if lanes:
            _set_bounds(nodes, block, lanes, query, work)
            if nodes.holds_cells[block]:
                work.cell_blocks[cells] = block
                cells += 1
                work.counts[CELLS] += count_bits(lanes)
            else:
                work.inner_blocks[inner] = block
                inner += 1
                level = CLUSTER_CENTRES if block >= nodes.root else INNER_CENTRES
                work.counts[level] += count_bits(lanes)
    return inner, cells


@kernel
def _set_bounds(
    nodes: NodeCentres, block: int, lanes: int, query: PreparedQuery, work: Workspace
) -> None:
    """Of a block's permitted `lanes`. Inner centres use half the head's dimensions."""
    lines = nodes.centres.shape[1]
    if nodes.holds_cells[block]:
        used, byte_sum, margin = lines, query.byte_sum, query.cell_margin
    else:
        used, byte_sum, margin = lines // 2, query.half_byte_sum, query.inner_margin
    sums = dot_lines(nodes.centres, block * lines * LINE, used, work.head_bytes)
    products = to_floats(sums - BYTE_ZERO * byte_sum) * (query.unit * nodes.step)
    at = block * LANES
    means, radii = products + load(nodes.bias, at) * query.mean_share, load(nodes.radius, at)
    bounds = means + radii * (radii * query.radius_weight + margin)
    prefetch(nodes.first_block, at)
    prefetch(nodes.block_count, at)
    store(work.products, at, products)
    store(work.bounds, at, where(lanes, bounds, filled(MINUS_INFINITY)))


@kernel
def _fetch_children(nodes: NodeCentres, centre: int) -> None:
    first, size = element(nodes.first_block, centre), nodes.centres.shape[1] * LINE
    for block in range(first, first + element(nodes.block_count, centre)):
        for at in range(0, size, LINE):
            prefetch(nodes.centres, block * size + at)
        prefetch(nodes.bias, block * LANES)
        prefetch(nodes.radius, block * LANES)


@kernel
def _take_batch(frontier: Ints, cutoff: float, work: Workspace) -> tuple[int, float]:
    """Move the centres whose bounds are `cutoff` or more from these blocks into `work.batch`.

    Returns how many they are, and the best bound that is left.
    """
    taken, best = 0, filled(MINUS_INFINITY)
    for block in frontier:
        at = block * LANES
        bounds = load(work.bounds, at)
        chosen = bounds >= cutoff
        store_chosen(work.batch, taken, chosen, lane_numbers() + at)
        taken += count_bits(chosen)
        left = where(chosen, filled(MINUS_INFINITY), bounds)
        store(work.bounds, at, left)
        best = max(left, best)
    return taken, largest(best)
