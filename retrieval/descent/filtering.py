"""Which branches of a tree lead to a permitted shot."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.shot_table import bit_sets
from indexer.tree.layout import LANES, Fans
from indexer.tree.tree import Tree
from retrieval.descent.descend import Gates
from retrieval.descent.scoring import MEASURES
from retrieval.descent.workspace import Capacity, capacity_needed

_WIDENING = 0.2  # each time that the clusters' open centres are ten times fewer
_MOST_WIDENING = 0.4


@dataclass(frozen=True, slots=True, eq=False)
class FilteredTree:
    """About two bits a shot, for one tree. It may be kept, and shared between threads."""

    tree: Tree
    gates: Gates
    permitted: int
    widening: float  # of the calibrated margins
    # Facts of the tree, kept here because finding them would take a tenth of a short search.
    measure: int
    capacity: Capacity

    @property
    def nbytes(self) -> int:
        return sum(gate.nbytes for gate in self.gates)


def filter_tree(tree: Tree, mask: Mask) -> FilteredTree:
    """Open the shots that `mask` holds, by input row, and every centre above them."""
    if mask.shape != (len(tree),) or mask.dtype != np.bool_:
        raise ValueError(f"{len(tree)} shots need as many booleans, not {mask.shape} {mask.dtype}")
    rows = np.pad(mask, (0, LANES - len(mask) % LANES))  # so the VACANT row, -1, is closed
    slots = centres = np.zeros(0, np.uint16)
    widening = 1.0
    if tree.branches is not None:
        slots = np.pad(_lane_sets(rows.take(tree.branches.codes.rows)), (0, LANES))
        centres = _open_centres(tree.branches.fans, slots)
        widening = _widening(tree.branches.fans, centres)
    gates, permitted = Gates(_lane_sets(rows), slots, centres), int(np.count_nonzero(rows))
    measure = int(MEASURES[tree.space])
    return FilteredTree(tree, gates, permitted, widening, measure, capacity_needed(tree))


def _widening(fans: Fans, open_centres: Ints) -> float:
    """Margins fit the library as a whole, and one narrow concept can vary more along some axes."""
    opened = int(np.bitwise_count(open_centres[fans.root :]).sum())
    tenfolds = np.log10(np.count_nonzero(fans.extent[fans.root :]) / max(opened, 1))
    return 1 + min(_WIDENING * float(tenfolds), _MOST_WIDENING)


def _open_centres(fans: Fans, slots: Ints) -> np.ndarray:
    def any_below(gates: Ints, chosen: Mask) -> np.ndarray:
        open_before = np.append(0, np.cumsum(gates != 0))
        first = fans.first[chosen]
        return _lane_sets(open_before[first + fans.extent[chosen]] > open_before[first])

    centres, inner = np.zeros(len(fans.first), np.uint16), ~fans.holds_cells
    centres[fans.holds_cells] = any_below(slots, fans.holds_cells)
    while ((one_level_up := any_below(centres, inner)) != centres[inner]).any():
        centres[inner] = one_level_up
    return centres


def _lane_sets(lanes: Mask) -> np.ndarray:
    return bit_sets(lanes.ravel()).view("<u2")
