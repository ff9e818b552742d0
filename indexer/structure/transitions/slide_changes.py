"""A change of slide, where perhaps only the text differs."""

from statistics import median

import cv2
import numpy as np

from catalog.arrays import Bytes, Mask
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Transition, runs

_HOLD = 0.4  # seconds for which a slide stands still on each side of its change
_LONGEST_EFFECT = 1.5  # seconds of a crossfade, push, wipe or any other way to turn the page
_SMALLEST_STEP = 0.04  # levels
_QUIET, _INK = 5, 14  # levels
_MOSTLY_QUIET = 0.7  # of the picture; a presenter may move in the rest
_MOSTLY_PLAIN = 0.3
_LEAST_PAPER = 0.4
_CAPTION_ROWS = 18  # of 72, at the foot
_LEAST_REWRITTEN = 0.002  # of the picture, both erased and written
_LEAST_OF_INK = 0.08


def find_slide_changes(signatures: Signatures) -> list[Transition]:
    """Moments at which a still page has ink both taken away and put down.

    A bullet that appears and a pen that writes only add ink. A pointer moves too little of it.
    """
    steps, reach = signatures.steps, max(2, signatures.frames_in(_HOLD))
    beside = np.maximum(np.append(steps[1:], 0), np.append(0, steps[:-1]))
    sudden = steps > _SMALLEST_STEP + 1.5 * beside
    moments = signatures.times[sudden]
    # Slow footage that is padded with repeated frames jerks far more often than slides turn.
    similar = steps[sudden] > steps[sudden][:, None] / 3
    sudden[sudden] = (similar & (np.abs(moments - moments[:, None]) < 1.2)).sum(axis=1) <= 3
    alone = (steps > _SMALLEST_STEP) & (np.diff(signatures.times, prepend=np.inf) > 2)
    cuts = [Transition(frame, frame) for frame in np.flatnonzero(sudden | alone).tolist()]
    bursts = runs(steps > _SMALLEST_STEP / 2 + 1.5 * median(steps.tolist()))
    effects = [
        Transition(max(1, start - 1), min(stop, len(steps) - 1))
        for start, stop in bursts
        if 2 < stop - start <= signatures.frames_in(_LONGEST_EFFECT)
    ]
    return [change for change in cuts + effects if _is_rewritten(signatures, change, reach)]


def _is_rewritten(signatures: Signatures, transition: Transition, reach: int) -> bool:
    before, after = transition.start - 1, transition.stop
    old, new = signatures.fine[before], signatures.fine[after]
    change = (new.astype(np.int16) - old)[:-_CAPTION_ROWS]
    if min((change > _INK).sum(), (change < -_INK).sum()) < _LEAST_REWRITTEN * old.size:
        return False
    ink = [cv2.morphologyEx(page, cv2.MORPH_GRADIENT, np.ones((3, 3))) for page in (old, new)]
    if np.mean((ink[0] <= 2) & (ink[1] <= 2)) < _MOSTLY_PLAIN:
        return False
    quiet = _quiet(signatures, before, -reach) & _quiet(signatures, after, reach)
    if quiet.mean() < _MOSTLY_QUIET:
        return False
    change = change * quiet[:-_CAPTION_ROWS]
    rewritten = min((change > _INK).sum(), (change < -_INK).sum())
    inked = min(int((edges > 2 * _INK).sum()) for edges in ink) / 3
    if rewritten < max(_LEAST_REWRITTEN * old.size, _LEAST_OF_INK * inked):
        return False
    left, top, width, height = cv2.boundingRect((np.abs(change) > _INK).astype(np.uint8))
    return any(_is_on_paper(page[top : top + height, left : left + width]) for page in (old, new))


def _is_on_paper(patch: Bytes) -> bool:
    """Whether much of it is one even background, as behind text and seldom in a photograph."""
    alike = np.convolve(np.bincount(patch.ravel()), np.ones(2 * _QUIET + 1))
    return bool(alike.max() > _LEAST_PAPER * patch.size)


def _quiet(signatures: Signatures, frame: int, reach: int) -> Mask:
    """The pixels that are far from any movement over `reach` frames from this one."""
    first, last = sorted((frame, frame + reach))
    held = signatures.ends[frame] - signatures.times[frame] > 2
    pages = (
        signatures.fine[frame : frame + 1] if held else signatures.fine[max(0, first) : last + 1]
    )
    return cv2.dilate(np.ptp(pages, axis=0), np.ones((7, 7))) <= _QUIET
