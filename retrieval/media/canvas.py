"""Source frames redrawn at one size, for an encoder."""

import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from catalog.arrays import Picture
from indexer.media.colour import BT470, BT601, BT709, UNSTATED
from indexer.media.pictures import Frame

PIXEL_FORMAT = "yuv420p"
_SAME_SHAPE = 0.02  # a smaller change of aspect is absorbed by scaling


class Canvas:
    """Upright 8-bit frames with square pixels. Only pixels are copied, never side data."""

    def __init__(self, first: Frame, long_side: int | None) -> None:
        # Chroma is shared by pairs of rows and of columns.
        self.width, self.height = (
            max(2, side - side % 2) for side in first.display.size(long_side)
        )
        # Players guess the matrix of a small picture that states none;
        # leaving it unstated keeps their guess as it was.
        stated = first.decoded.colorspace
        self._colorspace = stated if stated in (UNSTATED, BT470, BT601) else BT709
        self._reformatter = VideoReformatter()

    def describe_to(self, encoder: VideoCodecContext) -> None:
        encoder.width, encoder.height, encoder.pix_fmt = self.width, self.height, PIXEL_FORMAT
        encoder.colorspace, encoder.color_range = self._colorspace, ColorRange.MPEG
        if self._colorspace == BT709:
            encoder.color_primaries = encoder.color_trc = BT709

    def draw(self, frame: Frame | None) -> VideoFrame:
        """The frame, between black bars if its shape differs from the first; black for None."""
        if frame is not None and frame.is_plain and self._fit(frame) == (self.width, self.height):
            original = frame.decoded
        else:
            original = VideoFrame.from_ndarray(self._boxed(frame), format="rgb24")
        # FFmpeg reads an unstated matrix as BT.601, so asking for that leaves the values alone.
        to_bt709 = self._colorspace == BT709
        converted = self._reformatter.reformat(
            original,
            self.width,
            self.height,
            PIXEL_FORMAT,
            dst_colorspace=Colorspace.ITU709 if to_bt709 else Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        # Captions and encoders' notes ride on a frame, and would be written out again.
        return VideoFrame.from_ndarray(converted.to_ndarray(), format=PIXEL_FORMAT)

    def _fit(self, frame: Frame) -> tuple[int, int]:
        width, height = frame.display.size()
        widening = width * self.height / (height * self.width)
        if abs(widening - 1) < _SAME_SHAPE:
            return self.width, self.height
        if widening > 1:
            return self.width, max(1, round(self.height / widening))
        return max(1, round(self.width * widening)), self.height

    def _boxed(self, frame: Frame | None) -> Picture:
        box = np.zeros((self.height, self.width, 3), np.uint8)
        if frame is not None:
            width, height = self._fit(frame)
            top, left = (self.height - height) // 2, (self.width - width) // 2
            box[top : top + height, left : left + width] = frame.picture_of_size(width, height)
        return box
