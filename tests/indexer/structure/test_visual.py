import cv2
import numpy as np
import pytest

from indexer.structure.visual import COLOUR_BINS, VISUAL_SIZE, st_sim, visual_features
from tests.support.videos import RED, as_picture, scenery


def test_equation_one_on_a_worked_example():
    first, second = np.zeros((2, VISUAL_SIZE))
    first[[0, 1, 256]] = 0.5, 0.5, 1
    second[[1, 2, 256, 257]] = 0.25, 0.75, 0.7, 0.4
    expected = [[1, 0.7 * 0.25 + 0.3 * (1 - 0.5)]]
    assert st_sim(first[None], np.stack([first, second])) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("picture", [scenery(1), as_picture(RED, (1, 1)), scenery(2, (900, 2))])
def test_each_part_sums_to_one(picture):
    colour, texture = np.split(visual_features(picture), [COLOUR_BINS])
    assert (len(texture), colour.sum(), texture.sum()) == pytest.approx((10, 1, 1))


def test_resolution_matters_far_less_than_content():
    large = scenery(1, (960, 540))
    pictures = large, cv2.resize(large, (320, 180), interpolation=cv2.INTER_AREA), scenery(2)
    features = np.stack([visual_features(picture) for picture in pictures])
    _, smaller, other = st_sim(features[:1], features)[0]
    assert smaller > 0.98
    assert other < 0.8


def test_larger_grains_are_coarser():
    def coarseness(grains):
        noise = np.random.default_rng(0).integers(0, 256, (grains, grains, 3), np.uint8)
        picture = cv2.resize(noise, (160, 160), interpolation=cv2.INTER_NEAREST)
        return visual_features(picture)[COLOUR_BINS:] @ np.arange(10)

    assert coarseness(160) + 1 < coarseness(32) < coarseness(8) - 1
