"""The default width finds 95% of the true neighbours, and gets there by less than a scan."""

import numpy as np
import pytest

from catalog.arrays import unit_rows
from catalog.vocabulary import Space
from indexer.tree import nodes
from indexer.tree.build import build_tree
from indexer.tree.spaces import similarities
from retrieval.descent.filtering import filter_tree
from retrieval.descent.search import last_comparisons, search
from tests.support.trees import PARENTS, SHOTS, sample, unsorted_tree


def measure(tree, vectors, mask, queries, k=10):
    """Recall, and the share of permitted shots that were compared."""
    filtered, recalls, compared = filter_tree(tree, mask), [], []
    if tree.space is Space.SEMANTIC:
        scores = queries @ vectors.T
    else:
        scores = [similarities(tree.space, query, vectors) for query in queries]
    for query, truth in zip(queries, scores, strict=True):
        found = search(filtered, query, k)
        recalls.append(np.mean(truth[found.rows] >= np.partition(truth[mask], -k)[-k]))
        compared.append(found.shots_compared / mask.sum())
    return np.mean(recalls), np.mean(compared)


@pytest.mark.parametrize("space", Space)
@pytest.mark.parametrize("k", [1, 10, 100])
def test_with_all_permitted(space, k):
    tree, vectors, *_, queries = sample(space)
    recall, compared = measure(tree, vectors, np.ones(SHOTS, np.bool_), queries, k)
    assert recall >= 0.95
    assert compared < (0.5 if k <= 10 else 0.8)


@pytest.mark.parametrize("space", Space)
def test_under_filters(space):
    tree, vectors, concept, _, queries = sample(space)
    for mask in concept == 4, np.arange(SHOTS) % 10 == 0:
        assert measure(tree, vectors, mask, queries)[0] >= 0.95


def test_through_several_levels_of_inner_centres(monkeypatch):
    monkeypatch.setattr(nodes, "CHILDREN", 3)
    monkeypatch.setattr(nodes, "FEWEST_INNER", 6)
    _, vectors, concept, event, queries = sample(Space.SEMANTIC)
    tree = build_tree(Space.SEMANTIC, vectors, concept, event, PARENTS)
    for mask in concept >= 0, concept == 7:
        assert measure(tree, vectors, mask, queries)[0] >= 0.95
        assert last_comparisons().inner_centres > 0


def test_with_no_structure_to_use():
    vectors = unit_rows(np.random.default_rng(0).standard_normal((2600, 400), np.float32))
    tree = unsorted_tree(Space.SEMANTIC, vectors[100:])
    assert measure(tree, vectors[100:], np.ones(2500, np.bool_), vectors[:100])[0] >= 0.95


def test_on_real_embeddings(real_data):
    with np.load(real_data / "vectors" / "cifar10-siglip.npz") as file:
        vectors, labels = unit_rows(file["x"][:21_000].astype(np.float32)), file["y"][:21_000]
    (queries, vectors), (asked, concept) = np.split(vectors, [1000]), np.split(labels, [1000])
    tree = build_tree(Space.SEMANTIC, vectors, concept, concept * 0, np.full(10, -1))
    assert tree.nbytes / len(tree) < 1000
    recall, compared = measure(tree, vectors, concept >= 0, queries[:400])
    assert recall >= 0.95
    assert compared < 0.25
    assert measure(tree, vectors, concept != 3, queries[asked == 3])[0] >= 0.95
    unlike = unit_rows(np.random.default_rng(0).standard_normal((100, 768), np.float32))
    assert measure(tree, vectors, concept >= 0, unlike)[0] >= 0.95
