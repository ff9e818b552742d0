from itertools import pairwise

import cv2
import numpy as np
import pytest

from indexer.footage import read_footage
from indexer.quick_shots import read_camera_shots
from indexer.structure.parts import LONGEST_PART
from indexer.structure.visual import visual_features
from tests.support.videos import (
    BLACK,
    RED,
    as_picture,
    dissolve,
    pan,
    scenery,
    tone,
    write_shots,
    write_video,
)

A, B = scenery(1), scenery(2)


def layout(picture):
    """Stands in for the model: alike for alike pictures."""
    small = cv2.resize(picture, (8, 6), interpolation=cv2.INTER_AREA).astype(np.float32)
    return small.ravel() - 127.5


def read(path, **options):
    footage = read_footage(path, layout, lambda picture: picture, **options)
    for time, row in zip(footage.keyframe_times, footage.keyframe_shots, strict=True):
        assert footage.shots[row].start <= time < footage.shots[row].end
    assert footage.keyframe_shots[footage.representative].tolist() == list(
        range(len(footage.shots))
    )
    return footage


def test_each_shot_gets_its_own_keyframe_and_features(tmp_path):
    path = write_shots(tmp_path / "a.mp4", [A, RED, B], 1, size=(640, 360), sound=tone(3))
    fractions = []
    footage = read(path, progress=fractions.append)
    assert [(s.first_frame, s.start, s.end) for s in footage.shots] == [
        (0, 0, 1),
        (25, 1, 2),
        (50, 2, 3),
    ]
    assert (footage.duration, footage.width, footage.height) == (3, 640, 360)
    assert (footage.has_sound, footage.damage) == (True, None)
    assert footage.keyframe_times == pytest.approx([0.4, 1.4, 2.4])
    red = footage.inspections[1]
    assert red.shape == (270, 480, 3)
    assert red[99, 99].tolist() == pytest.approx(RED, abs=4)
    assert (footage.embeddings[1] == layout(red)).all()
    assert (footage.visual[1] == visual_features(red)).all()
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_shot_between_two_candidates_still_has_a_keyframe(tmp_path):
    footage = read(write_video(tmp_path / "a.mp4", [A] * 26 + [scenery(3)] * 2 + [B] * 25))
    assert np.abs(footage.inspections[1].astype(int) - scenery(3)).mean() < 5


def test_representative_waits_for_the_end_of_a_fade(tmp_path):
    black = as_picture(BLACK)
    footage = read(write_video(tmp_path / "a.mp4", [black, *dissolve(black, A, 25), *[A] * 25]))
    assert footage.inspections[footage.representative[0]].mean() > 0.8 * A.mean()


def test_still_take_is_sampled_sparsely_and_divided_at_the_longest_part(tmp_path):
    footage = read(write_shots(tmp_path / "a.mp4", [A], 70, rate=5))
    assert [shot.continues_take for shot in footage.shots] == [False, True, True]
    assert all(shot.span.duration <= LONGEST_PART for shot in footage.shots)
    assert all(a.blend_start == a.end == b.start for a, b in pairwise(footage.shots))
    assert 9 < np.diff(footage.keyframe_times).min() <= np.diff(footage.keyframe_times).max() <= 10


@pytest.mark.parametrize("ramp", [0, 12])
@pytest.mark.parametrize("at", [1.0, 5.12])
def test_three_seconds_of_an_inset_are_a_tight_part(tmp_path, ramp, at):
    inset = A.copy()
    inset[:60, 80:] = scenery(5, (80, 60))
    during = dissolve(A, inset, ramp) + [inset] * 75 + dissolve(inset, A, ramp)
    footage = read(write_video(tmp_path / "a.mp4", [A] * round(25 * at) + during + [A] * 100))
    before, part, after = footage.shots
    assert (part.continues_take, after.continues_take) == (True, True)
    assert at - (0.6 if ramp else 0) <= before.blend_start <= at
    reopens = round(after.start + after.blend_in - at - len(during) / 25, 3)
    assert 0 <= reopens <= (0.7 if ramp else 0)
    assert part.first_frame == round(part.start * 25)
    assert np.abs(footage.inspections[footage.representative[1]].astype(int) - inset).mean() < 5


def test_blend_covers_an_eased_dissolve_and_little_more_but_a_cut_has_none(tmp_path):
    eased = [cv2.addWeighted(A, 1 - s, B, s, 0) for s in np.sin(np.linspace(0, np.pi / 2, 30)) ** 2]
    path = write_video(tmp_path / "a.mp4", [A] * 75 + eased + [B] * 25 + [scenery(3)] * 25)
    first, second, third = read(path).shots
    assert 2.7 < first.blend_start <= 3  # the dissolve lasts from 3 to 4.2
    assert 4.2 <= second.start + second.blend_in < 4.5
    assert third.blend_in == 0
    assert first.end == pytest.approx(4.2, abs=0.16)
    assert second.blend_start == second.end == 5.2


def test_pan_to_another_subject_is_divided_with_the_doubtful_frames_shared(tmp_path):
    footage = read(write_video(tmp_path / "a.mp4", pan(1, 150, speed=3)))
    assert np.diff(footage.keyframe_times).max() < 3
    assert len(footage.shots) > 1
    for old, new in pairwise(footage.shots):
        assert new.continues_take
        assert new.start + new.blend_in - old.blend_start > 1


def test_frame_that_stays_on_show_is_a_keyframe(tmp_path):
    inset = A.copy()
    inset[:40, :50] = RED
    footage = read(write_video(tmp_path / "a.mp4", [A, inset, A, A], times=[0, 1.7, 20, 21]))
    assert 1.7 in footage.keyframe_times


def test_undecodable_stretch_belongs_to_no_shot(tmp_path):
    path = write_video(tmp_path / "a.mkv", pan(1, 150), options={"g": "10"})
    content = bytearray(path.read_bytes())
    fifth = len(content) // 5
    content[2 * fifth : 3 * fifth] = bytes(fifth)
    path.write_bytes(content)
    footage = read(path)
    assert footage.damage.startswith("damaged")
    assert not any(shot.start <= 3 < shot.end for shot in footage.shots)
    assert footage.duration == 6


def test_failure_of_the_model_reaches_the_caller(tmp_path):
    def fail(picture):
        raise MemoryError

    with pytest.raises(MemoryError):
        read_footage(write_shots(tmp_path / "a.mp4", [A]), fail, np.shape)


@pytest.mark.parametrize(
    ("name", "first_frames"),
    [
        ("clinical/cholec68.mp4", [0]),
        ("clinical/cholec70.mp4", [0]),
        ("clinical/cholec73.mp4", [0]),
        ("shots/bikes.mp4", [0, 30, 76, 137, 187, 242]),
        ("shots/news.mp4", [0, 73, 235, 301, 370, 452, 861, 1281]),
        ("shots/slide_change.mov", [0, 11]),
    ],
)
def test_real_video(real_data, name, first_frames):
    shots, _ = read_camera_shots(real_data / name)
    assert [shot.first_frame for shot in shots] == first_frames


def test_brief_picture_between_two_changes_that_are_no_edits_has_a_keyframe(tmp_path):
    other = A.copy()
    other[:, :110] = B[:, :110]
    other[:, 100:120] = cv2.blur(other, (21, 21))[:, 100:120]
    pictures = [A] * 12 + dissolve(A, other, 4) + [other] * 25 + dissolve(other, A, 4) + [A] * 30
    times = read(write_video(tmp_path / "a.mp4", pictures)).keyframe_times
    assert any(16 / 25 <= time < 41 / 25 for time in times)
