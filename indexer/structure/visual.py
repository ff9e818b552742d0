"""Colour and texture of a picture, and the similarity of two (ClassMiner, Eq. 1)."""

import numpy as np

from catalog.arrays import Floats, Picture

COLOUR_BINS = 256
TEXTURE_BINS = 10
VISUAL_SIZE = COLOUR_BINS + TEXTURE_BINS
COLOUR_WEIGHT = 0.7
TEXTURE_WEIGHT = 0.3

_LONG_SIDE = 160  # every picture is measured at this size, so its resolution does not matter
_HSV_BINS = [16, 4, 4]
_WINDOWS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)  # pixels; Tamura's powers of two, and those between
_NEARLY_BEST = 0.9
_FLAT = 1.0  # grey levels; a smaller contrast is noise


def visual_features(picture: Picture) -> Floats:
    """(266,) float32: a 16x4x4 HSV histogram, then ten coarseness values. Each part sums to one."""
    import cv2

    height, width = picture.shape[:2]
    scale = _LONG_SIDE / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    hsv = cv2.cvtColor(small, cv2.COLOR_RGB2HSV_FULL)
    colour = cv2.calcHist([hsv], [0, 1, 2], None, _HSV_BINS, [0, 256] * 3).ravel()
    texture = _coarseness(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32))
    return np.concatenate([colour / colour.sum(), texture]).astype(np.float32)


def st_sim(first: Floats, second: Floats) -> Floats:
    """(m, n) similarities of (m, 266) and (n, 266) features; 1 for equal ones (Eq. 1)."""
    similarity = np.empty((len(first), len(second)), np.result_type(first, second))
    colours, textures = second[:, :COLOUR_BINS], second[:, COLOUR_BINS:]
    for row, features in zip(similarity, first, strict=True):
        shared = np.minimum(features[:COLOUR_BINS], colours).sum(axis=1)
        apart = np.linalg.norm(features[COLOUR_BINS:] - textures, axis=1)
        row[:] = COLOUR_WEIGHT * shared + TEXTURE_WEIGHT * (1 - apart)
    return similarity


def _coarseness(grey: Floats) -> Floats:
    """The share of pixels at which each window size best tells its two sides apart (Tamura)."""
    import cv2

    height, width = grey.shape
    contrast = np.empty((TEXTURE_BINS, height, width), np.float32)
    for level, window in zip(contrast, _WINDOWS, strict=True):
        padded = np.pad(grey, window, mode="edge")
        means = cv2.blur(padded, (window, window))
        ahead, behind = window + window // 2, window // 2
        rows, columns = slice(window, window + height), slice(window, window + width)
        across = means[rows, ahead : ahead + width] - means[rows, behind : behind + width]
        down = means[ahead : ahead + height, columns] - means[behind : behind + height, columns]
        np.maximum(np.abs(across), np.abs(down), out=level)
    # The largest window that is nearly the best wins, so a plain area is coarse.
    good = contrast >= _NEARLY_BEST * contrast.max(axis=0) - _FLAT
    best = TEXTURE_BINS - 1 - good[::-1].argmax(axis=0)
    shares: Floats = np.bincount(best.ravel(), minlength=TEXTURE_BINS) / best.size
    return shares
