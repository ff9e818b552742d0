"""Where an excerpt lies in a stretch of video, by tiny pictures and by its loudness."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, unit_rows
from catalog.storage.locations import Location
from catalog.vocabulary import Span
from indexer.media.pictures import Frame
from indexer.media.sound import read_sound

STEP = 0.02  # seconds between the offsets tried, and between values of a loudness curve
SOUND_RATE = 8000

_SIZE = 32, 24
_FRAME_GAP = 0.03  # seconds; frames that come faster add nothing
_FLAT = 4.0  # levels; less contrast than this is mostly the encoder's noise
_LEAST_OVERLAP = 0.5  # of the excerpt
_OVERHANG_COST = 0.02  # else a few lucky frames at an edge could beat the whole excerpt
_QUIET = 1e-3  # amplitude


class Prints(NamedTuple):
    """Frames as unit vectors, whose product is near 1 for copies of any size and coding."""

    times: Floats  # (frames,) rising
    ends: Floats
    vectors: Floats  # (frames, d)


def prints_of(frames: Iterable[Frame]) -> Prints:
    times: list[float] = []
    pictures, end = [], 0.0
    for frame in frames:
        end = frame.end
        if not times or frame.time - times[-1] >= _FRAME_GAP:
            times.append(frame.time)
            pictures.append(frame.picture_of_size(*_SIZE))
    pixels = np.array(pictures, np.float32).reshape(len(times), 3 * _SIZE[0] * _SIZE[1])
    floor = np.full((len(times), 1), _FLAT * np.sqrt(pixels.shape[1]), np.float32)
    vectors = np.hstack([pixels - pixels.mean(axis=1, keepdims=True), floor])
    return Prints(np.array(times), np.array([*times, end][1:]), unit_rows(vectors))


def picture_agreement(excerpt: Prints, source: Prints, offsets: Floats) -> Floats:
    """For each time at which the excerpt might start: the mean likeness of the frames that meet.

    It is -1 where too little of the excerpt lies within the source.
    """
    likeness = excerpt.vectors @ source.vectors.T
    times = offsets[:, None] + excerpt.times + STEP / 2
    on_show = source.times.searchsorted(times, "right") - 1
    inside = (on_show >= 0) & (times < source.ends[on_show])
    met = likeness[np.arange(len(excerpt.times)), on_show]
    overlap = inside.mean(axis=1)
    mean = (met * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
    return np.where(overlap >= _LEAST_OVERLAP, mean - _OVERHANG_COST * (1 - overlap), -1)


def loudness(samples: Floats) -> Floats:
    """The logarithm of the amplitude in each `STEP` of sound at `SOUND_RATE`."""
    size = round(STEP * SOUND_RATE)
    steps = samples[: len(samples) // size * size].reshape(-1, size)
    curve: Floats = np.log(np.sqrt(np.square(steps).mean(axis=1)) + _QUIET)
    return curve


def loudness_during(path: Location, span: Span) -> Floats:
    blocks = read_sound(path, SOUND_RATE, start=span.start, block_seconds=span.duration)
    with closing(blocks):
        return loudness(next(blocks, np.zeros(0, np.float32)))


def sound_agreement(excerpt: Floats, source: Floats) -> Floats:
    """For each `STEP` into the source at which the excerpt fits: the correlation of the curves."""
    if not 0 < len(excerpt) <= len(source):
        return np.zeros(0)
    windows = np.lib.stride_tricks.sliding_window_view(source, len(excerpt))
    windows, excerpt = windows - windows.mean(axis=1, keepdims=True), excerpt - excerpt.mean()
    spread = np.linalg.norm(windows, axis=1) * np.linalg.norm(excerpt)
    correlation: Floats = windows @ excerpt / (spread + 0.01 * len(excerpt))  # steady sound gives 0
    return correlation
