"""Fades to and from a blank frame of any colour."""

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.flashes import runs
from indexer.structure.signatures import Signatures
from indexer.structure.spans import LONGEST_TRANSITION
from indexer.structure.transition import Transition

_BLANK = 2.0  # levels of contrast
_TROUGH = 0.15  # a quick fade through black may miss black, and only dip to this share
_LEAST_RISE = 6.0  # levels of contrast
_LONGEST_TAIL = 0.6  # seconds of near blank that still belong to a fade
_LEVELLED = 0.45  # the share of its mean slope below which a fade has ended
_LEAST_COVER = 0.3  # of the picture


def blank_frames(signatures: Signatures) -> Mask:
    """(n,) True where a frame shows nothing, or is the bottom of a deep dip in contrast."""
    contrast = signatures.contrast
    padded = np.pad(contrast, 6, mode="edge")
    around = np.lib.stride_tricks.sliding_window_view(padded, 13)
    shoulders = np.minimum(around[:, :6].max(axis=1), around[:, 7:].max(axis=1))
    trough: Mask = (contrast == around.min(axis=1)) & (contrast < _TROUGH * shoulders)
    return (contrast < _BLANK) | trough


def find_fades(signatures: Signatures) -> list[Transition]:
    """Each fade out and each fade in by itself: the frames over which contrast falls or rises."""
    contrast, longest = signatures.contrast, max(3, signatures.frames_in(LONGEST_TRANSITION))
    fades = []
    for start, stop in runs(blank_frames(signatures)):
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
