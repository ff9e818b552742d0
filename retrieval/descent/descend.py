"""The descent, from the clusters' centres to a shortlist of shots (ClassMiner, section 6.2).

A centre's *promise* is the best score that a shot below it is likely to have, and the *bar* is the
k-th best estimate so far. Centres are followed best first until none promises to pass the bar.
They are taken in bands of about equal promise, so that memory is fetched well ahead of its use.
"""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints
from indexer.tree.calibration import NEIGHBOURS
from indexer.tree.layout import Branches, Fans
from retrieval.descent.aim import Aim, bar_for, take_aim
from retrieval.descent.compiler import kernel
from retrieval.descent.frontier import fetch_fans_below, rate, take_band
from retrieval.descent.instructions import count_bits
from retrieval.descent.memory import element
from retrieval.descent.scan import drop_hopeless, list_blocks, refine, scan_blocks
from retrieval.descent.selection import LOWEST, NOTHING, kth_best
from retrieval.descent.workspace import (
    CELLS,
    CLUSTER_CENTRES,
    FINE_CODES,
    FOLLOWED,
    INNER_CENTRES,
    Workspace,
)

_BAND = 0.5  # standard deviations of the scores in a typical cell
_AHEAD = 4  # centres whose fans are fetched from memory while one is followed
_BAND_GROWTH = 1.1  # bounds the number of bands, however far the descent has to go


class Gates(NamedTuple):
    """What is open, as uint16 sets of lanes."""

    rows: Ints  # by input row
    slots: Ints  # by block, and then 16 closed ones for a vector load to run into
    centres: Ints  # by fan


@kernel
def descend(
    branches: Branches, gates: Gates, measure: int, k: int, width: float, work: Workspace
) -> int:
    """Leave in `work.candidates` the rows that may be among the best k. Returns how many."""
    fans, codes = branches.fans, branches.codes
    k = max(k, NEIGHBOURS)  # the margins are calibrated for so many, and hold for more
    aim = take_aim(branches.subspace, branches.margins, measure, width, work)
    depth = max(_BAND * aim.deviation, 1e-12)
    inner, cells = _open_fans(fans, gates, fans.root, len(gates.centres), aim, 0, 0, work)
    kth_estimate, bar, level, kept = LOWEST, LOWEST, np.inf, 0
    while level >= bar:
        inner, cells, best_inner = _follow_inner(fans, gates, level, aim, inner, cells, work)
        taken, best_cell = take_band(work.cell_fans[:cells], level, work)
        if taken:
            work.tally[FOLLOWED] += taken
            blocks = list_blocks(fans, gates.slots, work.band[:taken], work)
            kept = scan_blocks(codes, gates.slots, blocks, aim, bar, kept, work)
            kth_estimate = kth_best(work, kept, k, kth_estimate)
            bar = bar_for(kth_estimate, aim)
            kept = drop_hopeless(bar, aim.coarse_reach * codes.error_unit, kept, work)
        best = max(best_inner, best_cell)
        level = max(best - depth, bar) if best > bar else NOTHING
        depth *= _BAND_GROWTH
    work.tally[FINE_CODES] = kept
    refine(codes, kept, aim, work)
    bar = bar_for(kth_best(work, kept, k, LOWEST), aim)
    kept = drop_hopeless(bar, aim.fine_reach * codes.error_unit, kept, work)
    for i in range(kept):
        work.candidates[i] = element(codes.rows, work.candidates[i])
    return kept


@kernel
def _follow_inner(
    fans: Fans, gates: Gates, level: float, aim: Aim, inner: int, cells: int, work: Workspace
) -> tuple[int, int, float]:
    """Follow inner centres, to any depth, until none promises `level`.

    Returns the frontier's two new lengths, and the best inner promise that is left.
    """
    best, swept = NOTHING, 0
    while swept < inner:
        taken, left = take_band(work.inner_fans[swept:inner], level, work)
        best, swept = max(best, left), inner
        work.tally[FOLLOWED] += taken
        for centre in work.band[: min(_AHEAD, taken)]:
            fetch_fans_below(fans, centre)
        for place, centre in enumerate(work.band[:taken]):
            if place + _AHEAD < taken:
                fetch_fans_below(fans, work.band[place + _AHEAD])
            first = element(fans.first, centre)
            last = first + element(fans.extent, centre)
            inner, cells = _open_fans(fans, gates, first, last, aim, inner, cells, work)
    return inner, cells, best


@kernel
def _open_fans(
    fans: Fans, gates: Gates, first: int, last: int, aim: Aim, inner: int, cells: int,
    work: Workspace,
) -> tuple[int, int]:  # fmt: skip
    """Rate a run of fans and add them to the frontier, whose two new lengths are returned."""
    for fan in range(first, last):
        open_lanes = gates.centres[fan]
        if open_lanes:
            rate(fans, fan, open_lanes, aim, work)
            if fans.holds_cells[fan]:
                work.cell_fans[cells] = fan
                cells += 1
                work.tally[CELLS] += count_bits(open_lanes)
            else:
                work.inner_fans[inner] = fan
                inner += 1
                level = CLUSTER_CENTRES if fan >= fans.root else INNER_CENTRES
                work.tally[level] += count_bits(open_lanes)
    return inner, cells
