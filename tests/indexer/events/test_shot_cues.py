"""Real pictures and real clips, through the model."""

import numpy as np
import pytest

from benchmarks.events.picture_cues import SKIN_TONES, recoloured
from catalog.vocabulary import Event
from indexer.events.cues import HOLDS
from indexer.events.keyframe_cues import keyframe_cues, prompt_scores
from indexer.events.pictures import measure_picture
from indexer.events.rules import judge_scene
from indexer.media.stills import read_picture
from indexer.mining import mine_video
from tests.support.videos import BLACK, as_picture, scenery, write_shots


@pytest.fixture
def still(real_data):
    return lambda name: read_picture((real_data / "stills" / name).read_bytes())


def cues_of(picture, encoder):
    looks = prompt_scores(np.array([encoder.embed_picture(picture)]), encoder)
    scores = keyframe_cues([measure_picture(picture)], looks)
    return {cue for cue, [score] in scores.items() if score >= HOLDS}


@pytest.mark.parametrize(
    ("name", "cues"),
    [
        ("slide/006.jpg", {"slide"}),
        ("clipart/000.jpg", {"clip_art"}),
        ("sketch/000.png", {"sketch"}),
        ("face/000.jpg", {"face", "face_close_up", "skin"}),
        ("skin/000.jpg", {"skin", "skin_close_up", "procedure"}),
        ("surgery/v68_40.jpg", {"blood", "skin", "procedure"}),
    ],
)
def test_still_has_its_cues_and_no_others(name, cues, still, encoder):
    assert cues_of(still(name), encoder) == cues


def test_a_red_car_has_the_colour_of_blood_but_no_cue(still, encoder):
    car = still("photo/054.jpg")
    assert measure_picture(car).blood > 0.05
    assert cues_of(car, encoder) == set()


@pytest.mark.parametrize("tone", [2, 8])
def test_skin_close_up_is_seen_in_light_and_dark_tones(tone, still, real_data, encoder):
    paths = sorted(real_data.glob("stills/skin/*"))[:5]
    pictures = [recoloured(still(path), SKIN_TONES[tone]) for path in paths]
    assert sum("skin_close_up" in cues_of(picture, encoder) for picture in pictures) >= 4


def test_black_frame_is_black_and_nothing_else(encoder):
    assert cues_of(as_picture(BLACK), encoder) == {"black"}


def test_a_view_that_returns_keeps_its_number(encoder, tmp_path):
    path = write_shots(tmp_path / "a.mp4", [scenery(1), (250, 250, 250), scenery(1)], seconds=2)
    cues = mine_video(path, encoder).shots.cues
    assert [(shot.view, shot.seconds) for shot in cues] == [(0, 2), (1, 2), (0, 2)]


@pytest.mark.parametrize(
    ("name", "event", "voices"),
    [
        ("lecture/xquery2.mp4", Event.PRESENTATION, "one speaker"),
        ("dialog/interview.mp4", Event.DIALOG, "speaker"),
        ("clinical/ultrasound_eye.mp4", Event.CLINICAL_OPERATION, "no sound"),
        ("general/food05.mp4", Event.OTHER, "no picture cues"),
    ],
)
def test_real_clip_gets_its_event(name, event, voices, real_data, encoder):
    verdict = judge_scene(mine_video(real_data / name, encoder).shots.cues)
    assert verdict.event is event
    assert voices in verdict.evidence
