"""The descent, from the clusters' centres to a shortlist of shots (ClassMiner, section 6.2).

A centre's *promise* is the best score that a shot below it is likely to have, and the *bar* is the
k-th best estimate so far. Centres are followed best first until none promises to pass the bar.
They are taken in bands of about equal promise, so that memory is fetched well ahead of its use.
"""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints
from indexer.tree.layout import Branches, Fans
from retrieval.descent.aim import Aim, take_aim
from retrieval.descent.compiler import kernel
from retrieval.descent.frontier import CLOSED, rate, take_band
from retrieval.descent.instructions import count_bits
from retrieval.descent.scan import list_blocks, scan_blocks, shortlist
from retrieval.descent.workspace import CELLS, CLUSTER_CENTRES, FOLLOWED, INNER_CENTRES, Workspace

_BAND = 0.12  # of a typical cell's reach
_BAND_GROWTH = 1.1  # bounds the number of bands, however far the descent has to go
_LOWEST = float(np.finfo(np.float32).min)


class Gates(NamedTuple):
    """What is open, as uint16 sets of lanes."""

    rows: Ints  # by input row
    slots: Ints  # by block
    centres: Ints  # by fan


@kernel
def descend(
    branches: Branches, gates: Gates, measure: int, k: int, width: float, work: Workspace
) -> int:
    """Leave in `work.candidates` the rows that may be among the best k. Returns how many."""
    fans, codes = branches.fans, branches.codes
    aim = take_aim(branches.subspace, branches.margins, measure, width, work)
    depth = max(_BAND * aim.cell_reach * branches.margins.cell_radius, 1e-12)
    work.estimates[:k] = _LOWEST
    inner, cells = _open_fans(fans, gates, fans.root, len(gates.centres), aim, 0, 0, work)
    bar, level, kept = _LOWEST, np.inf, 0
    while True:
        best, swept = CLOSED, 0
        while swept < inner:
            taken, left = take_band(work.inner_fans[swept:inner], level, work)
            best, swept = max(best, left), inner
            work.tally[FOLLOWED] += taken
            for centre in work.band[:taken]:
                first = fans.first.flat[centre]
                last = first + fans.extent.flat[centre]
                inner, cells = _open_fans(fans, gates, first, last, aim, inner, cells, work)
        taken, left = take_band(work.cell_fans[:cells], level, work)
        count = list_blocks(fans, gates.slots, taken, work)
        bar, kept = scan_blocks(codes, gates.slots, count, aim, k, bar, kept, work)
        best = max(best, left)
        if not best > max(bar, _LOWEST):
            return shortlist(codes, bar, kept, work)
        level = max(best - depth, bar, _LOWEST)
        depth *= _BAND_GROWTH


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
