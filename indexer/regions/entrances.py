"""How a region looks, and the moment at which it comes to look otherwise."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Ints
from indexer.regions.edges import FRAME, Glance, area
from indexer.regions.outlines import Outline
from indexer.structure.keyframes import Entrance
from indexer.structure.signatures import Sample

RECOLOURED = 14.0  # levels

_STROKE = 0.55  # of a change, at once
_FADE = 0.7  # seconds before and after a gradual change is noticed, in which it may show
_APART = 2.5  # times the change of the region's surroundings


class Tick(NamedTuple):
    """A frame that is looked at, one of five a second."""

    glance: Glance
    samples: list[Sample]  # of the frames since the tick before, ending with its own

    @property
    def time(self) -> float:
        return self.samples[-1][0]


def look_of(glance: Glance, box: Ints) -> Floats:
    """(3, 96) the box as 12 by 8 cells of Y, U and V, the last two at twice their contrast."""
    crops = (inside(plane, box) for plane in glance.planes)
    cells = [cv2.resize(crop, (12, 8), interpolation=cv2.INTER_AREA) for crop in crops]
    return np.array(cells, np.float32).reshape(3, -1) * np.array([[1], [2], [2]], np.float32)


def distance(one: Floats, other: Floats) -> float:
    """The levels between two looks, cell by cell."""
    return float(np.abs(one - other).mean(axis=1).max())


def recolouring(one: Floats, other: Floats) -> float:
    """The levels between the colours of two looks, wherever they lie."""
    return distance(np.sort(one), np.sort(other))


def inside(pixels: Bytes, box: Ints) -> Bytes:
    """The part of a picture of any size that a box of a glance covers."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = (box * ([width, height] * 2) / FRAME).round().astype(int).tolist()
    left, top = min(left, width - 1), min(top, height - 1)
    return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]


def find_entrance(outline: Outline, ticks: Sequence[Tick], way: Floats, noticed: float) -> Entrance:
    """When a change came that has gone this share of its `way` at each tick."""
    before = np.flatnonzero(way[:-1] < noticed)
    if len(before) == 0:
        return Entrance.at(ticks[0].samples[0][0])
    at, boxes = int(before[-1]) + 1, (outline.box, _around(outline.box))
    samples = [ticks[at - 1].samples[-1], *ticks[at].samples]
    (*steps, whole), around = (_steps(box, [*samples, samples[0]]) for box in boxes)
    jump, jumps = int(np.argmax(steps)), np.flatnonzero(np.array(steps) >= max(steps) / 2)
    gains = np.diff(way, prepend=way[0])
    is_sudden = gains[at] > _STROKE and gains[at - 1] < _STROKE / 4
    beside = [_outside(outline, *step) for step in zip(steps, around, strict=False)]
    is_cut = beside[jump] > RECOLOURED + 2 * min(beside) and gains[at - 1] < _STROKE / 2
    if steps[jump] >= _STROKE * whole and (is_sudden or is_cut):
        earliest, time, latest = (samples[step + 1][0] for step in (jumps[0], jump, jumps[-1]))
        return Entrance(earliest, time, latest, _is_apart(outline, steps[jump], around[jump]))
    time, sides = ticks[at].time, (ticks[max(at - 3, 0)], ticks[min(at + 2, len(ticks) - 1)])
    changes = (recolouring(*(look_of(side.glance, box) for side in sides)) for box in boxes)
    return Entrance(time - _FADE, time, time + _FADE, _is_apart(outline, *changes))


def _steps(box: Ints, samples: Sequence[Sample]) -> Floats:
    """The levels between each frame and the next, summed over Y, U and V."""
    planes = zip(*(sample[2:] for sample in samples), strict=True)
    crops = (np.array([inside(pixels, box) for pixels in plane], np.float32) for plane in planes)
    return np.asarray(np.sum([np.abs(np.diff(c, axis=0)).mean(axis=(1, 2)) for c in crops], axis=0))


def _is_apart(outline: Outline, within: float, around: float) -> bool:
    outside = 0 if outline.is_unmistakable else _outside(outline, within, around)
    return bool(within > max(RECOLOURED, _APART * outside))


def _outside(outline: Outline, within: float, around: float) -> float:
    """The mean change beside a box, given that in it, and that in it with its surroundings."""
    share = area(outline.box) / area(_around(outline.box))
    return float((around - share * within) / (1 - share))


def _around(box: Ints) -> Ints:
    reach = (box[2:] - box[:2]) // 2
    return np.concatenate([box[:2] - reach, box[2:] + reach]).clip(0, FRAME)
