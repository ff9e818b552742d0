"""Which frames near a boundary hold some of the shot on its other side, by whatever transition."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats
from catalog.shots import Shot
from catalog.vocabulary import Span
from indexer.structure.camera_shots import Stretch
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Transition

# Chosen on montages of the tuning clips. With no margin, a few frames of slow dissolves showed.
_REACH = 2.5  # seconds on each side of a boundary
_CONTEXT = 0.4  # seconds beyond a blend, where the two shots are taken to be alone
_ROUNDS = 3  # of looking further, while a blend reaches into its context
_LEVELLED = 0.4  # of its pace in the middle, below which a share has stopped rising
_MARGIN = 0.15  # of a blend's length
_UNSURE = 0.3  # of how far it runs past what was found, on that side
_BINS = [12, 16, 16]  # of Y, U and V
_CLEAN_CUT = 0.5  # of a share, in one step


class Blend(NamedTuple):
    found: Span  # by a detector, or between two keyframes
    mixed: Span  # as measured, which is no shorter


def mixed_frames(frames: Signatures, found: Transition) -> Transition:
    """The frames around a transition, as it was `found`, over which one shot gives way."""
    context = max(2, frames.frames_in(_CONTEXT))
    if found.start == found.stop:
        low = max(found.start - context, 0)
        shares = shares_of_last(frames.coarse[low : found.stop + context])
        if np.diff(shares)[:, found.stop - low - 1].max() > _CLEAN_CUT:
            return found
    start, stop = found
    for _ in range(_ROUNDS):
        low, high = max(start - context, 0), min(stop + context, len(frames))
        rise = changeover(frames.coarse[low:high])
        start, stop = min(found.start, low + rise.start), max(found.stop, low + rise.stop)
        if start - low > context // 2 and high - stop > context // 2:
            break
    before, after = (
        1 + round(_MARGIN * (stop - start) + _UNSURE * beyond)
        for beyond in (found.start - start, stop - found.stop)
    )
    return Transition(max(start - before, 0), min(stop + after, len(frames)))


def changeover(coarse: Bytes) -> Transition:
    """The frames in which the first frame's shot gives way to the last's, by either measure."""
    starts, stops = zip(*map(_rise, shares_of_last(coarse)), strict=True)
    return Transition(min(starts), max(stops))


def shares_of_last(coarse: Bytes) -> Floats:
    """(2, n) how much of the last frame's shot each frame holds, against the first frame's.

    The first row goes by how far each area has changed, which measures a dissolve or a wipe. The
    second counts colours wherever they lie, which measures a push, and is deaf to motion.
    """
    rows = coarse.reshape(-1, *coarse.shape[2:])
    areas = cv2.resize(rows, (8, 6 * len(coarse)), interpolation=cv2.INTER_AREA)
    moved = areas.reshape(len(coarse), -1, 3).astype(np.float32)
    moved -= moved[0]
    way = np.einsum("nac,ac->na", moved, moved[-1]) / (np.square(moved[-1]).sum(axis=1) + 4)
    histograms = [cv2.calcHist([one], [0, 1, 2], None, _BINS, [0, 256] * 3) for one in coarse]
    counts = np.reshape(histograms, (len(coarse), -1))
    telling = (counts[-1] - counts[0]) / (counts[-1] + counts[0] + 3)
    shares = np.array([way.clip(0, 1).mean(axis=1), (counts - counts[0]) @ telling])
    return np.asarray(shares / np.maximum(shares[:, -1:], 1e-6))


def _rise(share: Floats) -> Transition:
    """From where a share begins to rise at something like its pace to where it levels off."""
    early, middle, late = (int(np.count_nonzero(share < level)) for level in (0.25, 0.5, 0.75))
    middle = min(max(middle, 1), len(share) - 1)
    ahead = share - np.arange(len(share)) * _LEVELLED * 0.5 / max(late - early, 1)
    ahead[1:-1] = np.median([ahead[:-2], ahead[1:-1], ahead[2:]], axis=0)
    return Transition(1 + int(ahead[:middle].argmin()), middle + int(ahead[middle:].argmax()))


class BlendMeter:
    """Fed a video's stretches in order. Measures a boundary once the frames past it have come."""

    def __init__(self) -> None:
        self.blends: list[Blend] = []
        self._stretches: list[Signatures] = []
        self._waiting: list[Span] = []
        self._edits: list[Span] = []
        self._blend_start = 0.0

    def feed(self, stretch: Stretch) -> None:
        frames = stretch.signatures
        start, end = float(frames.times[0]), float(frames.ends[-1])
        if self._stretches and start > self._stretches[-1].ends[-1]:
            self.finish()
        if self._stretches and stretch.opens_shot:
            self._edits.append(Span(self._blend_start, start))
            self.expect(self._edits[-1])
        self._measure(start - _REACH)
        self._stretches.append(frames)
        self._blend_start = (
            float(frames.times[stretch.clear]) if stretch.clear < len(frames) else end
        )

    def expect(self, transition: Span) -> None:
        """Asks for one more boundary to be measured, which ends this transition."""
        self._waiting.append(transition)

    def finish(self) -> None:
        self._measure(np.inf)
        self._stretches, self._edits = [], []

    def _measure(self, until: float) -> None:
        due = [found for found in self._waiting if found.end <= until]
        self._waiting = [found for found in self._waiting if found.end > until]
        self.blends += [Blend(found, self._mixed(found)) for found in due]
        kept = min([until, *(found.start for found in self._waiting)]) - 3 * _REACH
        self._stretches[:-1] = [frames for frames in self._stretches[:-1] if frames.ends[-1] > kept]
        self._edits = [edit for edit in self._edits if edit.end > kept]

    def _mixed(self, found: Span) -> Span:
        others = [edit for edit in self._edits if edit != found]
        first = max([found.start - _REACH, *(e.end for e in others if e.end <= found.start)])
        last = min([found.end + _REACH, *(e.start for e in others if e.start >= found.end)])
        near = [
            held[np.flatnonzero((held.ends > first) & (held.times < last))]
            for held in self._stretches
        ]
        frames = sum(near[1:], start=near[0])
        start, stop = np.searchsorted(frames.times, found).tolist()
        if not 0 < stop < len(frames):
            return found
        start, stop = mixed_frames(frames, Transition(start, stop))
        bounds = np.append(frames.times, frames.ends[-1])
        return Span(min(float(bounds[start]), found.start), float(bounds[stop]))


def with_blends(shots: Sequence[Shot], blends: Sequence[Blend]) -> list[Shot]:
    """The shots, each with the time at either end in which a neighbour shows."""
    blended, starts = list(shots), [shot.start for shot in shots]
    for found, mixed in blends:
        for row in range(max(bisect_left(starts, found.start), 1), bisect_right(starts, found.end)):
            old, new = blended[row - 1 : row + 1]
            begins = max(old.start, min(mixed.start, old.blend_start))
            lasts = max(min(mixed.end, new.end) - new.start, new.blend_in)
            blended[row - 1 : row + 1] = (
                replace(old, blend_start=begins),
                replace(new, blend_in=lasts),
            )
    return blended
