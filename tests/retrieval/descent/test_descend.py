"""The descent in plain NumPy, against which the compiled one is checked.

The compiled one finds its thresholds by bisection, so the two part on a few close calls.
"""

from collections import Counter
from functools import partial

import numpy as np
import pytest

from catalog.vocabulary import Space
from indexer.tree import nodes as node_building
from indexer.tree.buckets import decode
from indexer.tree.build import build_tree
from indexer.tree.layout import BYTE_ZERO, LANES, PROBES, VACANT, from_lines
from indexer.tree.spaces import to_points
from indexer.tree.tuning import NEIGHBOURS, RADIUS_WEIGHT
from retrieval.descent import tuning
from retrieval.descent.filtering import filter_tree
from retrieval.descent.products import QUERY_LEVELS
from retrieval.descent.search import last_comparisons, search
from tests.support.trees import PARENTS, SHOTS, sample


def rounded(values):
    unit = np.abs(values).max() / QUERY_LEVELS
    return np.rint(values / unit) * unit


def project(tree, query):
    """The query's coordinates, the squared length that they miss, and its share of the mean."""
    mean, axes, steps = tree.branches.subspace
    point = np.pad(to_points(tree.space, query[None])[0], (0, len(mean) - len(query)))
    share = 1.0
    if tree.space is Space.SEMANTIC:
        share = np.clip(
            (point @ mean + tuning.SHORT_MEAN) / (mean @ mean + tuning.SHORT_MEAN), 0, 1
        )
    offset = point - share * mean
    directions = from_lines(axes, np.arange(len(steps))) - float(BYTE_ZERO)
    coordinates, probes = np.split(directions @ rounded(offset) * steps, [-PROBES])
    missed = max(offset @ offset - coordinates @ coordinates, 0)
    return coordinates, missed if share > tuning.NEAR_MEAN_SHARE else probes @ probes, share


def children_of(tree, mask, centre):
    """Those that are permitted or lead to a permitted shot: a cell's slots, or else centres."""
    _, nodes, codes, _ = tree.branches
    first, count = nodes.first_block.flat[centre], nodes.block_count.flat[centre]
    below = np.arange(LANES * first, LANES * (first + count))
    if nodes.holds_cells[centre // LANES]:
        return below[(codes.rows[below] != VACANT) & mask[codes.rows[below]]]
    return [child for child in below if len(children_of(tree, mask, child))]


def descend(tree, mask, query, k, width):
    """The shortlist's rows, and how many things were compared on the way."""
    _, nodes, codes, margins = tree.branches
    point, residual, share = project(tree, query)
    k, head, counts = max(k, NEIGHBOURS), 4 * nodes.centres.shape[1], Counter()
    near, far = width * share, width * (1 - share) * tuning.FAR_WIDTH
    squares, asked = np.append(point**2, residual), rounded(point[:head])
    in_cell, in_coarse, in_fine = (np.sqrt(squares @ spread) for spread in margins[:3])

    children, is_cell = partial(children_of, tree, mask), nodes.holds_cells.repeat(LANES)

    def product(centre):
        size = head if is_cell[centre] else head // 2
        position = (
            from_lines(nodes.centres, np.array([centre]))[0] - float(BYTE_ZERO)
        ) * nodes.step
        return position[:size] @ asked[:size]

    def bound(centre):
        margin = near * margins.inner + far * margins.far_inner
        if is_cell[centre]:
            margin = near * margins.cell + far * margins.far_cell
        radius, mean = nodes.radius.flat[centre], product(centre) + share * nodes.bias.flat[centre]
        return mean + near * RADIUS_WEIGHT * radius**2 + margin * in_cell * radius

    def prune(slots, estimates, margin):
        """The threshold, and the candidates that may pass it."""
        if len(slots) < k:
            return -np.inf, slots, estimates
        kth = np.sort(estimates)[-k]
        threshold = kth - width * margins.slack * max(squares.sum() / 2 - kth, 0)
        passes = estimates + (near + far) * margin * decode(codes, slots).errors >= threshold
        return threshold, slots[passes], estimates[passes]

    roots = range(LANES * nodes.root, nodes.bias.size)
    frontier = {centre: bound(centre) for centre in roots if len(children(centre))}
    counts["cluster_centres"], depth = (
        len(frontier),
        tuning.BATCH_DEPTH * in_cell * margins.cell_radius,
    )
    threshold, slots, estimates = -np.inf, np.empty(0, int), np.empty(0)
    while frontier and max(frontier.values()) > threshold:
        cutoff = max(max(frontier.values()) - depth, threshold)
        while frontier and frontier[centre := max(frontier, key=frontier.get)] >= cutoff:
            del frontier[centre]
            below = children(centre)
            if is_cell[centre]:
                coarse, _, biases, _ = decode(codes, below)
                found = product(centre) + coarse @ asked[: head // 2] + share * biases
                slots, estimates = np.append(slots, below), np.append(estimates, found)
                counts["codes"] += len(below)
            else:
                frontier |= {child: bound(child) for child in below}
                counts["cells" if is_cell[below[0]] else "inner_centres"] += len(below)
        threshold, slots, estimates = prune(slots, estimates, margins.coarse * in_coarse)
        depth *= tuning.BATCH_GROWTH

    counts["fine_codes"] = len(slots)
    estimates = estimates + decode(codes, slots).fine @ rounded(point[head // 2 :])
    _, slots, _ = prune(slots, estimates, margins.fine * in_fine)
    counts["rescored"] = len(slots)
    return codes.rows[slots], counts


def check_agreement(tree, mask, queries, k=10, width=1.0):
    filtered, compiled, plain, agreed = filter_tree(tree, mask), Counter(), Counter(), []
    for query in queries:
        found = search(filtered, query, k, width=width)
        compiled.update(last_comparisons()._asdict())
        shortlist, counts = descend(tree, mask, query, k, width * filtered.widening)
        plain.update(counts)
        best = search(filter_tree(tree, np.isin(np.arange(SHOTS), shortlist)), query, k, exact=True)
        agreed.append(np.isin(found.rows, best.rows).mean())
    assert np.mean(agreed) >= 0.98
    assert dict(compiled) == pytest.approx({name: plain[name] for name in compiled}, rel=0.03)
    return compiled


@pytest.mark.parametrize("space", Space)
def test_the_compiled_descent_does_the_same_work_and_finds_the_same(space):
    tree, _, concept, _, queries = sample(space)
    check_agreement(tree, concept >= 0, queries[:10])
    check_agreement(tree, concept >= 0, queries[:10], width=0.3)  # so narrow that both miss many
    check_agreement(tree, concept == 4, queries[:10], k=3)
    check_agreement(tree, np.arange(SHOTS) % 5 == 0, queries[:10], k=40)


def test_so_it_does_for_queries_far_from_all_shots():
    tree, _, concept, _, _ = sample(Space.SEMANTIC)
    queries = np.random.default_rng(0).standard_normal((10, tree.dimensions), np.float32)
    check_agreement(tree, concept >= 0, queries, width=0.4)


def test_so_it_does_through_several_levels_of_inner_centres(monkeypatch):
    monkeypatch.setattr(node_building, "CHILDREN", 3)
    monkeypatch.setattr(node_building, "FEWEST_INNER", 6)
    _, vectors, concept, event, queries = sample(Space.SEMANTIC)
    tree = build_tree(Space.SEMANTIC, vectors, concept, event, PARENTS)
    assert check_agreement(tree, concept != 7, queries[:10])["inner_centres"] > 0
