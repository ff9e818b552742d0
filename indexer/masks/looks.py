"""Which frames a finder looks at: some at a steady pace, and both sides of any sudden change."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Picture
from indexer.media.pictures import Frame

_LONGEST_SIDE = 1920  # pixels; a larger picture is reduced to this
_SKETCH = (320, 180)
_CHANGED = 16  # levels of brightness
_SUDDEN = 3.0  # times as many changed pixels as from one frame to the next of late
_LEAST_SUDDEN = 40  # pixels of the sketch
_MEMORY = 0.9  # a frame. It goes by the peak, since jerky video repeats some frames
_STILL = 8  # levels; while no pixel of the sketch has moved by more, the last look holds
_REDS = (160, 12)  # OpenCV's hues, which go round at 180: from purple to orange
_COLOURED, _DARK = 60, 40  # saturation and value, of 255
_MOSTLY = 0.5  # of what is lit


class Look(NamedTuple):
    time: float
    found: Floats  # (n, 5): a box and a score
    is_tissue: bool = False  # the picture has the colours of the inside of a body


def is_tissue(picture: Picture) -> bool:
    small = cv2.resize(picture, (96, 96), interpolation=cv2.INTER_NEAREST)
    hue, saturation, value = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2HSV))
    is_red = ((hue <= _REDS[1]) | (hue >= _REDS[0])) & (saturation >= _COLOURED)
    is_lit = value > _DARK  # a scope's picture has a black surround
    return bool(np.count_nonzero(is_red & is_lit) > _MOSTLY * np.count_nonzero(is_lit))


def sketch_of(frame: Frame) -> Bytes:
    width, height = _SKETCH
    luma = frame.display.planes(frame.decoded, [(2 * width, 2 * height), (2, 2), (2, 2)])[0]
    return np.asarray(cv2.resize(luma, _SKETCH, interpolation=cv2.INTER_AREA), np.uint8)


class Looker:
    """Is shown every frame. `step` is the most seconds from one look to the next."""

    def __init__(self, find: Callable[[Picture], Floats], step: float) -> None:
        self._find, self._step = find, step
        self._looks: list[Look] = []
        self._previous: tuple[Frame, Bytes] | None = None
        self._searched: Bytes | None = None  # the sketch of the last frame that was searched
        self._usual = 0.0

    def see(self, frame: Frame, sketch: Bytes) -> Look | None:
        """Returns the look at this frame, if it takes one."""
        is_sudden = False
        if self._previous:
            changed = int(np.count_nonzero(cv2.absdiff(sketch, self._previous[1]) > _CHANGED))
            is_sudden = changed > _SUDDEN * self._usual + _LEAST_SUDDEN
            self._usual = max(changed, _MEMORY * self._usual)
            if is_sudden:
                self._look(*self._previous)
        if is_sudden or not self._looks or frame.end > self._looks[-1].time + self._step + 1e-3:
            self._look(frame, sketch)
        self._previous = frame, sketch
        return self._looks[-1] if self._looks[-1].time == frame.time else None

    def finish(self) -> list[Look]:
        if self._previous:
            self._look(*self._previous)
        return self._looks

    def _look(self, frame: Frame, sketch: Bytes) -> None:
        if self._looks and self._looks[-1].time == frame.time:
            return
        if self._searched is not None and cv2.absdiff(sketch, self._searched).max() <= _STILL:
            self._looks.append(self._looks[-1]._replace(time=frame.time))
        else:
            picture, self._searched = frame.picture(_LONGEST_SIDE), sketch
            self._looks.append(Look(frame.time, self._find(picture), is_tissue(picture)))
