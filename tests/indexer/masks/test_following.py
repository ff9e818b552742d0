import cv2
import numpy as np
import pytest

from catalog.masks import NO_BOXES, MaskKind, boxes_at, enclosed
from indexer.masks.following import HeadFollower
from indexer.masks.looks import Look
from indexer.masks.mining import TUNINGS
from indexer.masks.tracking import tracks_of

TUNING, RATE, SIZE = TUNINGS[MaskKind.FACES], 8, (320, 180)
ROOM = cv2.resize(np.random.default_rng(0).integers(140, 220, (18, 32), np.uint8), SIZE)


def head_at(left):
    return np.array([[left, 60, left + 30, 100]]) / (SIZE * 2)


def sketch(left, paleness):
    """A head is dark from behind."""
    picture = cv2.ellipse(ROOM.copy(), (left + 15, 80), (17, 22), 0, 0, 360, 40, -1)
    return cv2.ellipse(picture, (left + 15, 84), (10, 14), 0, 0, 360, 40 + 90 * paleness, -1)


def tracked(seconds, left_at, is_seen=lambda time: time < 1, cuts=(), score=0.9):
    """The face turns away during the second after its last sighting."""
    follower, looks = HeadFollower(TUNING, cuts), []
    for number, time in enumerate(np.arange(0, seconds, 1 / RATE).tolist()):
        left = round(left_at(time))
        look = Look(time, np.c_[head_at(left), score][: is_seen(time)]) if number % 2 == 0 else None
        follower.see(time, sketch(left, np.clip(2 - time, is_seen(time), 1)), look)
        looks += filter(None, [look])
    return tracks_of(looks, TUNING, 16 / 9, seconds, follower.finish())


def is_covered(tracks, left, time):
    return enclosed(head_at(left), boxes_at(np.concatenate([NO_BOXES, *tracks]), time)).all()


def walking(time):
    return 20 + 20 * time


def test_a_head_that_turns_away_and_walks_on_is_covered_and_its_last_place_is_not():
    tracks = tracked(12, walking)

    assert all(is_covered(tracks, walking(time), time) for time in np.arange(0, 12, 1 / RATE))
    assert not is_covered(tracks, walking(1), 8)


def test_a_head_is_covered_where_it_moves_too_far_for_its_two_sightings_to_be_joined():
    def running(time):
        return 20 + 80 * time

    tracks = tracked(3, running, lambda time: not 0.5 < time < 2.5)

    assert all(is_covered(tracks, running(time), time) for time in np.arange(0, 3, 1 / RATE))


@pytest.mark.parametrize(
    ("left_at", "cuts", "seconds", "ends_by"),
    [
        (walking, [0, 5], 8, (5, 5.5)),
        (lambda time: 200 + 30 * time, [], 8, (3.5, 6)),
        (lambda _: 100, [], 36, (31, 33)),
    ],
    ids=["its take ends", "it leaves the picture", "it never stirs"],
)
def test_a_head_is_let_go(left_at, cuts, seconds, ends_by):
    end = max(boxes[-1, 1] for boxes in tracked(seconds, left_at, cuts=cuts))

    assert ends_by[0] <= end <= ends_by[1]


def test_a_doubtful_face_or_one_that_soon_shows_again_has_no_second_track():
    assert len(tracked(5, lambda _: 100, score=0.8)) == 1
    assert len(tracked(5, lambda _: 100, lambda time: not 1 < time < 2.5)) == 1
