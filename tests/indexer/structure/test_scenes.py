import numpy as np
import pytest

from indexer.structure.scenes import merge_groups, neighbour_similarities, representative_group
from tests.support.shot_features import digits, on_a_line

LINE = on_a_line(0.0, 0.1, 0.2, 0.25, 0.9, 1.0)
GROUPS = np.split(np.arange(6), [2, 3, 4, 5])
DURATIONS = np.array([1.0, 1.0, 5.0, 7.0, 1.0, 1.0])


def test_eq_10_compares_each_group_with_the_next():
    assert neighbour_similarities(LINE, GROUPS) == pytest.approx([0.9, 0.95, 0.35, 0.9])


def test_runs_of_similar_groups_merge_into_scenes():
    assert digits(merge_groups(LINE, GROUPS)) == "00011"


def test_eq_11_picks_the_group_most_like_the_others():
    assert representative_group(LINE, GROUPS[:3], DURATIONS) == 1


def test_of_two_groups_more_shots_win_and_then_more_time():
    assert representative_group(LINE, GROUPS[:2], DURATIONS) == 0
    assert representative_group(LINE, GROUPS[1:3], DURATIONS) == 1
