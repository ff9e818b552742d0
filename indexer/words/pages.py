"""A take of slides as pages: stretches in which ink is added, and none is taken away."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Mask
from indexer.media.pictures import Frame

STEP = 0.5  # seconds between the frames that are looked at

_SIDE = 480  # pixels
_CHANGED = 24  # levels
_INK = 40  # levels of contrast within three pixels
_HELD = 1.5  # seconds; a screen recorder may store a whole slide as one frame
_STEADY = 0.7  # of the picture; a presenter may move in the rest
_ERASED = 0.1  # of the ink
_LEAST_INK = 60  # pixels
_MEMORY = 0.8  # of a pixel's movement, from one look to the next
_RESTLESS = 1.5  # remembered movement; one change adds 1, so new ink is still at rest
_LONGEST_UNSETTLED = 10.0  # seconds; a page that scrolls or shakes is read this often


@dataclass(slots=True)
class Page:
    start: float
    end: float
    frame: Frame  # the last steady one, or else the last
    grey: Bytes  # that frame, small
    since: Floats  # when each pixel last changed, as of that frame
    ink: Mask | None = None  # its ink that stood still, if it was steady

    @property
    def has_ink(self) -> bool:
        return bool(_ink(self.grey).sum() >= _LEAST_INK)

    def shown_since(self, corners: Floats) -> float:
        """When the ink in a box appeared. `corners` is (4, 2), as fractions of width and height."""
        size = self.grey.shape[::-1]
        (left, top), (right, bottom) = (np.ceil(f(corners, 0) * size) for f in (np.min, np.max))
        box = np.s_[int(top) : int(bottom), int(left) : int(right)]
        times = self.since[box][_ink(self.grey)[box]]
        return max(self.start, float(np.median(times))) if len(times) else self.start


def pages_of(frames: Iterable[Frame]) -> Iterator[Page]:
    """The frames are `STEP` apart or more, and from one take."""
    page: Page | None = None
    before: Bytes = np.empty(0, np.uint8)
    since: Floats = np.empty(0)
    unrest: Floats = np.empty(0)
    for frame in frames:
        grey = np.asarray(cv2.cvtColor(frame.picture(_SIDE), cv2.COLOR_RGB2GRAY), np.uint8)
        if grey.shape != before.shape:
            before, since, unrest = grey, np.full(grey.shape, frame.time), np.zeros(grey.shape)
        moved = cv2.absdiff(grey, before) > _CHANGED
        since = np.where(moved, frame.time, since)
        if page and _is_over(page, grey, frame.time):
            yield page
            page = None
        near_movement = cv2.dilate(moved.astype(np.uint8), np.ones((9, 9))) > 0
        unrest = _MEMORY * unrest + near_movement
        is_held = frame.end - frame.time >= _HELD
        is_steady = is_held or (page is not None and near_movement.mean() <= 1 - _STEADY)
        start = page.start if page else frame.time
        if is_steady:
            at_rest = (unrest < _RESTLESS) | is_held
            page = Page(start, frame.end, frame, grey, since, _ink(grey) & at_rest)
        elif page is None or page.ink is None:
            page = Page(start, frame.end, frame, grey, since)
        page.end, before = frame.end, grey
    if page:
        yield page


def _is_over(page: Page, grey: Bytes, time: float) -> bool:
    if grey.shape != page.grey.shape:
        return True
    if page.ink is None or (inked := page.ink.sum()) < _LEAST_INK:
        return time - page.start >= _LONGEST_UNSETTLED
    erased = page.ink & (cv2.absdiff(grey, page.grey) > _CHANGED)
    return bool(erased.sum() >= max(_LEAST_INK, _ERASED * inked))


def _ink(grey: Bytes) -> Mask:
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > _INK)
