"""Runs of frames: a transition, and the spans in which the detectors look for a gradual one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Ints, Mask
from indexer.structure.signatures import Signatures, mean_of_rows

LONGEST_TRANSITION = 3.0  # seconds

_HALF_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_LONGEST_STEP = 0.2  # seconds; between sparser frames, motion cannot be told from mixing
_LEAST_CHANGE = 5.0  # levels
_ONE_STROKE = 0.7  # a step that is this share of a change makes it a cut


class Transition(NamedTuple):
    """Frames `start` to `stop` - 1 show both shots, and `stop` is the first of the new one.

    At a cut the two are equal.
    """

    start: int
    stop: int


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Start and stop of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Spans(NamedTuple):
    """Where the picture changes much, but never at one stroke. A row per span, ends included."""

    first: Ints
    last: Ints
    change: Floats  # mean absolute difference of its ends, in levels
    bend: Floats  # distance of the middle frame from the mean of the ends, over that of the ends
    directness: Floats  # `change` over the sum of its steps

    def ends(self, row: int) -> tuple[int, int]:
        return int(self.first[row]), int(self.last[row])


def changing_spans(signatures: Signatures) -> Spans:
    """Those whose middle frame is about halfway from one end to the other."""
    columns = list(zip(*_spans_by_length(signatures), strict=True))
    if not columns:
        return Spans(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0), np.zeros(0))
    return Spans(*map(np.concatenate, columns))


def search_spans(
    spans: Spans,
    rows: Ints,
    taken: Mask,
    find: Callable[[int, Mask], Transition | None],
    *,
    most_tried: float,
) -> list[Transition]:
    """What `find` sees in these rows of `spans`, tried in order, given the frames taken so far.

    A span is skipped if it holds a taken frame, or over the share `most_tried` was tried.
    """
    taken, tried, found = taken.copy(), np.zeros_like(taken), []
    for row in rows.tolist():
        first, last = spans.ends(row)
        if taken[first + 1 : last].any() or tried[first : last + 1].mean() > most_tried:
            continue
        tried[first : last + 1] = True
        if transition := find(row, taken):
            taken[transition.start : transition.stop] = True
            found.append(transition)
    return found


def surroundings(signatures: Signatures, first: int, last: int, taken: Mask) -> tuple[int, int]:
    """Start and stop of the frames around a span, short of any cut or other transition."""
    change = np.abs(signatures.vectors[last] - signatures.vectors[first]).mean()
    barriers = np.flatnonzero(taken | (signatures.steps > _ONE_STROKE * change))
    reach = max(6, (last - first) * 3 // 4)
    low = max(first - reach, barriers[barriers <= first].max(initial=0))
    high = min(last + reach + 1, barriers[barriers > last].min(initial=len(signatures)))
    return int(low), int(high)


def _spans_by_length(signatures: Signatures) -> Iterator[Spans]:
    times, travelled = signatures.times, np.cumsum(signatures.steps)
    frames = signatures.coarse.reshape(len(signatures), -1)
    for half in _HALF_LENGTHS:
        first = np.arange(0, len(frames) - 2 * half, max(1, half // 4))
        last = first + 2 * half
        brief = times[last] - times[first] <= min(LONGEST_TRANSITION, 2 * half * _LONGEST_STEP)
        first = first[brief & (travelled[last] - travelled[first] > _LEAST_CHANGE)]
        if len(first) == 0:
            continue
        last = first + 2 * half
        change, whole = _distances(frames, first, last)
        early, late = (_distances(frames, end, first + half)[1] for end in (first, last))
        largest_step = signatures.steps[first[:, None] + np.arange(1, 2 * half + 1)].max(axis=1)
        gradual = largest_step < _ONE_STROKE * change
        kept = gradual & (change > _LEAST_CHANGE) & (np.abs(early - late) < whole / 2)
        bend = np.sqrt(np.maximum((early + late) / 2 - whole / 4, 0) / (whole + 1))
        directness = change / (travelled[last] - travelled[first])
        yield Spans(first[kept], last[kept], change[kept], bend[kept], directness[kept])


def _distances(frames: Bytes, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Mean absolute and mean squared differences of pairs of rows."""
    apart = cv2.absdiff(frames[first], frames[second])
    return mean_of_rows(apart), mean_of_rows(apart, squared=True)
