"""One thread's working memory for searches, so that a search allocates nothing."""

import threading
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.tree.layout import FINE, LANES, LINE, LONGEST_HEAD, PROBES, aligned_empty, round_up
from indexer.tree.tree import Tree

# What a search counts, over permitted shots and their centres: the M of ClassMiner's Eq. 25.
CLUSTER_CENTRES, INNER_CENTRES, CELLS, CODES, FINE_CODES, RESCORED, FOLLOWED = range(7)


class Workspace(NamedTuple):
    query: Floats  # (dimensions,) padded with zeros, as are the next three
    weights: Floats  # for weighted Euclidean distance
    point: Floats
    query_bytes: Ints  # (2 * dimensions,) int8
    coordinates: Floats
    head_bytes: Ints  # int8
    fine_bytes: Ints  # int8
    products: Floats  # by centre: the query's head times its position
    bounds: Floats  # by centre: the best score that it may lead to
    inner_blocks: Ints  # the frontier: these, and the cells' blocks
    cell_blocks: Ints
    batch: Ints  # the centres being followed
    code_blocks: Ints  # of the cells among those
    block_products: Floats
    passing: Ints  # for each of those blocks, a bit for each lane that may pass
    places: Ints  # among them, of the blocks with such a lane
    candidates: Ints  # slots, and then rows
    scores: Floats  # estimated, and then true
    errors: Floats  # in the units of the codes
    contenders: Floats  # the scores that may be among the best
    counts: Ints


class Capacity(NamedTuple):
    dimensions: int
    centres: int
    slots: int


def capacity_needed(tree: Tree) -> Capacity:
    if tree.branches is None:
        return Capacity(tree.dimensions, 0, len(tree))
    return Capacity(tree.dimensions, tree.branches.nodes.bias.size, len(tree.branches.codes.rows))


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
        query_bytes=aligned_empty((2 * padded,), np.int8),
        coordinates=floats(LONGEST_HEAD // 2 + FINE + PROBES),
        head_bytes=aligned_empty((LONGEST_HEAD,), np.int8),
        fine_bytes=aligned_empty((FINE,), np.int8),
        products=floats(centres),
        bounds=floats(centres),
        inner_blocks=ints(centres // LANES),
        cell_blocks=ints(centres // LANES),
        batch=ints(centres),
        code_blocks=ints(slots // LANES),
        block_products=floats(slots // LANES),
        passing=ints(slots // LANES),
        places=ints(slots // LANES),
        candidates=ints(slots),
        scores=floats(slots),
        errors=floats(slots),
        contenders=floats(slots),
        counts=np.zeros(FOLLOWED + 1, np.int64),
    )


class ThreadWorkspace(threading.local):
    """For each thread, a workspace that grows to fit every tree that the thread searches."""

    def __init__(self) -> None:
        self._capacity = self.last_fitted = Capacity(0, 0, 0)
        self.workspace = make_workspace(*self._capacity)

    def fit(self, needed: Capacity) -> None:
        capacity = Capacity(*map(max, needed, self._capacity))
        if capacity != self._capacity:
            self.workspace, self._capacity = make_workspace(*capacity), capacity
        self.last_fitted = needed
