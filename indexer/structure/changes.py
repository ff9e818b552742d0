"""Where, between two keyframes of one take, the picture of the first became that of the second."""

from dataclasses import dataclass

import cv2
import numpy as np

from indexer.structure.novelty import NEW_PICTURE, novelty
from indexer.structure.signatures import Signatures

_LOOK_BACK = 3.0  # seconds; an earlier change would have had a keyframe of its own
_LEAST_CHANGE = 2.0  # levels, root mean square
_BEGUN = 0.05  # of the way
_LONGEST_DISTINCT = 1.6  # seconds
_JUMP = 12  # levels
_LEAST_PATCH = 0.025  # of the picture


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
    skipped = max(0, recent - 1)
    frames = frames[skipped:]
    times, last = frames.times.tolist(), len(frames) - 1
    if np.square(frames.vectors[-1] - frames.vectors[0]).mean() < _LEAST_CHANGE**2:
        return Change(times[last], times[last], first_frame + skipped + last, distinct=False)
    jump = _jump(frames)
    blend, start = (jump, jump) if jump else _ramp(frames)
    distinct = times[start] - times[blend] < _LONGEST_DISTINCT
    if jump and max(novelty(frames, 0, jump - 1), novelty(frames, jump, last)) > NEW_PICTURE:
        # The jump, perhaps only a caption's, came beside a gradual change of the whole picture.
        begun, arrived = _ramp(frames)
        blend, start = min(jump, begun), max(jump, arrived)
    return Change(times[blend], times[start], first_frame + skipped + start, distinct)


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


def _ramp(frames: Signatures) -> tuple[int, int]:
    """The first frame on its way from the first picture to the last, and the first to arrive."""
    moved = frames.vectors - frames.vectors[0]
    progress = np.einsum("ij,j->i", moved, moved[-1]) / np.square(moved[-1]).sum()
    begun = int(np.flatnonzero(progress > _BEGUN)[0])
    arrived = int(np.flatnonzero(progress < 1 - _BEGUN)[-1]) + 1
    margin = (arrived - begun + 7) // 6 if arrived > begun else 0
    return max(1, begun - margin), min(len(frames) - 1, arrived + margin)
