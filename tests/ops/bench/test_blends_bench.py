import numpy as np

from catalog.shots import Shot
from ops.bench.mining.blends import deny_each_shot
from ops.bench.mining.montage import Boundary

DISSOLVE = [Boundary("dissolve", 50, 75)]
KEYFRAMES = np.array([0.4, 4.0])


def test_blended_frames_on_both_sides_of_a_false_cut_are_shown():
    counts = deny_each_shot(DISSOLVE, [Shot(0, 0, 2.4, 2.4), Shot(60, 2.4, 5, 5)], KEYFRAMES)
    assert (counts["blended"], counts["blended_shown"], counts["clean_marked"]) == (25, 25, 0)


def test_a_wide_blend_shows_none_and_marks_clean_frames():
    counts = deny_each_shot(DISSOLVE, [Shot(0, 0, 3, 1.6), Shot(75, 3, 5, 5)], KEYFRAMES)
    assert (counts["blended_shown"], counts["clean_marked"]) == (0, 10 + 25)


def test_a_missed_transition_is_shown_only_if_one_side_has_no_keyframe():
    for keyframes, shown in ((KEYFRAMES, (25, 0, 0)), (KEYFRAMES[:1], (25, 25, 50))):
        counts = deny_each_shot(DISSOLVE, [Shot(0, 0, 5, 5)], keyframes)
        assert (counts["missed"], counts["missed_shown"], counts["clean_shown"]) == shown
