"""Source frames redrawn at one size, for an encoder."""

from typing import NamedTuple

import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from catalog.arrays import Picture
from indexer.media.colour import BT470, BT601, BT709, UNSTATED, is_hd
from indexer.media.pictures import Frame

_PIXEL_FORMAT = "yuv420p"
_SAME_SHAPE = 0.02  # a smaller change of aspect is absorbed by scaling


class Canvas(NamedTuple):
    """Upright 8-bit frames with square pixels. Colours are tagged as in ITU-T H.273."""

    width: int
    height: int
    matrix: int
    primaries: int
    transfer: int
    colour_range: int = ColorRange.MPEG

    @classmethod
    def around(cls, first: Frame) -> "Canvas":
        width, height = map(_even, first.display.size())
        # Players guess the matrix of a small picture that states none;
        # leaving it unstated keeps their guess as it was.
        if first.decoded.colorspace in (UNSTATED, BT470, BT601):
            return cls(width, height, first.decoded.colorspace, UNSTATED, UNSTATED)
        return cls(width, height, BT709, BT709, BT709)

    @classmethod
    def matching(cls, first: Frame, codec: VideoCodecContext) -> "Canvas | None":
        """One whose frames can stand between the stream's own, if those need no redrawing."""
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
        canvas = cls(codec.width, codec.height, *tags)
        is_usual = canvas.matrix in (UNSTATED, BT470, BT601, BT709)
        return canvas if is_usual and canvas._holds(first) else None

    @property
    def lines(self) -> int:
        """The 720 of 720p."""
        return min(self.width, self.height)

    def reduced(self, lines: int) -> "Canvas":
        width, height = (_even(round(side * lines / self.lines)) for side in self[:2])
        return self._replace(width=width, height=height, matrix=self._known_matrix)

    def describe_to(self, encoder: VideoCodecContext) -> None:
        encoder.width, encoder.height, encoder.pix_fmt = self.width, self.height, _PIXEL_FORMAT
        encoder.colorspace, encoder.color_range = self.matrix, self.colour_range
        encoder.color_primaries, encoder.color_trc = self.primaries, self.transfer

    def draw(self, frame: Frame | None, reformatter: VideoReformatter) -> VideoFrame:
        """The frame, between black bars if its shape differs from the first; black for None."""
        if frame is not None and self._holds(frame) and frame.decoded.format.name == _PIXEL_FORMAT:
            return frame.decoded
        if frame is not None and frame.is_plain and self._fit(frame) == (self.width, self.height):
            original = frame.decoded
        else:
            original = VideoFrame.from_ndarray(self._boxed(frame), format="rgb24")
        # FFmpeg reads an unstated matrix as BT.601, so asking for that leaves the values alone.
        to_bt709, is_full = self._known_matrix == BT709, self.colour_range == ColorRange.JPEG
        return reformatter.reformat(
            original,
            self.width,
            self.height,
            _PIXEL_FORMAT,
            dst_colorspace=Colorspace.ITU709 if to_bt709 else Colorspace.ITU601,
            dst_color_range=ColorRange.JPEG if is_full else ColorRange.MPEG,
            threads=1,
        )

    @property
    def _known_matrix(self) -> int:
        return BT709 if self.matrix == UNSTATED and is_hd(self.width, self.height) else self.matrix

    def _holds(self, frame: Frame) -> bool:
        """Whether the frame's samples mean here what they mean in their stream."""
        decoded = frame.decoded
        return (
            frame.is_plain
            and frame.display.size() == frame.display.coded_size == (self.width, self.height)
            and decoded.colorspace == self._known_matrix
            and (decoded.color_range == ColorRange.JPEG) == (self.colour_range == ColorRange.JPEG)
        )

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


def _even(side: int) -> int:
    """Chroma is shared by pairs of rows and of columns."""
    return max(2, side - side % 2)
