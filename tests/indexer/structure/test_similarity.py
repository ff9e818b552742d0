import numpy as np
import pytest

from catalog.arrays import unit_rows
from indexer.structure.similarity import (
    cosine,
    group_similarities,
    group_similarity,
    shot_group_similarity,
)
from tests.support.shot_features import on_a_line

LINE = on_a_line(0.0, 0.5, 0.1, 0.3, 0.9)
PAIR, TRIPLE = np.array([0, 1]), np.array([2, 3, 4])


def test_eq_8_takes_the_most_similar_shot_not_the_most_recent():
    assert shot_group_similarity(LINE, PAIR, TRIPLE) == pytest.approx([0.9, 0.8])


def test_eq_9_takes_the_smaller_group_as_the_benchmark():
    assert group_similarity(LINE, PAIR, TRIPLE) == pytest.approx(0.85)
    assert group_similarity(LINE, TRIPLE, PAIR) == pytest.approx(0.85)


def test_eq_12_is_eq_9_for_every_pair_even_across_blocks():
    similarity = cosine(unit_rows(np.random.default_rng(0).normal(size=(600, 4))))
    groups = np.split(np.arange(600), [1, 3, 5, 300, 310])
    expected = np.array([[group_similarity(similarity, a, b) for b in groups] for a in groups])
    assert group_similarities(similarity, groups, groups) == pytest.approx(expected)
    assert group_similarities(similarity, groups[2:4], groups) == pytest.approx(expected[2:4])
