import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.vocabulary import Space
from indexer.tree.tree import DamagedTree, Tree
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import search
from tests.support.trees import SHOTS, sample, unsorted_tree


def answer(tree, query):
    found = search(filter_tree(tree, np.arange(len(tree)) % 2 == 0), query, 10)
    return found.rows.tolist(), found.scores.tolist(), found.shots_compared


@pytest.mark.parametrize("space", Space)
def test_a_loaded_tree_answers_as_the_built_one(space, tmp_path):
    tree, *_, queries = sample(space)
    tree.save(tmp_path)
    assert answer(Tree.load(tmp_path), queries[0]) == answer(tree, queries[0])


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (3, 5)])
@pytest.mark.parametrize("space", [Space.SEMANTIC, Space.CONCEPT])
def test_tiny_trees_survive_saving(space, shape, tmp_path):
    unsorted_tree(space, np.ones(shape)).save(tmp_path)
    tree = Tree.load(tmp_path)
    assert (len(tree), tree.dimensions, tree.space) == (*shape, space)
    assert tree.vectors(np.arange(len(tree))).shape == shape


def test_saving_over_a_mapped_tree_leaves_it_whole(tmp_path):
    tree, *_, queries = sample(Space.SEMANTIC)
    tree.save(tmp_path)
    mapped = Tree.load(tmp_path)
    unsorted_tree(Space.CONCEPT, np.ones((1, 1))).save(tmp_path)
    assert answer(mapped, queries[0]) == answer(tree, queries[0])


@settings(max_examples=40)
@given(st.sampled_from(["tree.bin", "tree.json"]), st.floats(0, 0.999), st.booleans())
def test_a_flipped_bit_or_a_cut_is_noticed(tmp_path, name, where, is_cut):
    sample(Space.SEMANTIC).tree.save(tmp_path)
    content = bytearray((tmp_path / name).read_bytes())
    place = int(where * len(content))
    content[place] ^= 0x40
    (tmp_path / name).write_bytes(content[:place] if is_cut else content)
    with pytest.raises(DamagedTree):
        Tree.load(tmp_path)


def test_a_missing_tree_counts_as_damaged(tmp_path):
    with pytest.raises(DamagedTree, match="nowhere"):
        Tree.load(tmp_path / "nowhere")


@pytest.mark.parametrize("space", Space)
def test_damage_after_loading_cannot_bring_a_closed_row(space, tmp_path):
    built, *_, queries = sample(space)
    built.save(tmp_path)
    tree, size = Tree.load(tmp_path), (tmp_path / "tree.bin").stat().st_size
    for noise in np.random.default_rng(0).bytes(size), b"\xff" * size:
        with (tmp_path / "tree.bin").open("r+b") as file:
            file.write(noise)
        for query in queries[:10]:
            rows, *_ = answer(tree, query)
            assert len(set(rows) & set(range(0, SHOTS, 2))) == 10


def test_a_tree_of_another_format_is_refused_so_that_it_is_built_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("indexer.tree.tree._FORMAT", 1)
        sample(Space.SEMANTIC).tree.save(tmp_path)
    with pytest.raises(DamagedTree, match="another version"):
        Tree.load(tmp_path)
