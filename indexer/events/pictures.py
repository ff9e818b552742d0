"""The pixel measures of one keyframe: flatness, faces, skin and blood (ClassMiner 4.1)."""

import threading
from dataclasses import dataclass
from importlib.resources import files

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Mask, Picture

_DARKEST = 24  # below this red value, a pixel's colour is noise
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 4)
_SPECK = np.ones((3, 3), np.uint8)
_NARROWEST = 0.08  # of the picture's width and height

_COLOUR_PIXELS = 128 * 72
_FACE_PIXELS = 288 * 162  # the cascade's 20-pixel window is then an eighth of the height
_BLACK = 24
_COLOURFUL = 24  # the gap between a pixel's highest and lowest channel
_LOCAL = threading.local()  # a cascade cannot serve two threads at once


@dataclass(frozen=True, slots=True)
class ColourModel:
    """A Gaussian with independent axes. A colour within two deviations belongs to it.

    A colour is the pair (log R/G, log G/B). Brightness cancels out of both, and darker skin differs
    from lighter mostly in brightness, so one Gaussian holds every tone.
    """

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


@dataclass(frozen=True, slots=True)
class PictureMeasures:
    """All but `faces` are shares of the picture's area, inside any black bars."""

    lit: float  # not black; of the whole frame
    flat: float  # as its neighbours, which man-made pictures mostly are
    colourful: float
    skin: float  # the largest region
    blood: float  # the largest region
    face: float  # the largest
    faces: int


def measure_picture(picture: Picture) -> PictureMeasures:
    medium = _shrunk(picture, _FACE_PIXELS)
    is_lit = _brightest(medium) > _BLACK
    if not is_lit.any():
        return PictureMeasures(lit=0, flat=1, colourful=0, skin=0, blood=0, face=0, faces=0)
    left, top, width, height = cv2.boundingRect(is_lit.astype(np.uint8))
    if 4 * width * height >= is_lit.size:  # anything smaller is a light in the dark
        medium = medium[top : top + height, left : left + width]
    small = _shrunk(medium, _COLOUR_PIXELS)
    grey = np.asarray(cv2.cvtColor(medium, cv2.COLOR_RGB2GRAY), np.uint8)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    faces = _face_areas(grey)
    return PictureMeasures(
        lit=float(is_lit.mean()),
        flat=float((steps <= 3).mean()),
        colourful=float((_brightest(small) - ~_brightest(~small) > _COLOURFUL).mean()),
        skin=largest_region(SKIN.matches(small)),
        blood=largest_region(BLOOD.matches(small)),
        face=max(faces, default=0.0),
        faces=len(faces),
    )


def _face_areas(grey: Bytes) -> list[float]:
    if not hasattr(_LOCAL, "cascade"):
        definition = files("cv2.data") / "haarcascade_frontalface_alt2.xml"
        _LOCAL.cascade = cv2.CascadeClassifier(str(definition))
    boxes = _LOCAL.cascade.detectMultiScale(grey, scaleFactor=1.2, minNeighbors=2)
    return [float(width * height / grey.size) for _, _, width, height in boxes]


def _brightest(picture: Picture) -> Bytes:
    """The highest channel of each pixel; many times faster than `max` along a short axis."""
    return np.asarray(np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2]))


def _shrunk(picture: Picture, pixels: int) -> Picture:
    height, width = picture.shape[:2]
    scale = min((pixels / (height * width)) ** 0.5, 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
