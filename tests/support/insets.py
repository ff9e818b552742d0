"""Generated pictures with another picture in a part of them."""

import cv2
import numpy as np

from tests.support.videos import scenery

SIZE = (320, 180)


def photograph(seed, size):
    """Warm, and full of soft detail."""
    noise = np.random.default_rng(seed).integers((120, 0, 0), (256, 110, 90), (7, 11, 3), np.uint8)
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)


def backdrop(seed):
    return cv2.GaussianBlur(scenery(seed, SIZE), (0, 0), 3) // np.uint8([3, 1, 1])


def with_inset(picture, box, seed=7, strength=1.0):
    left, top, right, bottom = box
    result, inset = picture.copy(), photograph(seed, (right - left, bottom - top))
    under = result[top:bottom, left:right]
    under[:] = cv2.addWeighted(under, 1 - strength, inset, strength, 0)
    return result
