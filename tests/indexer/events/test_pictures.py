from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.events.picture_cues import SKIN_TONES
from indexer.events.pictures import measure_picture
from indexer.media.stills import read_picture
from tests.support.videos import BLACK, BLUE, GREEN, WHITE, as_picture, scenery


def with_patch(colour, background=BLUE):
    """A quarter of the picture in one colour."""
    picture = as_picture(background)
    picture[30:90, 40:120] = colour
    return picture


@pytest.mark.parametrize("tone", SKIN_TONES.values())
def test_skin_of_every_tone_is_a_region(tone):
    measures = measure_picture(with_patch(list(bytes.fromhex(tone))))
    assert (measures.skin, measures.blood) == (pytest.approx(0.25, abs=0.02), 0)


@pytest.mark.parametrize("red", [(138, 20, 20), (200, 50, 45), (70, 12, 14)])
def test_blood_red_is_a_region(red):
    measures = measure_picture(with_patch(red))
    assert (measures.skin, measures.blood) == (0, pytest.approx(0.25, abs=0.02))


@pytest.mark.parametrize("colour", [GREEN, WHITE, (128, 128, 128), (230, 220, 30)])
def test_other_colours_are_neither(colour):
    measures = measure_picture(with_patch(colour))
    assert measures.skin == measures.blood == 0


def test_a_thin_red_line_is_not_a_region():
    picture = as_picture(WHITE)
    picture[50:57] = (138, 20, 20)
    assert measure_picture(picture).blood == 0


def test_black_bars_do_not_count_as_flat_or_shrink_a_region():
    def boxed(picture):
        return measure_picture(np.pad(picture, ((0, 0), (60, 60), (0, 0))))

    assert boxed(with_patch((138, 20, 20))).blood == pytest.approx(0.25, abs=0.02)
    assert boxed(scenery(1)).flat < 0.1
    assert measure_picture(as_picture(BLACK)).lit == 0


def test_faces_are_counted_and_sized(real_data):
    portrait = read_picture((real_data / "stills/face/000.jpg").read_bytes())
    one, two = measure_picture(portrait), measure_picture(np.hstack([portrait, portrait]))
    assert (one.faces, two.faces) == (1, 2)
    assert one.face > 0.2
    assert two.face == pytest.approx(one.face / 2, rel=0.3)


@given(st.sampled_from([1, 2, 21, 3000]), st.sampled_from([1, 3, 40]), st.booleans())
def test_any_shape_of_picture_gives_shares(long, short, upright):
    shape = (long, short, 3) if upright else (short, long, 3)
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert all(0 <= share <= 1 for share in astuple(measure_picture(picture))[:-1])
