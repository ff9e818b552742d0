"""Regions from file to permitted time, with a model that knows the inset by its colour."""

import cv2
import numpy as np
import pytest

from benchmarks.mining.denials import open_frames
from indexer.footage import read_footage
from tests.support.insets import SIZE, backdrop, photograph, with_inset
from tests.support.videos import RATE, write_video

BOX = (240, 20, 304, 56)  # a fifth of the width


def mine(folder, pictures, describe=lambda picture: picture.mean(axis=(0, 1)), **options):
    embedded = []

    def embed(picture):
        embedded.append(picture)
        return describe(picture).astype(np.float32)

    path = write_video(folder / "a.mp4", pictures, **options)
    return read_footage(path, embed, lambda picture: None), embedded


def withheld(footage):
    """The frames that a deny on red pictures closes."""
    seen = footage.keyframes
    denied = seen.shots[seen.embeddings[:, 0] > 2 * seen.embeddings[:, 1]]
    permitted = ~np.isin(np.arange(len(footage.shots)), denied)
    times = np.arange(round(footage.duration * RATE)) / RATE
    return np.flatnonzero(~open_frames(footage.shots, permitted, times)).tolist()


def drifting(seed, count):
    wide = np.hstack([backdrop(seed), backdrop(seed)[:, ::-1]])
    return [wide[:, step // 2 : step // 2 + SIZE[0]].copy() for step in range(count)]


@pytest.mark.parametrize("first", [4, 52, 61, 69, 87])
def test_just_the_frames_of_a_brief_inset_are_withheld(tmp_path, first):
    pictures, shown = drifting(1, 125), range(first, first + 38)
    for number in shown:
        pictures[number] = with_inset(pictures[number], BOX)
    footage, _ = mine(tmp_path, pictures)
    assert withheld(footage) == list(shown)
    assert footage.regional.regions * (SIZE * 2) == pytest.approx(np.array([BOX]), abs=1.01)
    assert footage.keyframes.mean_per_shot()[:, 0].max() < 0.4  # no shot is taken for red


def test_an_inset_that_fades_is_withheld_with_a_short_margin(tmp_path):
    strengths = np.interp(range(175), [50, 70, 110, 130], [0, 1, 1, 0])
    footage, _ = mine(tmp_path, [with_inset(backdrop(1), BOX, strength=s) for s in strengths])
    assert set(range(52, 129)) <= set(withheld(footage)) <= set(range(30, 150))


def test_an_inset_that_outlasts_cuts_closes_each_shot_and_is_embedded_once(tmp_path):
    under = [with_inset(picture, BOX) for picture in (backdrop(2), backdrop(3) // 2, backdrop(4))]
    footage, embedded = mine(tmp_path, np.repeat([backdrop(1), *under, backdrop(5)], 27, axis=0))
    assert withheld(footage) == list(range(27, 108))
    assert footage.regional.shots.tolist() == [1, 2, 3]
    assert len(embedded) == len(footage.shots) + 1 == 6
    for time, row in zip(footage.regional.times, footage.regional.shots, strict=True):
        assert footage.shots[row].start <= time < footage.shots[row].end


@pytest.mark.parametrize("is_blank", [False, True])
def test_a_screen_is_closed_only_while_it_shows_what_is_denied(tmp_path, is_blank):
    denied = with_inset(backdrop(1), BOX)
    harmless = denied.copy()
    harmless[20:56, 240:304] = 245 if is_blank else denied[20:56, 240:304, ::-1]
    footage, _ = mine(tmp_path, [harmless] * 63 + [denied] * 40 + [harmless] * 50)
    assert withheld(footage) == list(range(63, 103))


def test_an_inset_in_a_frame_that_stays_on_show_is_withheld(tmp_path):
    plain = backdrop(1)
    footage, _ = mine(tmp_path, [plain, with_inset(plain, BOX), plain, plain], times=[0, 3, 5, 9])
    assert withheld(footage) == list(range(75, 125))


def test_each_shot_gets_a_region_as_its_own_frames_show_it(tmp_path):
    first, second = with_inset(backdrop(2), BOX), with_inset(backdrop(3) // 2, BOX)
    first[32:38, 260:266] = 255  # too small a change to end the sighting
    footage, _ = mine(tmp_path, [first] * 40 + [second] * 40, describe=lambda p: p.max(axis=(0, 1)))
    assert footage.regional.shots.tolist() == [0, 1]
    assert (footage.regional.embeddings[:, 2] > 200).tolist() == [True, False]
    assert footage.regional.times[1] == pytest.approx(40 / RATE)


def test_a_post_on_a_caption_bar_is_not_followed_into_later_shots(tmp_path):
    scenes = [photograph(seed, SIZE) // np.uint8([1 + seed % 2, 1, 1]) for seed in range(5)]
    scenes[0][np.flatnonzero(np.arange(140) % 40 < 30), 150:] += np.uint8([0, 22, 22])
    for scene in scenes:
        scene[140:] += np.uint8([0, 120, 120])
    footage, _ = mine(tmp_path, np.repeat(scenes, 40, axis=0))
    assert len(footage.shots) == 5
    assert set(footage.regional.shots.tolist()) == {0}


def test_a_ticker_is_not_embedded_and_divides_nothing(tmp_path):
    pictures = []
    for text, colour in (("12:16", (0, 0, 120)), ("RAIN", (120, 0, 0)), ("13-17", (0, 0, 0))):
        picture = cv2.rectangle(backdrop(1), (20, 140), (72, 164), colour, cv2.FILLED)
        pictures += [cv2.putText(picture, text, (23, 158), 0, 0.55, (255, 255, 255), 2)] * 40
    footage, _ = mine(tmp_path, pictures)
    assert (len(footage.shots), len(footage.regional.shots)) == (1, 0)
