"""Choosing the few frames that stand for a shot: one early, and another whenever it has drifted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from catalog.arrays import Bytes, Floats, Mask
from indexer.structure.blends import changeover
from indexer.structure.camera_shots import Stretch
from indexer.structure.novelty import NEW_PICTURE, novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Transition

TICK = 0.2  # seconds; the frames on show at its multiples are the candidates
OPENING = 1.6  # the first keyframe of a shot is this near its start
SHORTEST_GAP = 2.0  # so whatever lasts three seconds is seen
LONGEST_GAP = 10.0

_TENTH_FRAME = 0.36  # seconds into a shot (ClassMiner, section 3.1)
_SETTLING = 0.6  # seconds for which a change may go on before it is sampled anyway
_SETTLED, _SUDDEN = 0.1, 0.8  # of the change so far, in one tick
_NEW_CELL = 10  # levels
_DRIFTED = 0.1  # of the picture. The model notices little in less, and insets are embedded apart
_SLIGHT, _SLIGHT_GAP = 0.03, 6.0  # so small a drift waits so many seconds, unless it was sudden
_REPLACED, _SOONEST = 0.4, 0.8  # so large a drift waits only so long, once it has settled

# Locating the change between two keyframes
_LOOK_BACK = 3.0  # seconds; an earlier change would have had a keyframe of its own
_LEAST_CHANGE = 2.0  # levels, root mean square
_LONGEST_DISTINCT = 1.6  # seconds
_JUMP = 12  # levels
_LEAST_PATCH = 0.025  # of the picture


class Entrance(NamedTuple):
    """A new picture takes over a region at `time`. From `earliest` to `latest`, either may show."""

    earliest: float
    time: float
    latest: float
    is_apart: bool = False  # it is the region's own change, not that of the frame around it

    @classmethod
    def at(cls, time: float) -> "Entrance":
        return cls(time, time, time)


NEVER = Entrance.at(np.inf)


@dataclass(frozen=True, slots=True)
class Change:
    """From `blend_start` until `start`, the time of `first_frame`, either picture may show."""

    blend_start: float
    start: float
    first_frame: int
    first_blended: int  # the number of the frame at `blend_start`
    distinct: bool  # it happened at one moment, and was not just movement
    of_region: bool = False  # an inset or the like came or went

    @property
    def is_gradual(self) -> bool:
        return self.blend_start < self.start


@dataclass(frozen=True, slots=True)
class Keyframe:
    time: float
    blank: bool
    change: Change | None  # since the keyframe before; None for the first of a shot


def is_candidate(time: float, end: float) -> bool:
    return int((time - 1e-7) // TICK) != int((end - 1e-7) // TICK)


class KeyframePicker:
    """Fed a video's stretches in order. Only frames that show one shot alone become keyframes.

    One follows each of the `entrances`, a list that may grow meanwhile and is emptied.
    """

    def __init__(self, entrances: list[Entrance]) -> None:
        self._entrances = entrances
        self._frames: Signatures | None = None  # from the last keyframe, or the start of the shot
        self._first_frame = 0
        self._has_keyframe = False
        self._due = -np.inf  # the time of the last keyframe that a shot's opening calls for

    def feed(self, stretch: Stretch) -> Iterator[Keyframe]:
        clear = stretch.signatures[: stretch.clear]
        if stretch.opens_shot or self._frames is None:
            yield from self.close_shot()
            self._frames, self._first_frame = clear, stretch.first_frame
        else:
            self._frames += clear
        if self._has_keyframe or self._frames.ends[-1] - self._frames.times[0] >= OPENING:
            yield from self._pick(self._frames)

    def close_shot(self) -> Iterator[Keyframe]:
        if self._frames is not None and not self._has_keyframe:
            yield from self._pick(self._frames)
        self._frames, self._has_keyframe = None, False

    def _pick(self, frames: Signatures) -> Iterator[Keyframe]:
        while found := self._following(frames):
            row, change = found
            yield Keyframe(float(frames.times[row]), bool(frames[row : row + 1].blank[0]), change)
            self._frames = frames = frames[row:]
            self._first_frame += row
            self._has_keyframe = True

    def _following(self, frames: Signatures) -> tuple[int, Change | None] | None:
        times = frames.times
        self._entrances[:] = sorted(e for e in self._entrances if e.time > times[0])
        coming, following, *_ = *self._entrances, NEVER, NEVER
        if not self._has_keyframe:
            opening = _opening(frames[: int(np.searchsorted(times, coming.time))])
            self._due = float(times[opening[-1]])
            return opening[0], None
        row = int(np.searchsorted(times, self._due)) or _next(frames)
        if row is not None and times[row] < coming.earliest:
            return row, locate_change(frames[: row + 1], self._first_frame)
        settled = max(coming.time, min(coming.latest, following.time - 2 * TICK))
        ready = np.flatnonzero(_candidates(frames) & (times >= settled))
        if len(ready) == 0:
            return None
        rows = Transition(*np.searchsorted(times, coming[:2]).clip(1).tolist())
        return int(ready[0]), _change(
            frames, self._first_frame, rows, distinct=True, of_region=True
        )


def _candidates(frames: Signatures) -> Mask:
    return np.array(list(map(is_candidate, frames.times.tolist(), frames.ends.tolist())))


def _opening(frames: Signatures) -> list[int]:
    """The steady frame nearest to the tenth: not blank, fading in, or lit by a flash.

    If that shows another picture, the tenth comes first, so that neither is left unseen.
    """
    frames = frames[: int(np.searchsorted(frames.times, frames.times[0] + OPENING))]
    usual = np.median(frames.brightness[len(frames) // 2 :])
    dim = frames.contrast < 0.8 * np.percentile(frames.contrast, 80)
    lit = frames.brightness > usual + 12
    delay = np.abs(frames.times - frames.times[0] - _TENTH_FRAME)
    unfit = ~_candidates(frames), frames.blank
    tenth, steady = (int(np.lexsort((delay, *keys))[0]) for keys in (unfit, (dim | lit, *unfit)))
    is_late = frames.times[steady] - frames.times[tenth] > 1.5 * TICK
    return [tenth, steady] if is_late and novelty(frames, tenth, steady) > NEW_PICTURE else [steady]


def _next(frames: Signatures) -> int | None:
    """The keyframe that follows the first of these frames, if it is among them."""
    rows = np.union1d([0], np.flatnonzero(_candidates(frames))).tolist()
    first, calm_until, largest_step = frames.coarse[0], 0.0, 0.0
    for previous, row in pairwise(rows):
        now, age = frames.coarse[row], frames.ends[row] - frames.times[0]
        if age > LONGEST_GAP - TICK:
            return int(row)
        step, whole = (
            cv2.norm(then, now, cv2.NORM_L1) for then in (frames.coarse[previous], first)
        )
        largest_step = max(largest_step, step)
        if age < _SOONEST:
            continue
        drift, settled = _drift(first, now), step < _SETTLED * whole
        counts_slight = age > _SLIGHT_GAP or largest_step > _SUDDEN * whole
        if drift < (_SLIGHT if counts_slight else _DRIFTED):
            calm_until = age
        elif age <= SHORTEST_GAP:
            if settled and drift > _REPLACED:
                return int(row)
        elif settled or age - calm_until > _SETTLING + TICK:
            return int(row)
    return None


def _drift(old: Bytes, new: Bytes) -> float:
    """The share of cells whose colour is found nowhere near them in the other frame."""
    return float(np.mean(np.maximum(_excess(old, new), _excess(new, old)) > _NEW_CELL))


def _excess(frame: Bytes, other: Bytes) -> Floats:
    near = np.ones((3, 3), np.uint8)
    above = cv2.subtract(frame, cv2.dilate(other, near))
    below = cv2.subtract(cv2.erode(other, near), frame)
    excess: Floats = cv2.max(above, below).max(axis=2)
    return excess


def locate_change(frames: Signatures, first_frame: int) -> Change:
    """Where one keyframe's picture became the next one's.

    `frames` run from the one to the other, and `first_frame` is the number of the first.
    """
    recent = int(np.searchsorted(frames.times, frames.times[-1] - _LOOK_BACK))
    skipped = max(0, recent - 1)
    frames = frames[skipped:]
    times, last = frames.times.tolist(), len(frames) - 1
    if np.square(frames.vectors[-1] - frames.vectors[0]).mean() < _LEAST_CHANGE**2:
        return _change(frames, first_frame + skipped, Transition(last, last), distinct=False)
    jump = _jump(frames)
    blend, start = (jump, jump) if jump else changeover(frames.coarse)
    distinct = times[start] - times[blend] < _LONGEST_DISTINCT
    if jump and max(novelty(frames, 0, jump - 1), novelty(frames, jump, last)) > NEW_PICTURE:
        # The jump, perhaps only a caption's, came beside a gradual change of the whole picture.
        begun, arrived = changeover(frames.coarse)
        blend, start = min(jump, begun), max(jump, arrived)
    return _change(frames, first_frame + skipped, Transition(blend, start), distinct=distinct)


def _change(frames: Signatures, first_frame: int, rows: Transition, **kind: bool) -> Change:
    blend_start, start = frames.times[list(rows)].tolist()
    return Change(blend_start, start, first_frame + rows.stop, first_frame + rows.start, **kind)


def _jump(frames: Signatures) -> int | None:
    """The one frame, if there is one, at which a solid patch changes at a stroke and for good."""
    cells = frames.coarse.reshape(len(frames), -1, 3)
    y, u, v = cv2.split(cv2.absdiff(cells[1:], cells[:-1]))
    steps = np.maximum(y, np.maximum(u, v))
    beside = cv2.dilate(steps, np.array([[1], [1], [0], [1], [1]], np.uint8))
    lasting = cv2.absdiff(cells[0], cells[-1]).max(axis=1) > _JUMP
    jumped = (steps > _JUMP) & (steps // 2 > beside) & lasting
    grids = jumped.reshape(-1, *frames.coarse.shape[1:3]).astype(np.uint8)
    patches = np.array([cv2.morphologyEx(g, cv2.MORPH_OPEN, np.ones((2, 2))).mean() for g in grids])
    best = int(patches.argmax())
    alone = patches[best] > 3 * np.delete(patches, best).max(initial=0)
    return best + 1 if alone and patches[best] > _LEAST_PATCH else None
