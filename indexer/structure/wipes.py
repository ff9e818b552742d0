"""Wipes of any shape: an edge crosses the frame, and each place changes once, as it passes."""

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Mask
from indexer.structure.novelty import novelty
from indexer.structure.signatures import Signatures
from indexer.structure.spans import Spans
from indexer.structure.transition import Transition

_LEAST_CHANGE = 10.0  # levels
_LEAST_DIRECTNESS = 0.25
_MOST_BEND = 0.68
_SWITCH = 20  # levels
_LEAST_SWITCHED = 0.35  # of the picture
_LEAST_NOVELTY = 0.55


def find_wipes(signatures: Signatures, spans: Spans, taken: Mask) -> list[Transition]:
    """Wipes among the `spans`, clear of the frames that other transitions have `taken`."""
    likely = (spans.change > _LEAST_CHANGE) & (spans.last - spans.first >= 4)
    likely &= (spans.directness > _LEAST_DIRECTNESS) & (spans.bend < _MOST_BEND)
    merit = np.where(likely, spans.change * spans.directness**0.3, 0)
    taken, tried, found = taken.copy(), np.zeros_like(taken), []
    for row in np.argsort(-merit, kind="stable")[: np.count_nonzero(likely)]:
        first, last = int(spans.first[row]), int(spans.last[row])
        if taken[first + 1 : last].any() or tried[first : last + 1].mean() > 0.5:
            continue
        tried[first : last + 1] = True
        if wipe := _wipe_near(signatures, first, last):
            taken[wipe.start : wipe.stop] = True
            found.append(wipe)
    return found


def _wipe_near(signatures: Signatures, first: int, last: int) -> Transition | None:
    margin = max(3, (last - first) // 3)
    low, high = max(0, first - margin), min(len(signatures), last + margin + 1)
    when, switched = _switches(signatures.coarse[low:high], max(2, (last - first) // 10))
    if switched.mean() < _LEAST_SWITCHED / 2:
        return None
    early, quarter, three_quarters, late = np.percentile(when[switched], [1, 25, 75, 99])
    if three_quarters - quarter < max(1.5, (late - early) / 5):
        return None
    start = max(1, low + int(early) - 1 - int(late - early) // 8)
    stop = min(len(signatures) - 1, low + int(late) + 2 + int(late - early) // 16)
    new = novelty(signatures, start - 1, stop)
    if switched.mean() < _LEAST_SWITCHED or new < _LEAST_NOVELTY:
        return None
    return Transition(start, stop)


def _switches(frames: Bytes, lag: int) -> tuple[Floats, Mask]:
    """For each cell, when it changes most; and whether that is its one change, in step with its
    neighbours'. `lag` is the number of frames that the edge may take to cross a cell.
    """
    count, height, width, _ = frames.shape
    flat = frames.reshape(count, -1, 3)
    y, u, v = cv2.split(cv2.absdiff(flat[lag:], flat[:-lag]))
    jumps = y.astype(np.int16) + u + v
    when, largest = jumps.argmax(axis=0), jumps.max(axis=0)
    elsewhere = np.abs(np.arange(len(jumps))[:, None] - when) > lag
    once = (largest > _SWITCH) & (largest > 2 * (jumps * elsewhere).max(axis=0))
    peak = jumps * ~elsewhere * (2 * jumps > largest)
    middle = (peak * np.arange(len(jumps))[:, None]).sum(axis=0) / np.maximum(peak.sum(axis=0), 1)
    times = (middle + lag / 2).reshape(height, width).astype(np.float32)
    in_step = np.abs(times - cv2.medianBlur(times, 5)) <= lag / 2
    return times, once.reshape(height, width) & in_step
