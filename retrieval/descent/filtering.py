"""Which branches of a tree lead to a permitted shot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.shot_table import bit_sets
from indexer.tree.layout import LANES, NodeCentres
from indexer.tree.tree import Tree
from retrieval.descent.scoring import SCORINGS
from retrieval.descent.tuning import MOST_WIDENING, WIDENING
from retrieval.descent.workspace import Capacity, capacity_needed


class Bitmaps(NamedTuple):
    """What is permitted, or leads to a permitted shot: a uint16 for each block, a bit to a lane."""

    rows: Ints  # by input row
    slots: Ints  # and then 16 empty blocks, for a vector load to run into
    centres: Ints


@dataclass(frozen=True, slots=True, eq=False)
class FilteredTree:
    """A tree, and about two bits for each shot. It may be kept, and shared between threads."""

    tree: Tree
    bitmaps: Bitmaps
    size: int  # the permitted shots
    widening: float  # of the calibrated margins
    # Facts of the tree, kept here because finding them would take a tenth of a short search.
    scoring: int
    capacity: Capacity


def filter_tree(tree: Tree, mask: Mask) -> FilteredTree:
    """Permit the shots that `mask` holds, by input row, and every centre above them."""
    if mask.shape != (len(tree),) or mask.dtype != np.bool_:
        raise ValueError(f"{len(tree)} shots need as many booleans, not {mask.shape} {mask.dtype}")
    rows = np.pad(mask, (0, LANES - len(mask) % LANES))  # so the VACANT row, -1, is not permitted
    slots = centres = np.zeros(0, np.uint16)
    widening = 1.0
    if tree.branches is not None:
        slots = np.pad(_bitmap(rows.take(tree.branches.codes.rows)), (0, LANES))
        centres = _centres_above(tree.branches.nodes, slots)
        widening = _widening(tree.branches.nodes, centres)
    bitmaps, size = Bitmaps(_bitmap(rows), slots, centres), int(np.count_nonzero(rows))
    scoring = int(SCORINGS[tree.space])
    return FilteredTree(tree, bitmaps, size, widening, scoring, capacity_needed(tree))


def _widening(nodes: NodeCentres, centres: Ints) -> float:
    permitted = int(np.bitwise_count(centres[nodes.root :]).sum())
    tenfolds = np.log10(np.count_nonzero(nodes.block_count[nodes.root :]) / max(permitted, 1))
    return 1 + min(WIDENING * float(tenfolds), MOST_WIDENING)


def _centres_above(nodes: NodeCentres, slots: Ints) -> np.ndarray:
    def with_any_child(children: Ints, blocks: Mask) -> np.ndarray:
        before, first = np.append(0, np.cumsum(children != 0)), nodes.first_block[blocks]
        return _bitmap(before[first + nodes.block_count[blocks]] > before[first])

    centres, inner = np.zeros(len(nodes.centres), np.uint16), ~nodes.holds_cells
    centres[nodes.holds_cells] = with_any_child(slots, nodes.holds_cells)
    while ((one_level_up := with_any_child(centres, inner)) != centres[inner]).any():
        centres[inner] = one_level_up
    return centres


def _bitmap(lanes: Mask) -> np.ndarray:
    return bit_sets(lanes.ravel()).view("<u2")
