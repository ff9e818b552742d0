"""The centres of every node, from the scene nodes' cells up to the clusters."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.hierarchy import ROOT
from indexer.tree.buckets import lanes_of_runs
from indexer.tree.kmeans import partition, run_means, run_starts
from indexer.tree.layout import BYTE_ZERO, LANES, NodeCentres, aligned, to_lines
from indexer.tree.projection import Projection
from indexer.tree.spaces import squared_lengths
from indexer.tree.tuning import CHILDREN, FEWEST_CELLS, FEWEST_INNER


class Centres(NamedTuple):
    """Some centres as columns. The fields mean what they do in `NodeCentres`."""

    position: Floats
    bias: Floats
    radius: Floats
    shots: Floats
    first_block: Ints
    block_count: Ints

    def take(self, chosen: Ints) -> "Centres":
        return Centres._make(column[chosen] for column in self)


def joined(parts: list[Centres]) -> Centres:
    return Centres(*map(np.concatenate, zip(*parts, strict=True)))


def shots_as_centres(projection: Projection, rows: Ints) -> Centres:
    nothing = np.zeros(len(rows), np.intp)
    heads, rest = np.hsplit(projection.coordinates[rows], [projection.head])
    radius = np.sqrt(squared_lengths(rest) + projection.residuals[rows])
    ones = np.ones(len(rows), np.float32)
    return Centres(heads, projection.biases[rows], radius, ones, nothing, nothing)


def summarise(members: Centres, lengths: Ints, first: int, step: float) -> Centres:
    """One centre for each run of members, whose blocks are numbered from `first`."""
    position = np.rint(run_means(members.position, lengths, members.shots) / step) * step
    offsets = members.position - np.repeat(position, lengths, axis=0)
    variance = run_means(squared_lengths(offsets) + members.radius**2, lengths, members.shots)
    _, block_counts = lanes_of_runs(lengths)
    return Centres(
        position=position,
        bias=run_means(members.bias, lengths, members.shots),
        radius=np.sqrt(variance),
        shots=np.add.reduceat(members.shots, run_starts(lengths)),
        first_block=first + run_starts(block_counts),
        block_count=block_counts,
    )


class NodeBuilder:
    """Climbs the hierarchy, and lays out each node's blocks as it passes."""

    def __init__(self, step: float, random: np.random.Generator) -> None:
        self._step, self._random = step, random
        self._laid: list[Centres] = []
        self._holds_cells: list[bool] = []
        self._cells: dict[int, list[Centres]] = defaultdict(list)
        self._inner: dict[int, list[Centres]] = defaultdict(list)

    def add_scene_node(self, concept: int, cells: Centres) -> None:
        if len(cells.bias) < FEWEST_CELLS:
            self._cells[concept].append(cells)
        else:
            self._inner[concept].append(self._group(cells, are_cells=True))

    def finish(self, parents: Ints) -> NodeCentres:
        for concept, parent in reversed(list(enumerate(parents.tolist()))):
            self._climb(concept, parent)
        root, clusters = len(self._holds_cells), joined(self._inner[ROOT])
        self._lay_out(clusters, np.array([len(clusters.bias)]), are_cells=False)
        lanes = joined(self._laid)
        return NodeCentres(
            centres=to_lines(np.rint(lanes.position / self._step) + BYTE_ZERO),
            bias=aligned(lanes.bias.reshape(-1, LANES), np.float32),
            radius=aligned(lanes.radius.reshape(-1, LANES), np.float32),
            first_block=aligned(lanes.first_block.reshape(-1, LANES), np.int32),
            block_count=aligned(lanes.block_count.reshape(-1, LANES), np.int32),
            holds_cells=np.array(self._holds_cells),
            root=root,
            step=self._step,
        )

    def _climb(self, concept: int, parent: int) -> None:
        cells, inner = self._cells[concept], self._inner[concept]
        if cells and (parent == ROOT or _count(cells) >= FEWEST_CELLS):
            inner.append(self._group(joined(cells), are_cells=True))
        else:
            self._cells[parent] += cells
        if _count(inner) >= FEWEST_INNER:
            inner = [self._group(joined(inner), are_cells=False)]
        self._inner[parent] += inner

    def _group(self, members: Centres, *, are_cells: bool) -> Centres:
        order, lengths = partition(members.position, CHILDREN, self._random)
        members, first = members.take(order), len(self._holds_cells)
        self._lay_out(members, lengths, are_cells=are_cells)
        return summarise(members, lengths, first, self._step)

    def _lay_out(self, members: Centres, lengths: Ints, *, are_cells: bool) -> None:
        places, block_counts = lanes_of_runs(lengths)
        lanes = members.take(np.zeros(LANES * block_counts.sum(), np.intp))
        lanes.block_count[:] = 0
        for column, values in zip(lanes, members, strict=True):
            column[places] = values
        self._laid.append(lanes)
        self._holds_cells += [are_cells] * int(block_counts.sum())


def _count(parts: list[Centres]) -> int:
    return sum(len(part.bias) for part in parts)
