from itertools import combinations, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.threads import ordering
from indexer.threads.distances import manhattan
from indexer.threads.ordering import closest_neighbour_order


def as_published(table):
    """Algorithm 4's links, but none within a chain."""
    chain, links = list(range(len(table))), set()
    for p, q in sorted(combinations(chain, 2), key=table.__getitem__):
        if chain[p] != chain[q] and all(sum(x in link for link in links) <= 1 for x in (p, q)):
            links.add(frozenset((p, q)))
            chain = [chain[p] if one == chain[q] else one for one in chain]
    return links


def length(points, order):
    assert sorted(order) == list(range(len(points)))
    return np.abs(np.diff(points[order], axis=0)).sum()


@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from([2, 1000]))
def test_a_small_cluster_is_linked_as_by_algorithm_4(seed, count, levels):
    points = np.random.default_rng(seed).integers(levels, size=(count, 3)).astype(float)

    order = closest_neighbour_order(points, manhattan).tolist()

    assert sorted(order) == list(range(count))
    assert set(map(frozenset, pairwise(order))) == as_published(manhattan(points, points))


def test_the_neighbour_graph_gives_nearly_as_short_a_path_from_few_pairs(monkeypatch):
    points, pairs = np.random.default_rng(0).random((1000, 3)), []

    def counted(first, second):
        pairs.append(len(first) * len(second))
        return manhattan(first, second)

    exact = closest_neighbour_order(points, manhattan)
    monkeypatch.setattr(ordering, "_MOST_FOR_ALL_PAIRS", 150)

    assert length(points, closest_neighbour_order(points, counted)) < 1.1 * length(points, exact)
    assert sum(pairs) < len(points) ** 2 / 3


def test_a_large_cluster_of_equal_shots_takes_few_rounds():
    points, tables = np.ones((2500, 2)), []

    def counted(first, second):
        tables.append(first is second)
        return manhattan(first, second)

    assert length(points, closest_neighbour_order(points, counted)) == 0
    assert sum(tables) < 12
