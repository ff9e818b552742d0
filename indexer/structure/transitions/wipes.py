"""Wipes: an edge crosses the frame, and each place changes most at the moment that it passes."""

from functools import cache
from statistics import median

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Mask
from indexer.structure.novelty import novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Spans, Transition, search_spans, surroundings

_LEAST_CHANGE = 8.0  # levels
_LEAST_DIRECTNESS = 0.15
_MOST_BEND = 0.75
_EDGE_WIDTHS = (12, 4)  # that make up the way of a wipe: with a hard edge, and with a soft one
_SWITCH = 16  # levels
_LEAST_SWITCHED = 0.4  # of the picture
_BANDS = 8
_SHORTEST = 3.0  # frames
_LEAST_AGREEMENT = 0.52
_LEAST_NOVELTY = 0.5


def find_wipes(signatures: Signatures, spans: Spans, taken: Mask) -> list[Transition]:
    """Wipes among the `spans`, clear of the frames that other transitions have `taken`."""
    likely = (spans.change > _LEAST_CHANGE) & (spans.last - spans.first >= 4)
    likely &= (spans.directness > _LEAST_DIRECTNESS) & (spans.bend < _MOST_BEND)
    score = np.where(likely, spans.change * spans.directness**0.3, 0)
    rows = np.argsort(-score, kind="stable")[: np.count_nonzero(likely)]

    def wipe_in(row: int, taken: Mask) -> Transition | None:
        first, last = spans.ends(row)
        lags = dict.fromkeys(max(2, (last - first) // edges) for edges in _EDGE_WIDTHS)
        wipes = (_wipe_near(signatures, first, last, taken, lag) for lag in lags)
        return next(filter(None, wipes), None)

    return search_spans(spans, rows, taken, wipe_in, most_tried=0.5)


def _wipe_near(
    signatures: Signatures, first: int, last: int, taken: Mask, lag: int
) -> Transition | None:
    """One whose edge takes about `lag` frames to pass a place."""
    low, high = surroundings(signatures, first, last, taken)
    when, switched = _switches(signatures.coarse[low:high], lag)
    if switched.mean() < _LEAST_SWITCHED or not _is_orderly(when, switched, lag):
        return None
    agreement, begin, end = _best_fit(_orders()[:, switched], when[switched])
    if agreement < _LEAST_AGREEMENT:
        return None
    margin = 1 + (end - begin) / 20
    start = max(low + 1, round(low + begin - margin))
    stop = min(high - 1, round(low + end + margin))
    is_new = start < stop and novelty(signatures, start - 1, stop) > _LEAST_NOVELTY
    return Transition(start, stop) if is_new else None


def _switches(frames: Bytes, lag: int) -> tuple[Floats, Mask]:
    """When each cell changes most over `lag` frames, and whether that change is large."""
    cells = frames.reshape(len(frames), -1, 3)
    y, u, v = cv2.split(cv2.absdiff(cells[lag:], cells[:-lag]))
    jumps = y.astype(np.float32) + u + v
    # A jump counts by how far it exceeds the cell's movement just before and just after.
    around = cv2.copyMakeBorder(jumps, lag + 1, lag + 1, 0, 0, cv2.BORDER_CONSTANT)
    jumps -= np.maximum(around[: -2 * lag - 2], around[2 * lag + 2 :])
    smooth = cv2.blur(jumps, (1, 3))
    return smooth.argmax(axis=0) + lag / 2, jumps.max(axis=0) > _SWITCH


def _is_orderly(when: Floats, switched: Mask, lag: int) -> bool:
    """Whether many cells switch with those around them: a quick test that most motion fails."""
    around = cv2.medianBlur(when.reshape(18, 32).astype(np.float32), 5).ravel()
    return bool(np.mean(np.abs(when - around)[switched] <= lag / 2) > _LEAST_AGREEMENT)


def _best_fit(orders: Floats, when: Floats) -> tuple[float, float, float]:
    """How well cells switch at an even pace in the best of these orders, and from when to when.

    The agreement is the share of cells on time, in the bands along the way that agree least.
    """
    bands = np.minimum((orders * _BANDS).astype(int), _BANDS - 1)
    bands += _BANDS * np.arange(len(orders))[:, None]  # each order's are numbered apart
    counts = np.bincount(bands.ravel(), minlength=len(orders) * _BANDS)
    middles = np.cumsum(counts) - counts // 2 - 1
    apart = np.ptp(when) + 1
    places = np.sort(orders, axis=1).ravel()[middles]
    times = np.sort(bands * apart + when, axis=None)[middles] - np.arange(len(counts)) * apart
    is_filled = (counts > 3).reshape(-1, _BANDS)
    medians = np.stack([places, times], axis=1).reshape(-1, _BANDS, 2)
    lines = [
        _line(points[filled].tolist()) for points, filled in zip(medians, is_filled, strict=True)
    ]
    origin, pace = np.transpose(lines)[..., None]
    on_time = np.abs(when - origin - pace * orders) <= 0.6 + np.abs(pace) / 16
    shares = np.bincount(bands.ravel(), on_time.ravel(), len(counts)) / np.maximum(counts, 1)
    worst = np.sort(np.where(is_filled, shares.reshape(-1, _BANDS), 1), axis=1)[:, :4]
    agreements = worst.mean(axis=1) * (np.abs(pace[:, 0]) >= _SHORTEST)
    begin, length = lines[int(agreements.argmax())]
    return float(agreements.max()), begin + min(length, 0), begin + max(length, 0)


def _line(points: list[list[float]]) -> tuple[float, float]:
    """Origin and slope by Theil and Sen, from points that are not neighbours. Flat if too few."""
    if len(points) < _BANDS - 2:
        return 0.0, 0.0
    slope = median(
        (y2 - y1) / (x2 - x1) for row, (x1, y1) in enumerate(points) for x2, y2 in points[row + 2 :]
    )
    return median(y - slope * x for x, y in points), slope


@cache
def _orders() -> Floats:
    """(patterns, cells) how far through each kind of wipe its edge reaches each cell, 0 to 1."""
    down, across = (np.indices((18, 32)).reshape(2, -1) + 0.5) / [[9], [16]] - 1
    bars = (across + 1) / 2, (down + 1) / 2
    diagonals = (across + down + 2) / 4, (across - down + 2) / 4
    doors = np.abs(across), np.abs(down)
    box = np.maximum(*doors)
    iris = np.hypot(16 * across, 9 * down) / np.hypot(16, 9)
    clock = np.arctan2(-16 * across, 9 * down) / (2 * np.pi) + 0.5
    return np.stack([*bars, *diagonals, *doors, box, iris, clock])
