"""Frames that a flash has lit."""

import cv2
import numpy as np

from catalog.arrays import Mask
from indexer.structure.novelty import novelty
from indexer.structure.signatures import Signatures

_LONGEST = 0.3  # seconds
_EDGE, _PEAK = 4.0, 12.0  # levels above the frames around
_WASHED_OUT = 60.0  # levels gained, after which the subject may be past telling
_MOST_DARKENED, _LEAST_LIT = 0.08, 0.3  # of the picture
_SAME_SUBJECT = 0.45


def find_flashes(signatures: Signatures) -> Mask:
    """(n,) True in a brief burst of light. A brief bright picture of something else is a shot."""
    brightness = signatures.brightness
    width = max(1, signatures.frames_in(_LONGEST) // 2) * 2 + 1
    excess = cv2.morphologyEx(brightness, cv2.MORPH_TOPHAT, np.ones((width, 1), np.uint8)).ravel()
    lit = np.zeros(len(signatures), np.bool_)
    for start, stop in runs(excess > _EDGE):
        if start == 0 or stop == len(lit) or excess[start:stop].max() < _PEAK:
            continue
        peak = start + int(excess[start:stop].argmax())
        brief = signatures.times[stop] - signatures.times[start] <= 2 * _LONGEST
        lit[start:stop] = brief and any(_lights(signatures, peak, s) for s in (start - 1, stop))
    return lit


def _lights(signatures: Signatures, peak: int, side: int) -> bool:
    """Whether frame `peak` is frame `side` under more light, which darkens next to nothing."""
    gain = signatures.coarse[peak, ..., 0].astype(np.int16) - signatures.coarse[side, ..., 0]
    if np.mean(gain < -_PEAK) > _MOST_DARKENED or np.mean(gain > _PEAK) < _LEAST_LIT:
        return False
    return bool(gain.mean() > _WASHED_OUT or novelty(signatures, peak, side) < _SAME_SUBJECT)


def runs(mask: Mask) -> list[tuple[int, int]]:
    """Start and stop of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
