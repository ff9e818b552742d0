"""High dynamic range (ITU-R BT.2100) brought down to an ordinary picture."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from catalog.arrays import Floats, Picture

_WHITE = 203.0  # cd/m2: the brightness of paper in HDR (BT.2408)
_KNEE = 0.5  # light below this share of white is kept; the rest is compressed
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def tone_map(signal: NDArray[np.uint16], *, perceptual: bool) -> Picture:
    """(height, width, 3) of 16-bit RGB, on the PQ curve if `perceptual` and otherwise on HLG."""
    light = np.maximum(_light_of_signal(perceptual)[signal] @ _BT2020_TO_BT709.T, 0)
    # One gain for all three channels keeps the hue.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
    gain = (1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)) / peak
    picture: Picture = (255 * (light * gain[..., None]) ** (1 / 2.4) + 0.5).astype(np.uint8)
    return picture


@cache
def _light_of_signal(perceptual: bool) -> Floats:
    """Light, as a multiple of white, for each of the 65,536 signal values."""
    signal = np.linspace(0, 1, 1 << 16)
    if perceptual:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return (light / _WHITE).astype(np.float32)
