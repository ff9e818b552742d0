import numpy as np
import pytest
from scipy.sparse import csr_array

from indexer.threads.distances import cosine, semantic_distance
from indexer.threads.recipe import Measure
from indexer.threads.word_vectors import term_counts, word_vectors

POINTS = np.array([[0.8, 0.6, 0], [0, 0.8, 0.6]], np.float32)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (Measure.EUCLIDEAN, (0.64 * 0.5 + 0.04) ** 0.5),
        (Measure.MANHATTAN, 1.6),
        (Measure.INTERSECTION, 1 - 0.6 / 2.2),
        (Measure.COSINE, 1 - 0.48),
    ],
)
def test_a_worked_example(measure, expected):
    distance = semantic_distance(measure, weights=np.array([0.5, 1, 0]))
    table = np.array([[0, expected], [expected, 0]])

    assert distance(POINTS, POINTS) == pytest.approx(table, abs=1e-6)
    assert distance(POINTS[:1], POINTS) == pytest.approx(table[:1], abs=1e-6)
    assert np.isfinite(distance(0 * POINTS, 0 * POINTS)).all()


def test_sparse_points_are_as_far_apart_as_dense_ones():
    sparse = csr_array(2 * POINTS)
    assert cosine(sparse, sparse) == pytest.approx(cosine(POINTS, POINTS), abs=1e-6)


def test_a_rare_word_joins_more_than_a_common_one_and_a_single_one_nothing():
    texts = {0: "the stitches", 1: "The stitch", 2: "the goal", 3: "the goal", 5: "alone"}

    vectors = word_vectors(term_counts(texts), 6)

    assert np.diff(vectors.indptr).tolist() == [2, 2, 2, 2, 0, 0]
    apart = cosine(vectors, vectors)[0]
    assert (apart[1], apart[2] > 0.8) == (pytest.approx(0, abs=1e-6), True)
