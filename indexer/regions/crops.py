"""Embedding what a region holds, once for each picture."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Ints, Picture
from indexer.media.pictures import Frame
from indexer.regions.edges import FRAME, Glance
from indexer.regions.entrances import inside

_REMEMBERED = 64  # crops
_SIDE = 224  # pixels; the model sees no more
_SAME_PLACE = 2  # pixels
_USUAL_NOISE, _MOST_NOISE = 2.0, 24  # levels, in the mean and in any one pixel


class Crop(NamedTuple):
    """A picture that was embedded. `row` is that of its embedding."""

    box: Ints
    pixels: Bytes
    row: int

    def is_in(self, glance: Glance) -> bool:
        """Whether a frame holds this very picture, but for the noise of compression."""
        change = cv2.absdiff(self.pixels, glance.within(self.box))
        return bool(change.max() <= _MOST_NOISE and change.mean(axis=(1, 2)).max() <= _USUAL_NOISE)


class Cropper:
    """`embed` takes the picture in a region, and returns a row number."""

    def __init__(self, embed: Callable[[Picture], int]) -> None:
        self._embed = embed
        self._crops: deque[Crop] = deque(maxlen=_REMEMBERED)

    def crop(self, frame: Frame, glance: Glance, box: Ints) -> Crop:
        for known in self._crops:
            if np.abs(known.box - box).max() <= _SAME_PLACE and known.is_in(glance):
                return known
        side = round(_SIDE / ((box[2:] - box[:2]) / FRAME[2:]).min())
        row = self._embed(np.ascontiguousarray(inside(frame.picture(side), box)))
        self._crops.append(Crop(box, glance.within(box), row))
        return self._crops[-1]
