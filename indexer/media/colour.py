"""Colour: the matrix that turns a frame into RGB, and tone mapping of HDR (ITU-R BT.2100)."""

from functools import cache

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from catalog.arrays import Floats, Picture

# Matrices, by their code points in ITU-T H.273.
BT709, UNSTATED, BT470, BT601, BT2020 = 1, 2, 5, 6, 9
_FCC, _SMPTE240, _YCGCO, _CONSTANT_LUMINANCE, _ICTCP = 4, 7, 8, 10, 14
_CONVERTIBLE = {BT709, _FCC, BT470, BT601, _SMPTE240, BT2020}  # by FFmpeg's scaler
_FROM_PRIMARIES = {12, 13}  # primaries are numbered like the matrices that go with them
_HD_WIDTH, _SD_HEIGHT = 1280, 576

_WHITE = 203.0  # cd/m2: the brightness of paper in HDR (BT.2408)
_KNEE = 0.5  # light below this share of white is kept; the rest is compressed
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def with_known_matrix(frame: VideoFrame) -> VideoFrame:
    """The frame, tagged with a matrix that FFmpeg's scaler knows: its own, or else the nearest.

    The scaler takes an unstated matrix for BT.601, but players take it for BT.709 in HD.
    """
    stated = frame.colorspace
    if stated in _CONVERTIBLE or frame.format.is_rgb:
        return frame
    if stated in _FROM_PRIMARIES and frame.color_primaries in _CONVERTIBLE:
        frame.colorspace = frame.color_primaries
    elif stated in (_CONSTANT_LUMINANCE, _ICTCP):
        frame.colorspace = BT2020
    else:
        frame.colorspace = BT709 if is_hd(frame.width, frame.height) else UNSTATED
    return _from_ycgco(frame) if stated == _YCGCO else frame


def is_hd(width: int, height: int) -> bool:
    return width >= _HD_WIDTH or height > _SD_HEIGHT


def _from_ycgco(frame: VideoFrame) -> VideoFrame:
    """No other matrix is near it, so the samples are converted. The frame keeps its side data."""
    full = frame.reformat(format="yuv444p", dst_color_range=ColorRange.JPEG, threads=1)
    luma, green, orange = full.to_ndarray().astype(np.int16) - np.array([[[0]], [[128]], [[128]]])
    pixels = np.stack([luma - green + orange, luma + green, luma - green - orange], axis=-1)
    rgb = frame.reformat(format="rgb24", threads=1)
    rows = np.frombuffer(rgb.planes[0], np.uint8).reshape(rgb.height, -1)  # type: ignore[call-overload]
    rows[:, : 3 * rgb.width] = pixels.clip(0, 255).reshape(rgb.height, -1)
    return rgb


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
