"""Linking the shots of a cluster, each to its closest unconnected neighbour (Algorithm 4)."""

import numpy as np

from catalog.arrays import Floats, Ints
from indexer.threads.clustering import cells
from indexer.threads.distances import Distance, Points

_MOST_FOR_ALL_PAIRS = 1000  # half a million pairs to sort
_NEIGHBOURS = 8
_TIE_BREAK = 1e-12  # far below any real difference of distance


class _Chains:
    """Shots linked into paths. Only the ends of different chains join, so no cycle closes."""

    def __init__(self, count: int) -> None:
        self._links: list[list[int]] = [[] for _ in range(count)]
        self._other_end = list(range(count))
        self.is_end = np.ones(count, np.bool_)
        self.count = count

    def join(self, pairs: Ints) -> None:
        """Link those of (n, 2) pairs that can be linked when their turn comes."""
        links, other_end, step = self._links, self._other_end, len(self._links)
        while self.count > 1 and len(pairs):
            for p, q in pairs[:step].tolist():
                if len(links[p]) < 2 and len(links[q]) < 2 and other_end[p] != q:
                    links[p].append(q)
                    links[q].append(p)
                    self.is_end[p], self.is_end[q] = len(links[p]) < 2, len(links[q]) < 2
                    head, tail = other_end[p], other_end[q]
                    other_end[head], other_end[tail] = tail, head
                    self.count -= 1
            pairs, step = pairs[step:], 2 * step
            pairs = pairs[self.is_end[pairs[:, 0]] & self.is_end[pairs[:, 1]]]

    def path(self) -> Ints:
        """The one chain that is left."""
        path, previous = [int(self.is_end.argmax())], -1
        for _ in range(len(self._links) - 1):
            links = self._links[path[-1]]
            following = links[-1] if links[0] == previous else links[0]
            previous = path[-1]
            path.append(following)
        return np.array(path, np.int32)


def closest_neighbour_order(points: Points, distance: Distance) -> Ints:
    """A path through one shot or more, made by linking pairs from the closest to the furthest.

    A large cluster first takes its pairs from a neighbour graph, until few chains are left.
    """
    chains = _Chains(points.shape[0])
    while chains.count > 1:
        ends = np.flatnonzero(chains.is_end)
        pairs_of = _all_pairs if len(ends) <= _MOST_FOR_ALL_PAIRS else _neighbour_graph
        pairs, lengths = pairs_of(points[ends], distance)
        chains.join(ends[pairs[np.argsort(lengths, kind="stable")]])
    return chains.path()


def _all_pairs(points: Points, distance: Distance) -> tuple[Ints, Floats]:
    pairs = np.triu_indices(points.shape[0], 1)
    return np.column_stack(pairs), distance(points, points)[pairs]


def _neighbour_graph(points: Points, distance: Distance) -> tuple[Ints, Floats]:
    """Each shot with its nearest few in its cell. Each round has other cells, which mends seams."""
    pairs, lengths = [], []
    for cell in cells(points, np.arange(points.shape[0]), _MOST_FOR_ALL_PAIRS, distance):
        inside, places = points[cell], np.arange(len(cell))
        # Equal shots would all name the same few neighbours, of which each takes only two links.
        table = distance(inside, inside) + _TIE_BREAK * np.abs(places[:, None] - places)
        np.fill_diagonal(table, np.inf)
        nearest = np.argsort(table, axis=1, kind="stable")[:, : min(_NEIGHBOURS, len(cell) - 1)]
        pairs.append(np.column_stack([cell.repeat(nearest.shape[1]), cell[nearest.ravel()]]))
        lengths.append(np.take_along_axis(table, nearest, axis=1).ravel())
    return np.concatenate(pairs), np.concatenate(lengths)
