"""Pushes: the picture slides out by its own width or height, and the next follows behind a seam."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from catalog.arrays import Bytes, Floats
from indexer.structure.signatures import Signatures
from indexer.structure.transitions.spans import Transition

_SLOWEST = 0.2  # pictures a second
_LONGEST_PAUSE = 0.15  # seconds; slow footage is padded with repeated frames
_FEWEST_STEPS = 3
_TRAVEL_SLACK = 0.15  # of the picture; the shots' own motion adds to the push
_SEAM_SLACK = 0.06  # of the picture
_LEAST_SEAM, _SURE_SEAM = 0.55, 0.8  # of its length; in pans, chance edges rarely pass 0.45
_LEAD = 0.15  # of its length, over an edge beside it
_WIDEST_POST = 0.1  # of the picture
_SHARPER = 2  # levels
_THINNING = 4  # every fourth line is enough to tell how far the picture moved
_SUBPIXELS = 8


def find_pushes(signatures: Signatures) -> list[Transition]:
    """In any of four directions. A pan can travel as far, but it has no seam."""
    times, found = signatures.times, []
    for axes in ((0, 1, 2), (0, 2, 1)):
        shifts = _shifts(signatures.luma.transpose(axes)[:, ::_THINNING])
        for way in (1, -1):
            fine = signatures.fine.transpose(axes)[..., ::way]
            for start, stop in _moves(way * shifts, times):
                travelled = np.cumsum(way * shifts[start : stop + 1])
                is_whole = abs(travelled[-1] - 1) < _TRAVEL_SLACK
                if is_whole and _has_seam(fine[start : stop + 1], travelled / travelled[-1]):
                    found.append(_with_margin(start, stop, len(times)))
    return found


def _shifts(frames: Bytes) -> Floats:
    """(n,) how far right each frame lies of the one before, in widths, by phase correlation."""
    width = frames.shape[2]
    spectra = np.fft.rfft(np.diff(frames.astype(np.float32)), width)
    cross = spectra[1:] * spectra[:-1].conj()
    correlation = np.fft.irfft((cross / np.sqrt(np.abs(cross) + 1)).sum(axis=1), _SUBPIXELS * width)
    shifts: Floats = (correlation.argmax(axis=1) / (_SUBPIXELS * width) + 0.5) % 1 - 0.5
    return np.append(0, shifts)


def _moves(shifts: Floats, times: Floats) -> Iterator[tuple[int, int]]:
    """The first and last frame of each run that keeps moving right."""
    moving = 1 + np.flatnonzero(shifts[1:] > _SLOWEST * np.diff(times))
    for run in np.split(moving, 1 + np.flatnonzero(np.diff(times[moving]) > _LONGEST_PAUSE)):
        if len(run) >= _FEWEST_STEPS:
            yield int(run[0]), int(run[-1])


def _has_seam(frames: Bytes, places: Floats) -> bool:
    """Whether a straight edge runs down the middle frames at these shares of their width.

    A post that a pan sweeps past has a second edge as long, so then the seam must be nearly whole.
    """
    inside = np.abs(places - 0.5) < 0.3
    if not inside.any():
        return False
    seam, rival = map(median, zip(*map(_edges_near, frames[inside], places[inside]), strict=True))
    return bool(seam > np.clip(rival + _LEAD, _LEAST_SEAM, _SURE_SEAM))


def _edges_near(frame: Bytes, place: float) -> tuple[float, float]:
    """The longest upright edge at about this place, and the longest beside that one, in heights."""
    jumps = np.abs(frame[:, 2:].astype(np.int16) - frame[:, :-2])
    beside = np.maximum(np.roll(jumps, 3, axis=1), np.roll(jumps, -3, axis=1))
    lengths = (jumps > beside + _SHARPER).mean(axis=0)
    columns, width = np.arange(len(lengths)) + 1.5, frame.shape[1]
    seam = np.argmax(lengths * (np.abs(columns - place * width) < _SEAM_SLACK * width))
    apart = np.abs(columns - columns[seam])
    return lengths[seam], lengths[(apart > 2) & (apart < _WIDEST_POST * width)].max()


def _with_margin(start: int, stop: int, count: int) -> Transition:
    """An eased push begins and ends too slowly to be measured."""
    margin = 1 + (stop - start) // 16
    return Transition(max(1, start - margin), min(count - 1, stop + margin))
