"""People's corrections. They are kept as times and boxes, so that they outlast any mining."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from catalog.masks import NO_BOXES, Box, MaskKind, TimedBoxes
from catalog.vocabulary import Span

_SAME_TIME = 0.5  # seconds
_SAME_PLACE = 0.25  # of the cleared box's width and height


class BoxTrack(NamedTuple):
    id: int
    kind: MaskKind
    boxes: TimedBoxes

    @property
    def span(self) -> Span:
        return Span(float(self.boxes[0, 0]), float(self.boxes[-1, 1]))

    @property
    def extent(self) -> Box:
        """Holds all its boxes."""
        return Box(
            *self.boxes[:, 2:4].min(axis=0).tolist(), *self.boxes[:, 4:].max(axis=0).tolist()
        )


class Correction(NamedTuple):
    """Adds a box, or else clears the track that has about this span and extent."""

    kind: MaskKind
    span: Span
    box: Box
    clears: bool = False
    by_manager: bool = False
    author: str = ""
    id: int = 0

    def removes(self, track: BoxTrack) -> bool:
        """Not one that merely lies within it, which may be a real face."""
        if not self.clears or track.kind is not self.kind:
            return False
        if max(abs(a - b) for a, b in zip(self.span, track.span, strict=True)) > _SAME_TIME:
            return False
        sides = np.tile(np.subtract(self.box[2:], self.box[:2]), 2)
        return bool((abs(np.subtract(track.extent, self.box)) <= _SAME_PLACE * sides).all())


def with_clearings(
    tracks: Iterable[BoxTrack], corrections: Sequence[Correction]
) -> Iterator[tuple[BoxTrack, Correction | None]]:
    """Each track with the first correction that removes it. Hours of video have many of both."""
    starts = np.array([one.span.start for one in corrections])
    for track in tracks:
        near = np.flatnonzero(abs(starts - track.span.start) <= _SAME_TIME).tolist()
        yield track, next((corrections[i] for i in near if corrections[i].removes(track)), None)


def corrected_boxes(
    kind: MaskKind,
    tracks: Iterable[BoxTrack],
    corrections: Sequence[Correction],
    *,
    by_manager: bool = False,
) -> TimedBoxes:
    """For an administrator's mask, or a manager's. A manager clears nothing under the former."""
    own = [one for one in corrections if one.kind is kind]
    clearing = [one for one in own if one.clears and (by_manager or not one.by_manager)]
    kept = (t.boxes for t, by in with_clearings(tracks, clearing) if t.kind is kind and not by)
    drawn = [[*one.span, *one.box] for one in own if not one.clears]
    return np.concatenate([NO_BOXES, *kept, np.reshape(drawn, (-1, 6))])
