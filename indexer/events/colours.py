"""Regions of skin and of blood red: Gaussian colour models and shape analysis (section 4.1).

A colour is the pair (log R/G, log G/B). Brightness cancels out of both, and darker skin differs
from lighter mostly in brightness, so one Gaussian holds every tone.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from catalog.arrays import Floats, Mask, Picture

_DARKEST = 24  # below this red value, a pixel's colour is noise
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 4)
_SPECK = np.ones((3, 3), np.uint8)
_NARROWEST = 0.08  # of the picture's width and height


@dataclass(frozen=True, slots=True)
class ColourModel:
    """A Gaussian with independent axes. A colour within two deviations belongs to it."""

    mean: tuple[float, float]
    deviation: tuple[float, float]

    def matches(self, picture: Picture) -> Mask:
        red, green, blue = cv2.split(cv2.LUT(picture, _LOGARITHM))
        redness: Floats = (red - green - self.mean[0]) / self.deviation[0]
        warmth: Floats = (green - blue - self.mean[1]) / self.deviation[1]
        return (redness**2 + warmth**2 <= 2**2) & (picture[..., 0] >= _DARKEST)


SKIN = ColourModel(mean=(0.38, 0.14), deviation=(0.19, 0.22))
BLOOD = ColourModel(mean=(1.35, 0.1), deviation=(0.45, 0.36))


def largest_region(mask: Mask) -> float:
    """The share of the picture in the largest region of some width and height, without specks."""
    opened = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _SPECK)
    _, _, statistics, _ = cv2.connectedComponentsWithStats(opened)
    widths, heights, areas = statistics[1:, cv2.CC_STAT_WIDTH :].T
    is_solid = (widths >= _NARROWEST * mask.shape[1]) & (heights >= _NARROWEST * mask.shape[0])
    return float(areas[is_solid].max(initial=0) / mask.size)
