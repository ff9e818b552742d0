"""The detectors, on frames that never went through an encoder."""

from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.media.pictures import Display, Frame
from indexer.structure.camera_shots import extend_shots, follow_shots
from indexer.structure.signatures import Signatures, sample
from indexer.structure.transitions.pushes import find_pushes
from tests.support.videos import BLACK, BLUE, RED, WHITE, as_picture, dissolve, hold, pan, scenery

A, B = scenery(1), scenery(2)


def samples_of(pictures, rate=25):
    for index, picture in enumerate(pictures):
        decoded = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
        yield sample(Frame(index / rate, (index + 1) / rate, decoded, Display(decoded, 1)))


def shots_of(pictures, rate=25):
    shots = []
    for stretch in follow_shots(samples_of(pictures, rate)):
        extend_shots(shots, stretch)
    return shots


def transitions(pictures, rate=25):
    """The first blended frame of each, and the first frame after it."""
    pairs = pairwise(shots_of(pictures, rate))
    return [(round(old.blend_start * rate), new.first_frame) for old, new in pairs]


def assert_covers(found, start, stop):
    ((blend, first),) = found
    assert start - 3 - (stop - start) // 4 <= blend <= start
    assert stop <= first <= stop + 4


def captioned(picture):
    picture = picture.copy()
    picture[92:114] = (20, 20, 120)
    return cv2.putText(picture, "LIVE NEWS 24", (4, 109), 0, 0.6, WHITE, 2)


def slide(*lines):
    page = as_picture(WHITE, (640, 360))
    page[:40] = BLUE
    for row, line in enumerate(lines):
        cv2.putText(page, line, (40, 90 + 45 * row), 0, 0.9, BLACK, 2)
    return page


def test_cuts_are_exact_between_moving_shots():
    assert transitions(pan(1, 30, 4) + pan(2, 20, 6) + pan(3, 30)) == [(30, 30), (50, 50)]


def test_plain_colours_and_a_one_frame_shot_are_told_apart():
    frames = hold(RED, 20) + hold(BLUE, 20) + [A] * 20 + [B] + [A] * 20
    assert [first for _, first in transitions(frames)] == [20, 40, 60, 61]


@pytest.mark.parametrize("length", [1, 3, 12, 50])
@pytest.mark.parametrize("speed", [0, 1])
def test_dissolve_is_covered_whole(length, speed):
    old, new = pan(1, 40 + length, speed), pan(2, 40 + length, speed)
    mixed = [dissolve(old[40 + i], new[i], length)[i] for i in range(length)]
    assert_covers(transitions(old[:40] + mixed + new[length:]), 40, 40 + length)


def test_dissolve_under_a_fixed_caption_is_found():
    frames = [A] * 30 + dissolve(A, B, 25) + [B] * 30
    assert_covers(transitions([captioned(frame) for frame in frames]), 30, 55)


def test_shot_between_two_cuts_is_not_swallowed_by_a_dissolve():
    between = as_picture((112, 112, 112)) + scenery(3) // 8  # faint, as mixtures are
    assert transitions([A] * 40 + [between] * 30 + [B] * 40) == [(40, 40), (70, 70)]


def test_torn_frame_belongs_to_both_shots():
    assert transitions([A] * 20 + [np.vstack([B[:60], A[60:]])] + [B] * 20) == [(20, 21)]


@pytest.mark.parametrize("repeats", [3, 8])
def test_mixed_picture_that_is_repeated_belongs_to_both_shots(repeats):
    ((blend, first),) = transitions([A] * 24 + dissolve(A, B, 1) * repeats + [B] * 24)
    assert blend <= 24
    assert 24 + repeats <= first <= 26 + repeats


@pytest.mark.parametrize("colour", [BLACK, WHITE])
def test_fade_through_a_blank_is_one_boundary(colour):
    blank = as_picture(colour)
    fade = dissolve(A, blank, 12) + [blank] * 3 + dissolve(blank, B, 12)
    assert_covers(transitions([A] * 30 + fade + [B] * 30), 30, 57)


def test_opening_and_closing_fades_part_nothing():
    black = as_picture(BLACK)
    assert (
        transitions([black, *dissolve(black, A, 15), *[A] * 30, *dissolve(A, black, 15), black])
        == []
    )


@pytest.mark.parametrize("shape", ["across", "up", "iris"])
def test_wipe_is_covered_whole(shape):
    down, across = np.indices((120, 160)) + 0.5
    radius = np.hypot((across - 80) / 80 * 16, (down - 60) / 60 * 9) / np.hypot(16, 9)
    order = {"across": across / 160, "up": 1 - down / 120, "iris": radius}[shape]
    old, new = pan(1, 50), pan(2, 50)
    wipe = [np.where(order[..., None] < (i + 1) / 21, new[i], old[30 + i]) for i in range(20)]
    assert_covers(transitions(old[:30] + wipe + new[20:]), 30, 50)


def soft_wipe(old, new, count):
    across = np.linspace(0, 1, old.shape[1])[:, None]
    shares = np.arange(1, count + 1) / (count + 1)
    weights = [np.clip((1.3 * share - across) / 0.3, 0, 1) for share in shares]
    return [(old * (1 - weight) + new * weight).astype(np.uint8) for weight in weights]


def push(old, new, count, turns=0, eased=False):
    strip, shares = (
        np.hstack([np.rot90(old, turns), np.rot90(new, turns)]),
        np.linspace(0, 1, count + 2),
    )
    width = strip.shape[1] // 2
    lefts = np.rint(width * (shares**2 * (3 - 2 * shares) if eased else shares)).astype(int)
    return [np.rot90(strip[:, left : left + width], -turns) for left in lefts[1:-1]]


def test_wipe_with_a_soft_edge_is_found_but_for_its_faint_ends():
    old, new = A // 3, B // 3
    [found] = transitions([old] * 30 + soft_wipe(old, new, 50) + [new] * 30)
    assert found == pytest.approx((30, 80), abs=3)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("length", "eased"), [(8, False), (20, True), (40, False)])
def test_push_is_covered_whole(turns, length, eased):
    frames = [A] * 30 + push(A, B, length, turns, eased) + [B] * 30
    assert_covers(transitions(frames), 30, 30 + length)


def test_three_still_frames_near_other_cuts_are_a_shot():
    frames = [scenery(3)] * 42 + [A] * 32 + [B] * 3 + [A] * 60 + [scenery(4)] * 13
    assert transitions(frames) == [(42, 42), (74, 74), (77, 77), (137, 137)]


def test_push_in_footage_padded_with_repeats_is_covered_whole():
    frames = [frame for frame in [A] * 15 + push(A, B, 10) + [B] * 15 for _ in range(2)]
    assert_covers(transitions(frames), 30, 50)


@pytest.mark.parametrize("with_post", [False, True])
def test_pan_by_exactly_one_picture_is_no_push(with_post):
    wide = scenery(1, (320, 120))
    if with_post:
        wide[:85, 155:165] = WHITE
    left, right = np.hsplit(wide, 2)
    frames = [left] * 30 + push(left, right, 15) + [right] * 30
    assert find_pushes(Signatures.from_samples(list(samples_of(frames)))) == []


@pytest.mark.parametrize("strengths", [[1.0], [0.5], [0.9, 0.6, 0.3], [1.0] * 4])
def test_flash_is_no_boundary(strengths):
    frames = pan(1, 60)
    for index, strength in enumerate(strengths, start=30):
        frames[index] = cv2.addWeighted(frames[index], 1 - strength, as_picture(WHITE), strength, 0)
    assert transitions(frames) == []


def test_flash_that_hides_a_cut_is_withheld_with_it():
    assert transitions([A] * 30 + hold(WHITE, 2) + [B] * 30) == [(30, 32)]


def test_sudden_fast_pan_is_no_boundary():
    sweep = pan(1, 15, speed=24)
    assert transitions([sweep[0]] * 25 + sweep + [sweep[-1]] * 25) == []


def test_caption_light_and_dropped_frame_are_no_boundaries():
    frames = [A] * 25 + [captioned(A)] * 25 + [A] * 25 + hold(BLACK, 1) + [A] * 25 + [A // 2] * 25
    assert transitions(frames) == []


def test_slide_changes_but_does_not_when_it_gains_a_line():
    first, second = (
        ["Anatomy of the liver", "Segments and vessels"],
        ["Risks of the method", "Bleeding, bile leak"],
    )
    pages = [slide(*first), slide(*first, "The portal triad"), slide(*second)]
    assert transitions([page for page in pages for _ in range(20)]) == [(40, 40)]


@pytest.mark.parametrize("effect", [dissolve, push])
def test_slide_that_changes_gradually_is_found(effect):
    old, new = slide("Anatomy of the liver", "Segments"), slide("Risks of the method", "Bleeding")
    assert_covers(transitions([old] * 30 + effect(old, new, 10) + [new] * 30), 30, 40)


@pytest.mark.parametrize("repeats", [1, 12])
def test_one_picture_a_second_is_cut_only_where_the_subject_is_another(repeats):
    frames = [frame for frame in pan(1, 9, 45) + pan(2, 9, 45) for _ in range(repeats)]
    assert transitions(frames, rate=repeats) == [(9 * repeats, 9 * repeats)]


@pytest.mark.parametrize("repeats", [1, 12])
def test_slide_show_is_cut_at_every_picture(repeats):
    frames = [scenery(seed) for seed in range(3, 10) for _ in range(repeats)]
    assert [at for at, _ in transitions(frames, repeats)] == [n * repeats for n in range(1, 7)]


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.integers(20, 150), st.sampled_from([0, 0, 8, 30])), min_size=2, max_size=5
    )
)
def test_boundaries_are_found_wherever_the_windows_fall(plan):
    pictures, frames, truth = [scenery(seed, (64, 48)) for seed in range(6)], [], []
    for old, new, (length, blend) in zip(pictures, pictures[1:], plan, strict=False):
        truth.append((len(frames) + length, len(frames) + length + blend))
        frames += [old] * length + dissolve(old, new, blend)
    found = transitions(frames + [new] * 20, rate=12)
    assert len(found) == len(truth)
    for transition, (start, stop) in zip(found, truth, strict=True):
        assert_covers([transition], start, stop)
