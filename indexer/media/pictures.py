"""A decoded frame, and the picture that a player would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorTrc, Interpolation, VideoReformatter

from catalog.arrays import Bytes, Picture
from indexer.media.colour import tone_map

_HIGH_DYNAMIC_RANGE = {ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67}
_PLANAR_DEPTHS = {
    f"{family}{sampling}p{suffix}": depth
    for family in ("yuv", "yuvj")
    for sampling in (411, 420, 422, 444)
    for suffix, depth in (("", 8), ("10le", 10), ("12le", 12))
}
_MOST_STRETCH = 8.0  # a pixel shape beyond this is a broken header


class Display:
    """How frames of one size in one stream are shown: stretched, turned and mirrored."""

    def __init__(self, first: VideoFrame, pixel_shape: float) -> None:
        self.coded_size = first.width, first.height
        self._transposed, self._across, self._down = _orientation(first)
        self.is_upright = not self._transposed and self._across == self._down == 1
        self._stretch = pixel_shape if 1 / _MOST_STRETCH <= pixel_shape <= _MOST_STRETCH else 1.0
        self._reformatter = VideoReformatter()
        self._lock = Lock()

    def size(self, long_side: int | None = None) -> tuple[int, int]:
        """Width and height as shown, reduced if need be to fit `long_side`."""
        width, height = self.coded_size[0] * self._stretch, float(self.coded_size[1])
        scale = min(1.0, long_side / max(width, height)) if long_side else 1.0
        size = max(1, round(width * scale)), max(1, round(height * scale))
        return size[::-1] if self._transposed else size

    def picture(self, frame: VideoFrame, size: tuple[int, int]) -> Picture:
        width, height = size[::-1] if self._transposed else size
        with self._lock:
            if frame.interlaced_frame and frame.height > 1:
                field = self._rgb(frame, width, frame.height)[::2]
                frame = VideoFrame.from_ndarray(np.ascontiguousarray(field), format="rgb24")
                rgb = _pixels(frame.reformat(width, height, threads=1))
            else:
                rgb = self._rgb(frame, width, height)
        return self._upright(rgb)

    def planes(self, frame: VideoFrame, sizes: Sequence[tuple[int, int]]) -> list[Bytes]:
        """Y, U and V sampled at these sizes, straight from the decoder's memory where possible."""
        import cv2

        depth = _PLANAR_DEPTHS.get(frame.format.name)
        if depth is None:
            with self._lock:
                frame, depth = self._reformatter.reformat(frame, format="yuv420p", threads=1), 8
        unit = 1 if depth == 8 else 2
        sampled = []
        for plane, size in zip(frame.planes, sizes, strict=True):
            rows = np.frombuffer(plane, f"<u{unit}").reshape(plane.height, -1)  # type: ignore[call-overload]
            width, height = size[::-1] if self._transposed else size
            step = 1 if frame.interlaced_frame else max(1, plane.height // height)
            small = cv2.resize(rows[step // 2 :: step, : plane.width], (width, height))
            if depth > 8:
                small = cv2.convertScaleAbs(small, alpha=2 ** (8 - depth))
            sampled.append(self._upright(small.astype(np.uint8, copy=False)))
        return sampled

    def _upright(self, pixels: Bytes) -> Bytes:
        if self.is_upright:
            return np.ascontiguousarray(pixels)
        turned = pixels.swapaxes(0, 1) if self._transposed else pixels
        return np.ascontiguousarray(turned[:: self._down, :: self._across])

    def _rgb(self, frame: VideoFrame, width: int, height: int) -> Picture:
        hdr = frame.color_trc in _HIGH_DYNAMIC_RANGE
        converted = self._reformatter.reformat(
            frame,
            width,
            height,
            "rgb48le" if hdr else "rgb24",
            interpolation=Interpolation.AREA | Interpolation.FULL_CHR_H_INT,
            threads=1,
        )
        if hdr:
            signal = converted.to_ndarray().astype(np.uint16, copy=False)
            return tone_map(signal, perceptual=frame.color_trc == ColorTrc.SMPTE2084)
        return _pixels(converted)


@dataclass(slots=True)
class Frame:
    """One frame, on show from `time` until `end`, in seconds."""

    time: float
    end: float
    decoded: VideoFrame
    display: Display

    @property
    def is_plain(self) -> bool:
        """Whether scaling `decoded` is all that a player does to it."""
        special = self.decoded.interlaced_frame or self.decoded.color_trc in _HIGH_DYNAMIC_RANGE
        return self.display.is_upright and not special

    def picture(self, long_side: int | None = None) -> Picture:
        """As a player shows it, reduced to fit `long_side` pixels but never enlarged."""
        return self.display.picture(self.decoded, self.display.size(long_side))

    def picture_of_size(self, width: int, height: int) -> Picture:
        """As a player shows it, scaled to exactly this size."""
        return self.display.picture(self.decoded, (width, height))


def _pixels(frame: VideoFrame) -> Picture:
    return frame.to_ndarray().astype(np.uint8, copy=False)


def _orientation(frame: VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, and then the direction (1 or -1) of each: across and down."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, 1, 1
    # The point (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return transposed, -1 if across < 0 else 1, -1 if down < 0 else 1
