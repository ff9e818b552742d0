"""Covering boxes with flat grey. Unlike a blur or a mosaic, it keeps nothing to work back from."""

from dataclasses import replace

import numpy as np
from av.video.frame import VideoFrame

from catalog.arrays import Bytes, Floats
from indexer.media.pictures import Display, Frame

GREY = 128  # in every plane, so the same in YUV and in RGB
_BLEED = 2  # pixels over which shared chroma and deinterlacing carry a colour


def filled(frame: Frame, boxes: Floats) -> Frame:
    """A copy with the boxes (n, 4) covered. It is done at full size, before any scaling."""
    if not len(boxes):
        return frame
    source = frame.decoded
    size = width, height = source.width, source.height
    if frame.is_plain and source.format.name == "yuv420p" and not (width % 2 or height % 2):
        samples = np.array(source.to_ndarray(), np.uint8)  # the decoder still refers to its own
        luma, chroma = np.split(samples.reshape(-1), [width * height])
        _fill(luma.reshape(height, width), _in_pixels(boxes, size))
        for plane in chroma.reshape(2, height // 2, width // 2):
            _fill(plane, _in_pixels(boxes, size) // 2)
        covered = VideoFrame.from_numpy_buffer(samples, format="yuv420p")
        covered.colorspace, covered.color_range = source.colorspace, source.color_range
        return replace(frame, decoded=covered)
    picture = np.array(frame.picture())
    _fill(picture, _in_pixels(boxes, frame.display.size()))
    covered = VideoFrame.from_ndarray(picture, format="rgb24")
    return replace(frame, decoded=covered, display=Display(covered, 1.0))


def _in_pixels(boxes: Floats, size: tuple[int, int]) -> Floats:
    """Rounded outwards to even numbers."""
    outwards = np.array([-1, -1, 1, 1])
    edges: Floats = 2 * outwards * np.ceil((boxes * (size * 2) * outwards + _BLEED) / 2)
    return edges.clip(0)


def _fill(pixels: Bytes, edges: Floats) -> None:
    for left, top, right, bottom in edges.astype(int).tolist():
        pixels[top:bottom, left:right] = GREY
