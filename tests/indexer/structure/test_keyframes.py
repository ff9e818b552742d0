from indexer.structure.camera_shots import Stretch
from indexer.structure.keyframes import KeyframePicker, locate_change
from tests.support.signatures import signatures_of
from tests.support.videos import WHITE, dissolve, scenery

A, B = scenery(1), scenery(2)
CAPTIONED = A.copy()
CAPTIONED[90:115] = WHITE


def change_in(pictures):
    return locate_change(signatures_of(pictures), 0)


def test_what_appears_at_a_stroke_has_no_blend():
    change = change_in([A] * 5 + [CAPTIONED] * 45)
    assert (change.blend_start, change.start, change.first_frame) == (0.2, 0.2, 5)


def test_a_caption_does_not_hand_the_old_picture_to_the_part_after_a_dissolve():
    change = change_in([A] * 5 + [CAPTIONED] * 10 + dissolve(CAPTIONED, B, 25) + [B] * 10)
    assert change.blend_start <= 0.2
    assert 40 <= change.first_frame <= 46
    assert change.distinct


def keyframe_frames(pictures):
    stretch = Stretch(0, signatures_of(pictures), opens_shot=True, clear=len(pictures))
    return [round(keyframe.time * 25) for keyframe in KeyframePicker([]).feed(stretch)]


def test_a_dim_opening_gets_a_keyframe_only_if_it_shows_another_picture():
    assert keyframe_frames([A // 2] * 22 + [A] * 28) == [25]
    assert keyframe_frames([B // 2] * 22 + [A] * 28) == [10, 25]
