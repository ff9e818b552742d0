import numpy as np
import pytest

from catalog.vocabulary import Space
from indexer.tree.build import build_tree
from retrieval.descent.filtering import filter_tree


def test_margins_widen_for_one_concept_of_ten_but_not_for_a_scattered_tenth():
    random = np.random.default_rng(0)
    concept = np.arange(3000) % 10
    vectors = random.normal(size=(3000, 64)).astype(np.float32)
    tree = build_tree(Space.SEMANTIC, vectors, concept, np.zeros(3000, int), np.full(10, -1))

    assert filter_tree(tree, concept >= 0).widening == 1
    assert filter_tree(tree, random.random(3000) < 0.1).widening == 1
    assert filter_tree(tree, concept == 3).widening == pytest.approx(1.2, abs=0.05)
