import numpy as np
import pytest

from indexer.structure.clustered_scenes import cluster_counts, cluster_scenes, validity
from tests.support.shot_features import digits, on_a_line


def clustered(*places, **options):
    scenes = [[np.array([shot])] for shot in range(len(places))]
    return digits(cluster_scenes(on_a_line(*places), scenes, np.ones(len(places)), **options))


def test_eq_14_on_a_worked_example():
    between = np.array([[0, 0.5, 0.8], [0.5, 0, 0.25], [0.8, 0.25, 0]])
    assert validity(np.array([0.1, 0.2, 0.0]), between) == pytest.approx((0.6 + 0.8 + 0.8) / 3)


def test_between_three_and_five_tenths_of_the_scenes_go():
    assert list(cluster_counts(10)) == [5, 6, 7]
    assert not cluster_counts(2)


def test_eq_16_chooses_the_most_valid_number_of_clusters():
    # Six scenes make three or four clusters. Here three would join two distant scenes.
    assert clustered(0.0, 0.4, 0.7, 0.01, 0.41, 0.95) == "012013"
    # Here four would leave a scene just beside a cluster.
    assert clustered(0.0, 0.5, 1.0, 0.02, 0.52, 0.04) == "012010"


def test_eq_13_compares_scenes_by_their_representative_groups():
    scenes = [np.split(np.arange(3), [2]), [np.array([3])], [np.array([4])]]
    similarity = on_a_line(0.0, 0.0, 0.9, 0.9, 0.1)
    assert digits(cluster_scenes(similarity, scenes, np.ones(5))) == "010"


def test_unlike_scenes_stay_apart_when_asked():
    assert clustered(0.0, 0.4, 1.0) == "001"
    assert clustered(0.0, 0.4, 1.0, alike=0.7) == "012"
