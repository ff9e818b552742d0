import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.errors import InvalidInput
from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from indexer.tree.kmeans import partition
from indexer.tree.layout import LANES, VACANT
from tests.support.trees import PARENTS, SHOTS, sample, unsorted_tree


def rows_below(branches, block, lane):
    nodes = branches.nodes
    first, last = (
        nodes.first_block[block, lane],
        nodes.first_block[block, lane] + nodes.block_count[block, lane],
    )
    if nodes.holds_cells[block]:
        rows = branches.codes.rows[first * LANES : last * LANES]
        return rows[rows != VACANT].tolist()
    below = [(child, place) for child in range(first, last) for place in range(LANES)]
    return [row for centre in below for row in rows_below(branches, *centre)]


def test_a_cell_holds_shots_of_one_scene_node():
    tree, _, concept, event, _ = sample(Space.SEMANTIC)
    nodes = tree.branches.nodes
    for centre in np.argwhere(nodes.holds_cells[:, None] & (nodes.block_count > 0)):
        rows = rows_below(tree.branches, *centre)
        assert len(set(zip(concept[rows], event[rows], strict=True))) == 1


def test_the_root_holds_several_centres_for_each_cluster_and_reaches_each_shot_once():
    tree, _, concept, _, _ = sample(Space.SEMANTIC)
    nodes, cluster = tree.branches.nodes, np.array([0, 1, 2, 0, 0, 1, 1, 0, 0, 1])[concept]
    centres = np.argwhere(nodes.block_count > 0)
    runs = [rows_below(tree.branches, *centre) for centre in centres if centre[0] >= nodes.root]
    assert sorted(row for run in runs for row in run) == list(range(SHOTS))
    assert all(len(set(cluster[run])) == 1 for run in runs)
    largest, middle, smallest = np.bincount([cluster[run[0]] for run in runs])
    assert min(largest, middle) > smallest >= 1


def test_the_same_input_builds_the_same_tree_also_from_a_mapped_file(tmp_path):
    tree, vectors, concept, event, _ = sample(Space.SEMANTIC)
    np.save(tmp_path / "vectors.npy", vectors)
    mapped = np.load(tmp_path / "vectors.npy", mmap_mode="r")
    again = build_tree(Space.SEMANTIC, mapped, concept, event, PARENTS)
    assert np.array_equal(again.branches.codes.blocks, tree.branches.codes.blocks)
    assert again.branches.margins.cell == tree.branches.margins.cell


@pytest.mark.parametrize("space", [Space.CONCEPT, Space.VISUAL])
def test_histograms_are_stored_exactly(space):
    tree, vectors, *_ = sample(space)
    assert np.array_equal(tree.vectors(np.array([7, 3])), vectors[[7, 3]])


def test_an_embedding_with_one_huge_value_keeps_its_direction():
    vectors = np.random.default_rng(0).normal(size=(20, 768))
    vectors[:, 5] = 15
    restored = unsorted_tree(Space.SEMANTIC, vectors).vectors(np.arange(20))
    assert (restored * unit_rows(vectors)).sum(axis=1).min() > 0.9999


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_an_invalid_vector_is_named(value):
    vectors = np.ones((5000, 3))
    vectors[4500, 1] = value
    with pytest.raises(InvalidInput, match="vector 4500"):
        unsorted_tree(Space.SEMANTIC, vectors)


def test_visual_vectors_of_another_length_are_refused():
    with pytest.raises(InvalidInput, match="266 values, not 256"):
        unsorted_tree(Space.VISUAL, np.ones((3, 256)))


def test_very_many_groups_are_found_in_two_steps():
    random = np.random.default_rng(0)
    points = random.random((6000, 2), np.float32)
    order, sizes = partition(points, 4, random)
    assert sorted(order) == list(range(6000))
    assert 1400 < len(sizes) < 1600
    groups = np.split(points[order], np.cumsum(sizes)[:-1])
    assert max(np.ptp(group, axis=0).max() for group in groups) < 0.1
