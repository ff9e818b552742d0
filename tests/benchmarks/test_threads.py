import numpy as np
import pytest

from benchmarks.threads.cost import cost_row, generated_scores
from benchmarks.threads.quality import Labelled, purity, quality_rows


def test_purity_counts_each_threads_commonest_label():
    threads, labels = [np.array([0, 1, 2]), np.array([3, 4])], np.array([0, 0, 1, 1, 2, 2])
    assert purity(threads, labels) == pytest.approx(3 / 5)


def test_threads_beat_the_baselines_on_generated_shots():
    scores = generated_scores(300)
    labels = scores.argmax(axis=1)
    embeddings = scores / np.linalg.norm(scores, axis=1, keepdims=True)

    default, *_, shuffled, aired, random = quality_rows(
        Labelled("generated", embeddings, scores, labels, labels)
    )

    alike = [row["neighbour_similarity"] for row in (default, shuffled, aired, random)]
    assert alike[0] > alike[1] > max(alike[2:])
    assert default["purity"] == shuffled["purity"] > random["purity"]


@pytest.mark.parametrize(("shots", "fewest_threads"), [(1, 1), (1000, 5)])
def test_cost_is_measured_at_toy_size(shots, fewest_threads):
    assert fewest_threads <= cost_row(shots)["threads"] <= shots
