"""Fades to and from a blank frame of any colour."""

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from indexer.structure.flashes import runs
from indexer.structure.signatures import Signatures
from indexer.structure.transition import Transition

_BLANK = 2.0  # levels of contrast
_TROUGH = 0.15  # a quick fade through black may miss black, and only dip to this share
_LEAST_RISE = 6.0  # levels of contrast
_LONGEST = 3.0  # seconds
_LEVELLED = 0.3  # the share of its mean slope below which a fade has ended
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
    contrast, longest = signatures.contrast, max(3, signatures.frames_in(_LONGEST))
    fades = []
    for start, stop in runs(blank_frames(signatures)):
        floor = contrast[start:stop].min()
        darkest = start + np.flatnonzero(contrast[start:stop] <= floor + 0.3)
        last, first = int(darkest[0]), int(darkest[-1])
        if length := _fade_length(signatures, np.arange(last, -1, -1)[:longest]):
            fades.append(Transition(last - length, last + 1))
        if length := _fade_length(signatures, np.arange(first, len(contrast))[:longest]):
            fades.append(Transition(first, min(first + length + 1, len(contrast) - 1)))
    return fades


def _fade_length(signatures: Signatures, outwards: Ints) -> int:
    """Steps from a blank frame to the full picture; 0 unless it is a fade."""
    contrast = signatures.contrast[outwards]
    length = _rise(contrast)
    if length < 2 or contrast[length] - contrast[0] < _LEAST_RISE:
        return 0
    if np.diff(contrast[: length + 1]).max() > 0.85 * (contrast[length] - contrast[0]):
        return 0
    # Something that moves into an empty frame also raises contrast, but not everywhere at once.
    first, full = signatures.luma[outwards[[0, length]]].astype(np.float32)
    return length if np.mean(np.abs(full - first) > 3) > _LEAST_COVER else 0


def _rise(contrast: Floats) -> int:
    """The steps after which contrast stops rising at anything like its rate so far."""
    for length in range(1, len(contrast) - 1):
        risen = contrast[length] - contrast[0]
        ahead = contrast[length + 1 : length + 4]
        slope = ((ahead - contrast[length]) / np.arange(1, len(ahead) + 1)).max()
        if slope < max(_LEVELLED * risen / length, 0.02):
            return length
    return len(contrast) - 1
