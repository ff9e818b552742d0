"""Heads that no longer show a face, followed by their looks from frame to frame."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats
from catalog.spans import TOLERANCE
from indexer.masks.looks import Look
from indexer.masks.tracking import Tuning, evident

# Chosen on the first half of the tracked head of `python -m benchmarks masks`.
_SIDE = 24  # pixels of a template
_REACH = 12  # of those, by which a head may move from one frame to the next
_CONTEXT = 1.7  # times the face. Its features turn with the head, but the head's outline stays
_SMALLEST = 12  # pixels of the sketch, in a template
_MEMORY = 1.0  # seconds in which a template takes on a new look
_LEAST_MATCH = 0.6  # correlation
_HEAD = 1.4  # times the face; it may also come nearer, and its size is not followed
_STIRRED = 12  # levels, in any pixel of a template
_LONGEST_STILL = 30.0  # seconds. After that it is taken for the wall that a head has left


class _Head:
    """Its place and size are in shares of the picture."""

    def __init__(self, time: float, face: Floats, sketch: Bytes) -> None:
        self.centre, self._sides = (face[:2] + face[2:]) / 2, face[2:] - face[:2]
        self._size = np.array(sketch.shape[::-1])
        self._scale = np.maximum(_CONTEXT * self._sides * self._size, _SMALLEST) / _SIDE
        self._template = self._resting = self._patch(sketch, _SIDE)
        self._matched = self._stirred = time
        self.path: list[list[float]] = []
        self.note()

    def follow(self, time: float, sketch: Bytes) -> None:
        around = self._patch(sketch, _SIDE + 2 * _REACH)
        matches = cv2.matchTemplate(around, self._template, cv2.TM_CCOEFF_NORMED)
        _, best, _, place = cv2.minMaxLoc(matches)
        if best < _LEAST_MATCH:
            return
        shift = np.subtract(place, _REACH)
        self.centre += shift * self._scale / self._size
        patch, kept = self._patch(sketch, _SIDE), math.exp((self._matched - time) / _MEMORY)
        self._template, self._matched = kept * self._template + (1 - kept) * patch, time
        if shift.any() or abs(patch - self._resting).max() > _STIRRED:
            self._resting, self._stirred = patch, time

    def note(self) -> None:
        if not self.path or self.path[-1][0] < self._matched:
            reach = _HEAD * self._sides / 2
            self.path.append([self._matched, *self.centre - reach, *self.centre + reach])

    def is_lost(self, time: float, gap: float) -> bool:
        has_left = abs(self.centre - 0.5).max() > 0.5
        return bool(has_left or time - self._matched > gap or time - self._stirred > _LONGEST_STILL)

    def has_strayed(self) -> bool:
        """Whether it has been far from where its face was seen."""
        corners = np.array(self.path)[:, 1:3]
        return bool((abs(corners - corners[0]) > self._sides / 2).any())

    def is_among(self, others: Sequence["_Head"]) -> bool:
        centres = np.reshape([other.centre for other in others], (-1, 2))
        return bool((abs(centres - self.centre) < _HEAD * self._sides / 2).all(axis=1).any())

    def _patch(self, sketch: Bytes, side: int) -> Floats:
        extent = np.round(side * self._scale).astype(int).tolist()
        centre = (self.centre * self._size).clip(0, self._size - 1).tolist()
        patch = cv2.getRectSubPix(sketch, extent, centre, patchType=cv2.CV_32F)
        return np.asarray(cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA), np.float32)


class HeadFollower:
    """Is shown every frame. `cuts` are the rising times at which takes start.

    Each evident face is followed until one shows there again, it is lost, or its take ends.
    """

    def __init__(self, tuning: Tuning, cuts: Sequence[float]) -> None:
        self._tuning, self._cuts, self._take = tuning, cuts, 0
        self._heads: list[_Head] = []
        self._paths: list[Floats] = []

    def see(self, time: float, sketch: Bytes, look: Look | None) -> None:
        if (take := bisect_right(self._cuts, time + TOLERANCE)) != self._take:
            self._take = take
            self.finish()
        for head in self._heads:
            head.follow(time, sketch)
        if look is None:
            return
        earlier, self._heads = self._heads, [_Head(time, face, sketch) for face in evident(look)]
        for head in earlier:
            head.note()
            if head.is_among(self._heads):
                self._keep(head, self._tuning.hold if head.has_strayed() else self._tuning.gap)
            elif head.is_lost(time, self._tuning.gap):
                self._keep(head, self._tuning.hold)
            else:
                self._heads.append(head)

    def finish(self) -> list[Floats]:
        """Each path is (n, 5): the time of a look, and a box."""
        for head in self._heads:
            self._keep(head, self._tuning.hold)
        self._heads = []
        return self._paths

    def _keep(self, head: _Head, covered: float) -> None:
        """Unless the face's own track covers it, as it does for these seconds."""
        if head.path[-1][0] - head.path[0][0] > covered:
            self._paths.append(np.array(head.path))
