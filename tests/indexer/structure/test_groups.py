import numpy as np
import pytest

from indexer.structure.groups import (
    correlations,
    group_starts,
    is_temporal,
    merge_groups,
    neighbour_similarities,
    representative_group,
    representative_shot,
    shot_clusters,
)
from tests.support.shot_features import digits, on_a_line

LINE = on_a_line(0.0, 0.1, 0.2, 0.25, 0.9, 1.0)
GROUPS = np.split(np.arange(6), [2, 3, 4, 5])
DURATIONS = np.array([1.0, 1.0, 5.0, 7.0, 1.0, 1.0])


def test_eq_2_to_6_on_a_worked_example():
    around = correlations(on_a_line(0.1, 0.0, 0.6, 0.8, 0.9, 0.5), 6)
    assert [values[2] for values in around] == pytest.approx([0.5, 0.8, 0.3, 0.9])
    assert around.separation()[2] == pytest.approx((0.8 + 0.9) / (0.5 + 0.3))
    assert around.left[0] == around.right[5] == 0


def test_correlations_reach_across_blocks():
    places = np.random.default_rng(0).random(600)
    around = correlations(on_a_line(*places), 600)
    ahead = np.minimum(abs(places[1:-2] - places[2:-1]), abs(places[1:-2] - places[3:]))
    assert around.next_right[:-3] == pytest.approx(1 - ahead)


def test_a_group_starts_where_a_shot_leans_right():
    around = correlations(on_a_line(0, 0, 0, 0.8, 0.8, 0.8, 0.8), 7)
    assert digits(group_starts(around, t1=2, t2=0.7)) == "1001000"


def test_a_shot_unlike_both_sides_is_a_separator():
    around = correlations(on_a_line(0, 0, 0, 0.5, 1, 1, 1), 7)
    assert digits(group_starts(around, t1=1.6, t2=0.7)) == "1001100"


def test_back_and_forth_is_temporal_and_alike_is_spatial():
    similarity, group = on_a_line(0, 0.5, 0.05, 0.55), np.arange(4)
    assert [c.tolist() for c in shot_clusters(similarity, group, 0.8)] == [[0, 2], [1, 3]]
    assert is_temporal(similarity, group, 0.8)
    assert len(shot_clusters(similarity, group, 0.4)) == 1
    assert not is_temporal(similarity, group, 0.4)


@pytest.mark.parametrize(("cluster", "chosen"), [([0, 1, 2], 1), ([1, 2], 2), ([0], 0)])
def test_eq_7_picks_the_most_central_shot_or_the_longer_of_two(cluster, chosen):
    durations = np.array([9.0, 1.0, 2.0])
    assert representative_shot(on_a_line(0, 0.1, 0.3), np.array(cluster), durations) == chosen


def test_eq_10_compares_each_group_with_the_next():
    assert neighbour_similarities(LINE, GROUPS) == pytest.approx([0.9, 0.95, 0.35, 0.9])


def test_runs_of_similar_groups_merge_into_scenes():
    assert digits(merge_groups(LINE, GROUPS)) == "00011"


def test_eq_11_picks_the_group_most_like_the_others():
    assert representative_group(LINE, GROUPS[:3], DURATIONS) == 1


def test_of_two_groups_more_shots_win_and_then_more_time():
    assert representative_group(LINE, GROUPS[:2], DURATIONS) == 0
    assert representative_group(LINE, GROUPS[1:3], DURATIONS) == 1
