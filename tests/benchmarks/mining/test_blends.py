import numpy as np
import pytest

from benchmarks.mining.blends import deny_each_shot
from benchmarks.mining.montage import Boundary
from catalog.shots import Shot

DISSOLVE = [Boundary("dissolve", 50, 75)]


def counted(shots, second_keyframe=4.0, noticed=1.0):
    return deny_each_shot(DISSOLVE, shots, np.array([0.4, second_keyframe]), noticed)


def test_blended_frames_on_both_sides_of_a_false_cut_are_shown():
    counts = counted([Shot(0, 0, 2.4, 2.4), Shot(60, 2.4, 5, 5)])
    faint = 2 + 2  # frames that hold a tenth or less of the other shot
    assert (counts["blended"], counts["clean_marked"]) == (25, 0)
    assert counts["blended_shown"] == 25 - faint


def test_a_wide_blend_shows_none_and_marks_clean_frames_on_both_sides():
    counts = counted([Shot(0, 0, 3, 1.6), Shot(75, 3, 5, 5, blend_in=1)])
    assert (counts["blended_shown"], counts["clean_marked"]) == (0, 10 + 25)


@pytest.mark.parametrize(("noticed", "unseen"), [(0.5, (0, 0)), (1.0, (23, 50))])
def test_a_missed_transition_is_withheld_if_a_keyframe_shows_enough(noticed, unseen):
    counts = counted([Shot(0, 0, 5, 5)], 2.8, noticed)
    assert (counts["blended_unseen"], counts["clean_unseen"]) == unseen
