from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.structure.scenes import LONGEST_SCENE, coherent_starts


def cost(starts, vectors, weights, penalties):
    total = penalties[starts].sum()
    for rows in np.split(np.arange(len(starts)), np.flatnonzero(starts)[1:]):
        mean = np.average(vectors[rows], axis=0, weights=weights[rows])
        total += weights[rows] @ ((vectors[rows] - mean) ** 2).sum(axis=1)
    return total


@given(st.integers(1, 6), st.integers(0, 1000))
def test_no_division_costs_less(count, seed):
    random = np.random.default_rng(seed)
    vectors, weights = random.normal(size=(count, 2)), random.uniform(0.2, 2, count)
    variants = random.uniform(0, 3, (2, count))
    every = [np.array([True, *rest]) for rest in product([False, True], repeat=count - 1)]
    for starts, penalties in zip(
        coherent_starts(vectors, weights, variants), variants, strict=True
    ):
        least = min(cost(other, vectors, weights, penalties) for other in every)
        assert cost(starts, vectors, weights, penalties) == pytest.approx(least)


def test_stretches_are_found_across_blocks_up_to_the_longest():
    vectors = np.repeat(np.eye(3), [300, LONGEST_SCENE, 200], axis=0)
    [starts] = coherent_starts(vectors, np.ones(len(vectors)), np.ones((1, len(vectors))))
    assert np.flatnonzero(starts).tolist() == [0, 300, 300 + LONGEST_SCENE]
