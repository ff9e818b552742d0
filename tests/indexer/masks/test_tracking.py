from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import pytest

from catalog.errors import Unavailable
from catalog.masks import Covers, MaskKind, boxes_at, enclosed
from catalog.settings import Settings
from catalog.videos import VideoFacts
from catalog.vocabulary import Span
from indexer.masks.corrections import BoxTrack, Correction, corrected_boxes
from indexer.masks.finders import FaceFinder
from indexer.masks.looks import Look, is_tissue
from indexer.masks.mining import TUNINGS, mine_tracks
from indexer.masks.tracking import tracks_of
from indexer.media.frames import read_frames
from tests.support.masks import CARPHONE, needs_face_model
from tests.support.videos import write_video
from tests.support.words import slide

FACES, TEXT = MaskKind.FACES, MaskKind.TEXT


def walker(time):
    return np.array([[0.1 + 0.1 * time, 0.4, 0.2 + 0.1 * time, 0.5]])


def tracked(score_at, box_at=walker, is_tissue=False):
    looks = [
        Look(
            time, np.array([[*box_at(time)[0], score_at(time)]])[: bool(score_at(time))], is_tissue
        )
        for time in np.arange(0, 8, 0.25)
    ]
    return tracks_of(looks, TUNINGS[FACES], 1.0, 8.0)


def test_a_moving_face_is_covered_between_looks_while_unseen_and_beyond_both_ends():
    [boxes] = tracked(lambda time: 0.9 * (2 <= time <= 3 or 4 <= time <= 5))

    for time in np.arange(1.76, 5.25, 0.04):
        assert enclosed(walker(time), boxes_at(boxes, time)).all(), time
    assert not len(boxes_at(boxes, 1.4)) + len(boxes_at(boxes, 5.6))


def test_a_large_box_needs_more_evidence_and_a_still_one_takes_one_row():
    def box_of(side):
        return lambda _: np.array([[0.3, 0.3, 0.3 + side, 0.3 + side]])

    assert not tracked(lambda _: 0.4, box_of(0.5))
    assert [len(boxes) for boxes in tracked(lambda _: 0.4, box_of(0.05))] == [1]
    [boxes] = tracked(lambda time: 0.9 if time == 4 else 0.7, box_of(0.5))
    assert boxes[:, :2].tolist() == [[0, 8]]


@pytest.mark.parametrize(("side", "score"), [(0.05, 0.5), (0.15, 0.65), (0.5, 0.8)])
def test_tissue_needs_a_clearer_face_than_a_room_does(side, score):
    def box(_):
        return np.array([[0.3, 0.3, 0.3 + side, 0.3 + side]])

    assert tracked(lambda _: score, box)
    assert not tracked(lambda _: score, box, is_tissue=True)
    assert tracked(lambda _: 0.9, box, is_tissue=True)


def test_tissue_is_known_by_what_is_lit():
    scope = np.zeros((90, 160, 3), np.uint8)
    assert not is_tissue(scope)
    scope[20:70, 50:110] = (150, 50, 45)
    assert is_tissue(scope)
    assert not is_tissue(np.where(scope, scope, np.uint8(200)))
    assert not is_tissue(scope[..., ::-1].copy())


def test_a_faint_face_is_covered_only_near_in_time_to_an_evident_one():
    faint, evident = [0.1, 0.1, 0.15, 0.15, 0.2], [0.6, 0.6, 0.7, 0.7, 0.9]
    looks = [Look(0, np.array([faint])), Look(5, np.array([faint])), Look(6, np.array([evident]))]

    tracks = tracks_of(looks, TUNINGS[FACES], 1.0, 7.0)

    assert [(boxes[-1, 1], boxes[0, 2] < 0.5) for boxes in tracks] == [(6, True), (7, False)]


def test_text_that_shows_for_one_frame_between_looks_is_covered(tmp_path):
    frames = [slide("Vera Okafor 1961") if number == 17 else slide() for number in range(50)]
    path = write_video(tmp_path / "flash.mp4", frames, rate=25)
    rows, columns = np.nonzero(frames[17][..., 0] < 255)
    ink = np.array([[columns.min(), rows.min(), columns.max(), rows.max()]]) / ((480, 270) * 2)

    boxes = np.concatenate(mine_tracks(path, [TEXT], Settings.from_environment())[TEXT])

    assert enclosed(ink, boxes_at(boxes, 17 / 25)).all()
    assert boxes_at(boxes, 17 / 25)[:, 3].max() < 0.35
    assert not len(boxes_at(boxes, 1.9))


@needs_face_model
def test_faces_are_those_that_opencv_finds_with_the_same_model():
    model = Settings.from_environment().face_model
    picture = next(read_frames(CARPHONE)).picture_of_size(650, 500)
    peer = cv2.FaceDetectorYN.create(str(model), "", (650, 500), 0.1)
    expected = peer.detect(picture[..., ::-1].copy())[1][:, [0, 1, 2, 3, -1]]
    expected[:, 2:4] += expected[:, :2]

    found = FaceFinder(model, 1)(picture)[: len(expected)]  # the rest are of a second scale

    assert found == pytest.approx(expected / (650, 500, 650, 500, 1), abs=1e-3)


@needs_face_model
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_lying_face_is_found_where_it_lies(turns):
    find = FaceFinder(Settings.from_environment().face_model, 1)
    picture, nose = np.full((288, 480, 3), 128, np.uint8), np.zeros((288, 480))
    picture[:144, :176], nose[65, 83] = next(read_frames(CARPHONE)).picture_of_size(176, 144), 1
    picture, nose = (np.ascontiguousarray(np.rot90(one, turns)) for one in (picture, nose))

    found = find(picture)

    place = np.tile(np.argwhere(nose)[:, ::-1] / nose.shape[::-1], 2)
    assert enclosed(place, found[found[:, 4] > 0.85, :4]).all()


def test_another_model_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "notes.onnx").write_text("no model")
    other = Path(str(files("rapidocr") / "models" / "ch_ppocr_mobile_v2.0_cls_mobile.onnx"))

    for path in (tmp_path / "notes.onnx", other):
        with pytest.raises(Unavailable, match=r"not a YuNet model\. Set SHOTBASE_FACE_MODEL"):
            FaceFinder(path, 1)


@needs_face_model
def test_a_real_face_is_covered_in_every_frame():
    boxes = np.concatenate(mine_tracks(CARPHONE, [FACES], Settings.from_environment())[FACES])

    eyes_and_mouth = np.array([[0.42, 0.33, 0.52, 0.55]])
    for frame in read_frames(CARPHONE):
        assert enclosed(eyes_and_mouth, boxes_at(boxes, frame.time)).all()
        assert not enclosed(np.array([[0.02, 0.95, 0.03, 0.96]]), boxes_at(boxes, frame.time)).any()


@pytest.mark.parametrize(
    ("mask_by_manager", "clearing_by_manager", "is_cleared"),
    [(False, False, True), (True, False, True), (True, True, True), (False, True, False)],
)
def test_clearing_takes_the_same_track_mined_again_and_no_other(
    mask_by_manager, clearing_by_manager, is_cleared
):
    false = BoxTrack(1, FACES, np.array([[1, 5, 0.2, 0.2, 0.8, 0.8]]))
    again = false._replace(boxes=false.boxes + 0.01)
    inside = BoxTrack(2, FACES, np.array([[1, 5, 0.4, 0.4, 0.6, 0.6]]))
    clearing = Correction(FACES, Span(1, 5), false.extent, True, clearing_by_manager)

    left = corrected_boxes(FACES, [again, inside], [clearing], by_manager=mask_by_manager)

    assert left.tolist() == [*again.boxes.tolist()[is_cleared:], *inside.boxes.tolist()]


def test_a_read_that_stops_early_gives_no_tracks(tmp_path):
    path = write_video(tmp_path / "a.mp4", [slide("Okafor")] * 10, rate=10)
    whole = VideoFacts(1.0, 640, 360, has_sound=False, damage=None)
    settings = Settings.from_environment()

    assert mine_tracks(path, [TEXT], settings, whole)[TEXT]
    with pytest.raises(Unavailable, match="could not be read through: it ends at 1 of 9 s"):
        mine_tracks(path, [TEXT], settings, replace(whole, duration=9.0))


def test_covers_give_each_frame_its_boxes_in_whatever_order_they_are_asked():
    random = np.random.default_rng(0)
    starts = random.integers(0, 300, 200)
    boxes = np.c_[starts, starts + random.choice([1, 5, 200], 200), random.random((200, 4))]
    covers = Covers(boxes)

    for time in [*np.arange(0, 400, 2.5), *random.uniform(0, 400, 100)]:
        assert np.array_equal(covers.at(time), boxes_at(covers.boxes, time))
