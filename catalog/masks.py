"""What a mask covers: boxes in the picture, and stretches of sound."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.errors import InvalidInput
from catalog.spans import TOLERANCE, clipped, merged
from catalog.vocabulary import Span

TimedBoxes: TypeAlias = Floats
"""(n, 6): a span and a `Box`. Each covers the frames that start in its span."""

NO_BOXES: TimedBoxes = np.empty((0, 6))


class MaskKind(StrEnum):
    FACES = "faces"
    TEXT = "text"
    SOUND = "sound"


DETECTED = (MaskKind.FACES, MaskKind.TEXT)


class Box(NamedTuple):
    """In shares of the upright picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, edges: Sequence[str | float]) -> "Box":
        """From what a user gave."""
        with suppress(TypeError, ValueError):
            box = cls(*map(float, edges))
            if 0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1:
                return box
        raise InvalidInput(
            f"[{', '.join(map(str, edges))[:200]}] is not a box. Give its left, top, right and "
            "bottom as shares of the picture from 0 to 1, such as [0, 0, 0.3, 0.1]."
        )


def boxes_at(boxes: TimedBoxes, time: float) -> Floats:
    """(n, 4), on the frame that starts at this time."""
    return boxes[(boxes[:, 0] - TOLERANCE <= time) & (time < boxes[:, 1] - TOLERANCE), 2:]


def boxes_within(boxes: TimedBoxes, spans: Iterable[Span]) -> TimedBoxes:
    """The parts of their time that lie in the spans."""
    parts = [NO_BOXES]
    for start, end in spans:
        part = boxes[(boxes[:, 0] < end) & (start < boxes[:, 1])]
        part[:, :2] = part[:, :2].clip(start, end)
        parts.append(part)
    return np.concatenate(parts)


def enclosed(inner: Floats, outer: Floats) -> Mask:
    """Whether each of the boxes (n, 4) lies inside one of the others (m, 4)."""
    room = (inner[:, None] - outer[None]) * (1, 1, -1, -1)
    found: Mask = np.logical_or.reduce(room.min(axis=2) >= -1e-6, axis=1)
    return found


class Covers:
    """All that one user's masks cover of one video. Equal covers print alike, and no others."""

    def __init__(self, boxes: TimedBoxes = NO_BOXES, muted: Iterable[Span] = ()) -> None:
        self.boxes = np.unique(boxes, axis=0)
        self.muted = merged(muted)
        self.boxed = merged(map(Span._make, self.boxes[:, :2].tolist()))
        self._edges = np.ravel(self.boxed) - TOLERANCE
        self._near = np.inf, NO_BOXES
        content = self.boxes.tobytes() + repr(self.muted).encode()
        self._digest = hashlib.sha256(content).hexdigest()

    def __repr__(self) -> str:
        return f"Covers({self._digest})"

    def at(self, time: float) -> Floats:
        """Callers go through a video in order, so the boxes of one minute are kept at hand."""
        minute, near = self._near
        if minute != time // 60:
            near = boxes_within(self.boxes, [Span(time - 61, time + 61)])
            self._near = time // 60, near
        return boxes_at(near, time)

    def within(self, span: Span) -> "Covers":
        """Just what bears on a span, so that nothing outside it shows in a cache's key."""
        if self is NO_COVERS:
            return self
        return Covers(boxes_within(self.boxes, [span]), clipped(self.muted, span))

    def has_boxes(self, times: Floats) -> Mask:
        """For the frames that start at these times."""
        found: Mask = self._edges.searchsorted(times, "right") % 2 == 1
        return found

    def audible(self, span: Span) -> list[Span]:
        edges = [span.start, *np.clip(np.ravel(self.muted), *span).tolist(), span.end]
        return merged(map(Span, edges[::2], edges[1::2]))


NO_COVERS = Covers()
