"""Changes of light: a fade to or from a blank frame parts two shots, and a flash does not."""

import cv2
import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.novelty import novelty
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import LONGEST_TRANSITION, Transition, runs

# Fades
_LEAST_RISE = 6.0  # levels of contrast
_LONGEST_TAIL = 0.6  # seconds of near blank that still belong to a fade
_LEVELLED = 0.45  # the share of its mean slope below which a fade has ended
_LEAST_COVER = 0.3  # of the picture

# Flashes
_LONGEST_FLASH = 0.3  # seconds
_EDGE, _PEAK = 4.0, 12.0  # levels above the frames around
_WASHED_OUT = 60.0  # levels gained, after which the subject may be past telling
_MOST_DARKENED, _LEAST_LIT = 0.08, 0.3  # of the picture
_SAME_SUBJECT = 0.45


def find_fades(signatures: Signatures) -> list[Transition]:
    """Each fade out and each fade in by itself: the frames over which contrast falls or rises."""
    contrast, longest = signatures.contrast, max(3, signatures.frames_in(LONGEST_TRANSITION))
    fades = []
    for start, stop in runs(signatures.blank):
        last = start + _fall(contrast[start:stop])
        first = stop - 1 - _fall(contrast[start:stop][::-1])
        if out := _fade(signatures, np.arange(last, -1, -1)[:longest]):
            fades.append(Transition(out[1], out[0] + 1))
        if into := _fade(signatures, np.arange(first, len(contrast))[:longest]):
            fades.append(Transition(into[0], min(into[1] + 1, len(contrast) - 1)))
    return fades


def _fade(signatures: Signatures, outwards: Ints) -> tuple[int, int] | None:
    """The faintest and the fullest frame of a fade, among these that lead away from a blank."""
    contrast = signatures.contrast[outwards]
    faint = int(np.argmax(contrast > contrast[0] + _LEAST_RISE))
    steepens = np.ptp(contrast[faint : faint + 4]) / 3 > 3 * _LEAST_RISE / max(faint, 1)
    if steepens and faint > max(3, signatures.frames_in(_LONGEST_TAIL)):  # a dim title on black
        outwards, contrast = outwards[faint - 3 :], contrast[faint - 3 :]
    length = _rise(contrast)
    if length < 2 or contrast[length] - contrast[0] < _LEAST_RISE:
        return None
    if np.diff(contrast[: length + 1]).max() > 0.85 * (contrast[length] - contrast[0]):
        return None
    # Something that moves into an empty frame also raises contrast, but not everywhere at once.
    first, full = signatures.luma[outwards[[0, length]]].astype(np.float32)
    covers = np.mean(np.abs(full - first) > 3) > _LEAST_COVER
    return (int(outwards[0]), int(outwards[length])) if covers else None


def _fall(contrast: Floats) -> int:
    """The steps for which contrast goes on falling, once it already counts as blank."""
    return int(np.argmin(np.append(np.diff(contrast) < -0.1, False)))


def _rise(contrast: Floats) -> int:
    """The steps after which contrast stops rising at anything like its rate so far."""
    for length in range(1, len(contrast) - 1):
        risen = contrast[length] - contrast[0]
        ahead = contrast[length + 1 : length + 4]
        slope = ((ahead - contrast[length]) / np.arange(1, len(ahead) + 1)).max()
        if slope < max(_LEVELLED * risen / length, 0.02):
            return length
    return len(contrast) - 1


def find_flashes(signatures: Signatures) -> Mask:
    """(n,) True in a brief burst of light. A brief bright picture of something else is a shot."""
    brightness = signatures.brightness
    width = max(1, signatures.frames_in(_LONGEST_FLASH) // 2) * 2 + 1
    excess = cv2.morphologyEx(brightness, cv2.MORPH_TOPHAT, np.ones((width, 1), np.uint8)).ravel()
    lit = np.zeros(len(signatures), np.bool_)
    for start, stop in runs(excess > _EDGE):
        if start == 0 or stop == len(lit) or excess[start:stop].max() < _PEAK:
            continue
        peak = start + int(excess[start:stop].argmax())
        brief = signatures.times[stop] - signatures.times[start] <= 2 * _LONGEST_FLASH
        lit[start:stop] = brief and any(_lights(signatures, peak, s) for s in (start - 1, stop))
    return lit


def _lights(signatures: Signatures, peak: int, side: int) -> bool:
    """Whether frame `peak` is frame `side` under more light, which darkens next to nothing."""
    gain = signatures.coarse[peak, ..., 0].astype(np.int16) - signatures.coarse[side, ..., 0]
    if np.mean(gain < -_PEAK) > _MOST_DARKENED or np.mean(gain > _PEAK) < _LEAST_LIT:
        return False
    return bool(gain.mean() > _WASHED_OUT or novelty(signatures, peak, side) < _SAME_SUBJECT)
