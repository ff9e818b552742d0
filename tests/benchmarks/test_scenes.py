import numpy as np
import pytest

from benchmarks.scenes import scene_rows, score

TRUTH = np.repeat([0, 1, 2], [4, 2, 2])


def test_scores_of_a_worked_example():
    coverage, contained = 7 / 8, 1 - (2 * 1 / 6) / 8 - (4 * 2 / 2) / 8
    f_score = 2 * coverage * contained / (coverage + contained)
    assert score(TRUTH, np.repeat([0, 1, 2], [3, 3, 2])) == pytest.approx((2 / 3, 3 / 8, f_score))


def test_f_score_exposes_both_ways_of_gaming():
    assert score(TRUTH, TRUTH) == (1, 3 / 8, 1)
    assert score(TRUTH, np.arange(8)) == pytest.approx((1, 1, 6 / 11))
    assert score(TRUTH, np.zeros(8, int)) == (0, 1 / 8, 0)


def test_held_out_scenes_are_accurate_and_beat_every_other_method(real_data):
    rows = [row for row in scene_rows(real_data) if row["split"] == "held out"]
    for name in ("BBC", "OVSD", "RAI"):
        best = max((row for row in rows if row["set"] == name), key=lambda row: row["f_score"])
        assert best["method"] == "shotbase"
        assert min(best["precision"], best["f_score"]) >= 0.65
        assert best["compression_rate"] <= 0.15
