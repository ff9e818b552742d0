import numpy as np
import pytest

from indexer.threads.distances import semantic_distance
from indexer.threads.options import DistanceKind

POINTS = np.array([[0.8, 0.6, 0], [0, 0.8, 0.6]], np.float32)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (DistanceKind.EUCLIDEAN, (0.64 * 0.5 + 0.04) ** 0.5),
        (DistanceKind.MANHATTAN, 1.6),
        (DistanceKind.INTERSECTION, 1 - 0.6 / 2.2),
        (DistanceKind.COSINE, 1 - 0.48),
    ],
)
def test_a_worked_example(measure, expected):
    distance = semantic_distance(measure, weights=np.array([0.5, 1, 0]))
    table = np.array([[0, expected], [expected, 0]])

    assert distance(POINTS, POINTS) == pytest.approx(table, abs=1e-6)
    assert distance(POINTS[:1], POINTS) == pytest.approx(table[:1], abs=1e-6)
    assert np.isfinite(distance(0 * POINTS, 0 * POINTS)).all()
