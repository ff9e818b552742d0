"""Proposing regions: four-sided outlines that stay in place, and hold something like a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask
from indexer.regions.edges import HEIGHT, WIDTH, Glance, Lines, area, find_lines, lasting_edges

_NARROWEST, _LOWEST = 34, 15  # pixels; an eighth of the width is 40
_LARGEST = 0.6  # of the frame; the whole frame stands for anything larger
_WIDEST, _TALLEST = 2.45, 2.0  # times the other side, as shown; the widest films have 2.4
_CORNER = 14  # pixels of each side that show whether it reaches a corner, or runs past it
_LEAST_CORNER, _LEAST_SIDE = 0.3, 0.45  # support
_FLAT = 2  # levels
_LEAST_TEXTURE, _USUAL_TEXTURE = 0.2, 0.55  # of the inside; walls, print and captions have less
_LEAST_CONTRAST = 10.0  # levels
_USUAL_HEIGHT = 40.0  # levels, of the edge around an inset
_USUAL_LENGTH = 100  # pixels of edge
_LEAST_SCORE, _SURE_SCORE, _UNMISTAKABLE_SCORE = 0.8, 1.0, 1.15
_INK = 50  # levels between a letter and its ground
_SMALL, _LETTERED = HEIGHT // 4, 0.25  # a logo or ticker is no higher, and so much of it is ink
_LEAST_GROUND = 0.35  # of print, that has one level
_MARKED, _STROKE = 12, 7  # levels off that ground, and the pixels that no letter is thick
_MOST_SOLID = 0.05  # of print, in thicker marks
_POINTS = 32  # along a side
_MOST_REGIONS = 6
_SAME_REGION = 0.4  # of the larger


@dataclass(frozen=True)
class Outline:
    """In the pixels of a glance."""

    corners: Floats  # (4, 2) clockwise from the top left
    drawn: Mask  # whether the top, right, bottom and left side is an edge, or the frame's border
    score: float

    @property
    def is_sure(self) -> bool:
        """Otherwise it may well be part of the scene."""
        return self.score > _SURE_SCORE

    @property
    def is_unmistakable(self) -> bool:
        return self.score > _UNMISTAKABLE_SCORE

    @cached_property
    def box(self) -> Ints:
        """Left, top, right and bottom, through the middles of the sides."""
        return _boxes(self.corners)

    def sharpness(self, glance: Glance) -> float:
        """By how many levels its sides stand out in one frame. About 0 where it is not on show."""
        return float(median(self.sides(glance)))

    def sides(self, glance: Glance) -> list[float]:
        """The sharpness of each drawn side."""
        profiles = glance.steps.take(self._across_sides).sum(axis=2).tolist()
        return [(max(p[2:5]) - (p[0] + p[-1]) / 2) / _POINTS for p in profiles]

    @cached_property
    def _across_sides(self) -> Ints:
        """(drawn sides, 7, points) places in a glance's steps, up to 3 pixels off each side."""
        along = np.linspace(self.corners, np.roll(self.corners, -1, axis=0), _POINTS + 2, axis=1)
        x, y = along[:, None, 1:-1].round().astype(int).transpose(3, 0, 1, 2)
        is_level, offsets = np.array([1, 0, 1, 0])[:, None, None], np.arange(-3, 4)[:, None]
        places = is_level, y + offsets * is_level, x + offsets * (1 - is_level)
        return np.asarray(np.ravel_multi_index(places, (2, HEIGHT, WIDTH), "clip")[self.drawn])

    def adds_to(self, known: "Outline") -> bool:
        """Whether it lies elsewhere, or else is clearly the better fit."""
        shared = float(_overlap(self.box, known.box))
        return shared <= _SAME_REGION or (shared < 0.8 and self.score > known.score + 0.1)


class _Candidates(NamedTuple):
    """A column for each outline."""

    lines: Ints  # (4, n) top, right, bottom and left
    corners: Floats  # (n, 4, 2)
    score: Floats


def find_outlines(glances: Sequence[Glance], aspect: float) -> list[Outline]:
    """Those that last through these frames, the surest first. `aspect` is the frame's, as shown."""
    upright, level = lasting_edges(glances)
    lines, corners, score = _candidates(find_lines(upright), find_lines(level), aspect)
    likely = score > _LEAST_SCORE
    if not likely.any():
        return []
    lines, corners = lines[:, likely], corners[likely]
    boxes = _boxes(corners)
    score = score[likely] - _unlike_a_picture(glances[-1], upright | level.T, boxes)
    left = score > _LEAST_SCORE
    found: list[Outline] = []
    while left.any() and len(found) < _MOST_REGIONS:
        best = int(np.where(left, score, 0).argmax())
        found.append(Outline(corners[best], lines[:, best] > 1, float(score[best])))
        shared = _overlap(boxes, boxes[best])
        borrows_side = ((lines == lines[:, [best]]) & (lines > 1)).any(axis=0) & (shared > 0)
        left &= ~borrows_side & (shared <= _SAME_REGION)
    return [one for one in found if not any(is_lettering(glance, one.box) for glance in glances)]


def is_lettering(glance: Glance, box: Ints) -> bool:
    """Whether a box holds a logo, a ticker or a plain ground with print at most."""
    luma = glance.within(box)[0]
    across, down = cv2.absdiff(luma[:, 2:], luma[:, :-2]), cv2.absdiff(luma[2:], luma[:-2])
    ink = np.mean(np.maximum(across[1:-1], down[:, 1:-1]) > _INK)
    if len(luma) < _SMALL and ink > _LETTERED:
        return True
    off = cv2.absdiff(luma, np.full_like(luma, np.median(luma)))
    if np.mean(off <= _FLAT) < _LEAST_GROUND:
        return False
    marks, stroke = (off > _MARKED).view(np.uint8), np.ones((_STROKE, _STROKE), np.uint8)
    return bool(cv2.morphologyEx(marks, cv2.MORPH_OPEN, stroke).mean() < _MOST_SOLID)


def _candidates(upright: Lines, level: Lines, aspect: float) -> _Candidates:
    """Outlines of which two opposite corners show. Dark on dark may hide the others."""
    v, h = np.indices((len(upright.origin), len(level.origin)))
    columns = upright.origin[v] + upright.slope[v] * level.origin[h]
    columns /= 1 - upright.slope[v] * level.slope[h]
    crossings = np.stack([columns, level.origin[h] + level.slope[h] * columns], axis=-1)
    x, y = np.moveaxis(crossings.round().astype(int), -1, 0)
    reach = np.array([[-_CORNER, 0], [0, _CORNER]])[..., None, None]
    up, down = upright.support(v, *(y + reach))
    back, on = level.support(h, *(x + reach))

    def spanning(lefts: Floats, rights: Floats, way: int) -> Ints:
        (v1, h1), (v2, h2) = np.nonzero(lefts > _LEAST_CORNER), np.nonzero(rights > _LEAST_CORNER)
        width, height = x[v2, h2] - x[v1, h1, None], way * (y[v2, h2] - y[v1, h1, None])
        i, j = np.nonzero(_has_size(width, height, aspect))
        top, bottom = (h1[i], h2[j])[::way]
        return np.array([top, v2[j], bottom, v1[i]])

    falling = spanning(np.minimum(down, on), np.minimum(up, back), 1)
    lines = np.hstack([falling, spanning(np.minimum(up, on), np.minimum(down, back), -1)])

    def along_sides(measure: Callable[[Lines, Ints, Ints, Ints], Floats]) -> Floats:
        top, right, bottom, left = lines
        sides, ends = np.array([right, left]), np.array([top, bottom])
        tall = measure(upright, sides, y[sides, top], y[sides, bottom])
        wide = measure(level, ends, x[left, ends], x[right, ends])
        return np.array([wide[0], tall[0], wide[1], tall[1]])

    support = along_sides(Lines.support)
    whole = support.min(axis=0) > _LEAST_SIDE
    lines, support = lines[:, whole], support[:, whole]
    top, right, bottom, left = lines
    # The lines of shelves, tiles and window bars run on past the corners. An inset's do not.
    overrun = [
        back[left, top] + on[right, top],
        up[right, top] + down[right, bottom],
        back[left, bottom] + on[right, bottom],
        up[left, top] + down[left, bottom],
    ]
    boldness = np.log2(np.clip(along_sides(Lines.height) / _USUAL_HEIGHT, 1 / 16, 2))
    drawn = lines > 1
    merit = support - np.array(overrun) / 4 + boldness / 10
    score = (merit * drawn).sum(axis=0) / np.maximum(drawn.sum(axis=0), 1)
    score += support.min(axis=0) / 2 - 0.04 * (~drawn).sum(axis=0)
    corners = crossings[[left, right, right, left], [top, top, bottom, bottom]].swapaxes(0, 1)
    lengths = np.abs(corners - np.roll(corners, -1, axis=1)).max(axis=2).T
    score += 0.08 * np.log2(np.clip((lengths * drawn).sum(axis=0) / _USUAL_LENGTH, 0.5, 2))
    # A monitor leans but shows all its sides, and what is laid over the border does not lean.
    slopes = level.slope[top], upright.slope[right], level.slope[bottom], upright.slope[left]
    score -= np.count_nonzero(slopes, axis=0) * np.where(drawn.all(axis=0), 0.015, 0.15)
    return _Candidates(lines, corners, score)


def _has_size(width: Ints, height: Ints, aspect: float) -> Mask:
    shown_width = width * (aspect * HEIGHT / WIDTH)
    fits = (width >= _NARROWEST) & (height >= _LOWEST * min(aspect / (WIDTH / HEIGHT), 1))
    fits &= (shown_width < _WIDEST * height) | (height > 0.45 * HEIGHT)
    fits &= height < _TALLEST * shown_width
    return np.asarray(fits & (width * height < _LARGEST * WIDTH * HEIGHT))


def _unlike_a_picture(glance: Glance, edges: Bytes, boxes: Ints) -> Floats:
    """What each box's content takes from its score."""
    inside, luma = boxes + np.array([2, 2, -2, -2]), glance.planes[0].astype(np.float32)
    texture = _means((glance.steps.min(axis=0) > _FLAT).view(np.uint8), inside)
    variance = _means(luma**2, inside) - _means(luma, inside) ** 2
    # In print and clutter, edges are so dense that some line up by chance.
    clutter = _means((edges > 0).view(np.uint8), inside)
    is_plain = (texture < _LEAST_TEXTURE) | (variance < _LEAST_CONTRAST**2)
    return np.where(is_plain, np.inf, clutter / 2 + np.maximum(_USUAL_TEXTURE - texture, 0))


def _means(values: Bytes | Floats, boxes: Ints) -> Floats:
    sums, (left, top, right, bottom) = cv2.integral(values, sdepth=cv2.CV_64F), boxes.T
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return np.asarray(total / np.maximum(area(boxes), 1))


def _boxes(corners: Floats) -> Ints:
    middles = (corners + np.roll(corners, -1, axis=-2)) / 2
    boxes = middles[..., [3, 0, 1, 2], [0, 1, 0, 1]].round().astype(np.int64)
    return np.asarray(boxes.clip([0, 0, 4, 4], [WIDTH - 4, HEIGHT - 4, WIDTH, HEIGHT]))


def _overlap(boxes: Ints, other: Ints) -> Floats:
    """The share of the larger of two that the other covers."""
    corners = np.maximum(boxes, other)[..., :2], np.minimum(boxes, other)[..., 2:]
    return np.asarray(area(np.concatenate(corners, axis=-1)) / np.maximum(area(boxes), area(other)))
