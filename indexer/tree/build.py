"""Builds the tree of one space over shots that are already filed."""

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.errors import InvalidInput
from catalog.vocabulary import EVENTS, Space
from indexer.structure.visual import VISUAL_SIZE
from indexer.tree.buckets import fill_buckets
from indexer.tree.calibration import calibrate
from indexer.tree.kmeans import partition
from indexer.tree.layout import BYTE_ZERO, Branches, Margins
from indexer.tree.nodes import NodeBuilder, joined, shots_as_centres, summarise
from indexer.tree.projection import Projection, project
from indexer.tree.tree import Tree
from indexer.tree.tuning import CELL_SIZES, FEWEST_BRANCHED
from indexer.tree.vectors import store_vectors

MOST_DIMENSIONS = 16_000  # as in pgvector; the descent's integer sums cannot overflow below it


def build_tree(
    space: Space, vectors: Floats, concept: Ints, event: Ints, parents: Ints | None
) -> Tree:
    """Index (n, d) `vectors`, which are read in pieces and may be memory-mapped.

    Each shot is filed under its `concept`, a position in `parents`, and its `event`. The same
    input always gives the same tree. Without `parents`, it has no branches.
    """
    count, dimensions = vectors.shape
    if count and not 0 < dimensions <= MOST_DIMENSIONS:
        raise InvalidInput(f"vectors have {dimensions} values; use 1 to {MOST_DIMENSIONS}")
    if count and space is Space.VISUAL and dimensions != VISUAL_SIZE:
        raise InvalidInput(f"visual vectors have {VISUAL_SIZE} values, not {dimensions}")
    if not len(concept) == len(event) == count:
        raise InvalidInput(f"{count} vectors have {len(concept)} concepts and {len(event)} events")
    if count and parents is not None and not 0 <= concept.min() <= concept.max() < len(parents):
        raise InvalidInput(f"a shot is filed outside the hierarchy of {len(parents)} concepts")
    store = store_vectors(space, vectors)
    if parents is None or count < FEWEST_BRANCHED:
        return Tree(space, dimensions, store, branches=None)
    random = np.random.default_rng(0)
    projection = project(space, vectors, random)
    branches = _grow(projection, concept.astype(np.intp) * len(EVENTS) + event, parents, random)
    margins = calibrate(space, vectors, concept.astype(np.intp), projection, branches, random)
    return Tree(space, dimensions, store, branches._replace(margins=margins))


def _grow(
    projection: Projection, scene_node: Ints, parents: Ints, random: np.random.Generator
) -> Branches:
    heads = projection.coordinates[:, : projection.head]
    step = max(float(heads.max()), -float(heads.min()), 1e-10) / (BYTE_ZERO - 1)
    builder = NodeBuilder(step, random)
    rows = np.argsort(scene_node, kind="stable")
    scene_nodes, starts = np.unique(scene_node[rows], return_index=True)
    tables, blocks = [], 0
    for node, members in zip(scene_nodes.tolist(), np.split(rows, starts[1:]), strict=True):
        cell_size = int(np.clip(np.sqrt(len(members)), *CELL_SIZES))
        order, sizes = partition(heads[members], cell_size, random)
        members[:] = members[order]
        table = summarise(shots_as_centres(projection, members), sizes, blocks, step)
        builder.add_scene_node(node // len(EVENTS), table)
        tables.append(table)
        blocks += int(table.block_count.sum())
    cells = joined(tables)
    codes, spreads = fill_buckets(projection, rows, cells.shots.astype(np.intp), cells.position)
    radius = float(np.average(cells.radius, weights=cells.shots))
    uncalibrated = Margins(*spreads, cell_radius=radius)
    return Branches(projection.subspace(), builder.finish(parents), codes, uncalibrated)
