"""One thread's working memory for searches, so that a search allocates nothing."""

from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.layout import LANES, LINE, LONGEST_HEAD, PROBES, aligned_empty, round_up
from indexer.tree.tree import Tree

# What a search counts, over permitted shots and open centres: the M of ClassMiner's Eq. 25.
CLUSTER_CENTRES, INNER_CENTRES, CELLS, CODES, RESCORED, FOLLOWED = range(6)


class Workspace(NamedTuple):
    query: Floats  # (dimensions,) padded with zeros, as are the next three
    weights: Floats  # for weighted Euclidean distance
    point: Floats
    digits: Ints  # (2 * dimensions,) int8
    head: Floats
    head_digits: Ints  # int8
    products: Floats  # by centre: the query's head times its position
    promises: Floats  # by centre: the best score that it may lead to
    inner_fans: Ints  # the frontier
    cell_fans: Ints
    band: Ints  # the centres being followed
    band_promises: Floats
    blocks: Ints  # the blocks of those cells
    block_owners: Ints  # places in `band`
    estimates: Floats  # a heap
    candidates: Ints  # slots, and then rows
    hopes: Floats  # the best score that each candidate may have
    tally: Ints


def capacity_needed(tree: Tree) -> tuple[int, int, int]:
    """Dimensions, centres and slots."""
    if tree.branches is None:
        return tree.dimensions, 0, len(tree)
    return tree.dimensions, tree.branches.fans.bias.size, len(tree.branches.codes.rows)


def make_workspace(dimensions: int, centres: int, slots: int) -> Workspace:
    """Room for the worst case. A usual search touches, and so occupies, only its first pages."""

    def floats(count: int) -> Floats:
        return aligned_empty((count + LANES,), np.float32)  # a store writes all of its lanes

    def ints(count: int) -> Ints:
        return aligned_empty((count + LANES,), np.int32)

    padded = round_up(dimensions, LINE)
    return Workspace(
        query=floats(padded),
        weights=floats(padded),
        point=floats(padded),
        digits=aligned_empty((2 * padded,), np.int8),
        head=floats(LONGEST_HEAD + PROBES),
        head_digits=aligned_empty((LONGEST_HEAD,), np.int8),
        products=floats(centres),
        promises=floats(centres),
        inner_fans=ints(centres // LANES),
        cell_fans=ints(centres // LANES),
        band=ints(centres),
        band_promises=floats(centres),
        blocks=ints(slots // LANES),
        block_owners=ints(slots // LANES),
        estimates=floats(slots),
        candidates=ints(slots),
        hopes=floats(slots),
        tally=np.zeros(FOLLOWED + 1, np.int64),
    )
