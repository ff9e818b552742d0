import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.threads.pruning import computational_pruning, conceptual_pruning


def as_published(scores, most, top_n, threshold):
    lists = [np.argsort(-values, kind="stable").tolist() for values in scores]
    selected = []
    for turn in range(scores.shape[1]):
        for values, ranked in zip(scores, lists, strict=True):
            shot = next((shot for shot in ranked if shot not in selected), None)
            if (
                shot is not None
                and values[shot] > 0
                and (turn < top_n or values[shot] >= threshold)
            ):
                selected.append(shot)
    return sorted(selected[:most])


def test_conceptual_pruning_keeps_what_reaches_the_threshold():
    assert conceptual_pruning(np.array([0, 0.39, 0.4, 1]), 0.4).tolist() == [0, 0, 1, 1]


def test_a_weak_detector_gets_its_top_n_and_no_more():
    scores = np.array([[0.9, 0.8, 0.7, 0, 0, 0], [0, 0, 0, 0.01, 0.02, 0]])

    kept = computational_pruning(scores.__getitem__, 2, most=9, top_n=1, threshold=0.5)

    assert kept.tolist() == [0, 1, 2, 4]


@given(st.integers(0, 999), st.integers(1, 35), st.integers(0, 4), st.sampled_from([0, 0.5, 0.9]))
def test_computational_pruning_is_algorithm_2(seed, most, top_n, threshold):
    scores = np.random.default_rng(seed).random((4, 30)).round(1) ** 2

    kept = computational_pruning(scores.__getitem__, 4, most=most, top_n=top_n, threshold=threshold)

    assert kept.tolist() == as_published(scores, most, top_n, threshold)
