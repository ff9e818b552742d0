"""Small copies of frames, and the straight lines along which they stay sharply divided."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask
from indexer.media.pictures import Frame

WIDTH, HEIGHT = 320, 180
FRAME = np.array([WIDTH, HEIGHT] * 2)  # a box is left, top, right and bottom, each up to these

_LEAST_STEP = 3  # levels
_CALMER, _BUSIER = 1.0, 0.45  # the weights of the steps on each side, which an edge must exceed
_SHORTEST = 17  # pixels
_LEAST_SUPPORT = 0.7  # of that length
_MOST_UPRIGHT, _MOST_SLANTED = 40, 16
_BOLD = 4  # levels; fainter edges are sought only upright
_STEEPEST = 0.25


@dataclass(frozen=True)
class Glance:
    """One frame, squeezed to `WIDTH` by `HEIGHT`."""

    planes: Sequence[Bytes]  # Y, U and V

    @classmethod
    def of(cls, frame: Frame) -> "Glance":
        return cls(frame.display.planes(frame.decoded, [(WIDTH, HEIGHT)] * 3))

    @cached_property
    def steps(self) -> Bytes:
        """(2, height, width) how much a pixel's neighbours differ: across, and down."""
        across, down = steps = np.zeros((2, HEIGHT, WIDTH), np.uint8)
        for plane in self.planes:
            cv2.add(across[:, 1:-1], cv2.absdiff(plane[:, 2:], plane[:, :-2]), across[:, 1:-1])
            cv2.add(down[1:-1], cv2.absdiff(plane[2:], plane[:-2]), down[1:-1])
        return steps

    def within(self, box: Ints) -> Bytes:
        """(3, height, width) the inside of a box, clear of its sides."""
        left, top, right, bottom = box.tolist()
        return np.array(
            [plane[top + 2 : bottom - 2, left + 2 : right - 2] for plane in self.planes]
        )


@dataclass(frozen=True, slots=True)
class Lines:
    """n lines that run down an array of edges. The first two are its borders."""

    origin: Floats  # the column in the first row
    slope: Floats  # columns a row
    heights: Bytes  # (n, rows) of the edge on which each lies; 0 where there is none

    def support(self, lines: Ints, start: Ints, stop: Ints) -> Floats:
        """The share of these rows in which each line lies on an edge."""
        return _mean_between(self.heights > 0, lines, start, stop)

    def height(self, lines: Ints, start: Ints, stop: Ints) -> Floats:
        return _mean_between(self.heights, lines, start, stop)


def area(boxes: Ints) -> Ints:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1))


def lasting_edges(glances: Sequence[Glance]) -> tuple[Bytes, Bytes]:
    """By how many levels upright edges stand out, and level ones. The second is transposed.

    What moves spreads its steps about, so that only a still edge stands out in their mean.
    """
    across, down = (_mean([glance.steps[axis] for glance in glances]) for axis in (0, 1))
    return _ridges(across, down), _ridges(cv2.transpose(down), cv2.transpose(across))


def find_lines(edges: Bytes) -> Lines:
    rows, columns = edges.shape
    is_edge = (edges > 0).view(np.uint8)
    upright, (origin, slope) = _upright(is_edge), _slanted((edges > _BOLD).view(np.uint8))
    crossed = np.floor(origin[:, None] + slope[:, None] * np.arange(rows)).astype(int)
    either = edges[np.arange(rows), np.clip([crossed, crossed + 1], 0, columns - 1)]
    return Lines(
        np.concatenate([[0, columns], upright, origin]),
        np.concatenate([np.zeros(2 + len(upright)), slope]),
        np.concatenate([np.ones((2, rows), np.uint8), edges.T[upright], either.max(axis=0)]),
    )


def _mean_between(values: Bytes | Mask, lines: Ints, start: Ints, stop: Ints) -> Floats:
    totals = np.zeros((len(values), values.shape[1] + 1), np.float32)
    np.cumsum(values, axis=1, out=totals[:, 1:])
    start, stop = (np.clip(rows, 0, values.shape[1]) for rows in (start, stop))
    return np.asarray((totals[lines, stop] - totals[lines, start]) / np.maximum(stop - start, 1))


def _mean(planes: Sequence[Bytes]) -> Bytes:
    mean: cv2.typing.MatLike = planes[0]
    for count, plane in enumerate(planes[1:], start=2):
        mean = cv2.addWeighted(mean, 1 - 1 / count, plane, 1 / count, 0)
    return np.asarray(mean)


def _ridges(steps: cv2.typing.MatLike, crosswise: cv2.typing.MatLike) -> Bytes:
    sides = steps[:, :-4], steps[:, 4:]  # one may hold the next edge, of a frame or of print
    beside = cv2.addWeighted(cv2.min(*sides), _CALMER, cv2.max(*sides), _BUSIER, _LEAST_STEP)
    edges = np.zeros(steps.shape, np.uint8)
    edges[:, 2:-2] = cv2.subtract(steps[:, 2:-2], cv2.max(beside, crosswise[:, 2:-2]))
    return edges


def _upright(edges: Bytes) -> Ints:
    """The columns with the longest edges."""
    short, long = (
        cv2.boxFilter(edges, -1, (1, rows), normalize=False).max(axis=0) / rows
        for rows in (_SHORTEST, 3 * _SHORTEST)
    )
    score = np.where(short > _LEAST_SUPPORT, short + long, 0)
    peaks = 1 + np.flatnonzero((score[1:-1] > score[:-2]) & (score[1:-1] >= score[2:]))
    best: Ints = peaks[np.argsort(-score[peaks], kind="stable")[:_MOST_UPRIGHT]]
    return best


def _slanted(edges: Bytes) -> tuple[Floats, Floats]:
    """Origins and slopes of the longest unbroken edges that lean a little."""
    chains, _ = cv2.findContours(
        cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((3, 1), np.uint8)),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_NONE,
    )
    lines = []
    for chain in sorted((c for c in chains if len(c) > 2 * _SHORTEST), key=len, reverse=True):
        across, down, column, row = cv2.fitLine(chain, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
        if 1 / len(chain) < abs(across) < _STEEPEST:
            lines.append((column - row * across / down, across / down))
    origin, slope = np.reshape(lines[:_MOST_SLANTED], (-1, 2)).T
    return origin, slope
