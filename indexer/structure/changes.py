"""Where, between two keyframes of one take, the picture of the first became that of the second."""

from dataclasses import dataclass

import numpy as np

from catalog.arrays import Floats
from indexer.structure.signatures import Signatures

_LOOK_BACK = 3.0  # seconds; an earlier change would have had a keyframe of its own
_BEGUN = 0.05  # of the way
_JUMP = 0.25
_LONGEST_DISTINCT = 1.6  # seconds
_LEAST_DISTINCT = 2.0  # levels, root mean square


@dataclass(frozen=True, slots=True)
class Change:
    """From `blend_start` until `start`, the time of `first_frame`, either picture may show."""

    blend_start: float
    start: float
    first_frame: int
    distinct: bool  # it happened at one moment, and was not just movement


def locate_change(frames: Signatures, first_frame: int) -> Change:
    """`frames` run from one keyframe to the next, and the first of them has this number."""
    recent = int(np.searchsorted(frames.times, frames.times[-1] - _LOOK_BACK))
    skipped = min(recent, len(frames) - 2)
    frames = frames[skipped:]
    moved = frames.vectors - frames.vectors[0]
    size = float(np.square(moved[-1]).sum())
    last = len(frames) - 1
    if size < _LEAST_DISTINCT**2 * moved.shape[1]:
        blend, start, distinct = last, last, False
    else:
        blend, start = _ramp(np.einsum("ij,j->i", moved, moved[-1]) / size)
        distinct = frames.times[start] - frames.times[blend] < _LONGEST_DISTINCT
    times = frames.times.tolist()
    return Change(times[blend], times[start], first_frame + skipped + start, bool(distinct))


def _ramp(progress: Floats) -> tuple[int, int]:
    """The first frame under way and the first that has arrived, as progress goes from 0 to 1."""
    steps = np.diff(progress)
    jump = int(steps.argmax())
    if steps[jump] > max(_JUMP, 4 * np.abs(np.delete(steps, jump)).max(initial=0)):
        return jump + 1, jump + 1
    begun = int(np.flatnonzero(progress > _BEGUN)[0])
    arrived = int(np.flatnonzero(progress < 1 - _BEGUN)[-1]) + 1
    margin = 1 + (arrived - begun) // 8
    return max(1, begun - margin), min(len(steps), arrived + margin)
