import cv2
import numpy as np
import pytest

from indexer.regions.edges import Glance
from indexer.regions.outlines import find_outlines
from tests.support.insets import SIZE, backdrop, photograph, with_inset
from tests.support.signatures import frames_of


def boxes_in(pictures):
    glances = list(map(Glance.of, frames_of(pictures)))
    return [found.box.tolist() for found in find_outlines(glances, 16 / 9) if found.is_sure]


def moving(seed):
    return [np.roll(backdrop(seed), 9 * step, axis=1) for step in range(4)]


@pytest.mark.parametrize(
    "box", [(200, 20, 306, 80), (256, 144, 320, 180), (0, 60, 40, 90), (160, 0, 320, 180)]
)
def test_an_inset_or_half_of_a_split_screen_is_found_to_the_pixel(box):
    found = boxes_in([with_inset(picture, box) for picture in moving(1)])
    assert pytest.approx(box, abs=1) in found


def test_a_monitor_seen_at_an_angle_is_found():
    flat = np.float32([[0, 0], [90, 0], [90, 60], [0, 60]])
    seen = np.float32([[100, 40], [190, 48], [186, 100], [103, 106]])
    room, view = backdrop(2), cv2.getPerspectiveTransform(flat, seen)
    cv2.warpPerspective(
        photograph(3, (90, 60)), view, SIZE, room, borderMode=cv2.BORDER_TRANSPARENT
    )
    assert boxes_in([room] * 4) == [pytest.approx([101, 44, 188, 103], abs=2)]


def test_moving_footage_and_a_box_of_text_are_no_regions():
    slide = np.full((180, 320, 3), 255, np.uint8)
    cv2.rectangle(slide, (60, 40), (200, 120), (20, 40, 160), cv2.FILLED)
    cv2.putText(slide, "Agenda", (70, 85), 0, 0.7, (255, 255, 255), 2)
    assert boxes_in([slide] * 4) == boxes_in(moving(1)) == []
