"""The opening of a clip to search by. The file is a user's, so a child process reads it."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from catalog.arrays import Floats, Picture
from catalog.errors import InvalidInput
from catalog.vocabulary import Progress, Span, ignore_progress
from indexer.footage import KEYFRAME_SIDE
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame
from indexer.structure.visual import visual_features
from retrieval.query.alignment import Prints, loudness_during, prints_of

SECONDS_USED = 6.0
MAX_PIXEL_RATE = 600_000_000  # a second; 4K at 60 frames fits

_BURST = 0.2  # seconds by which a clip's frames may run ahead of that rate
_MOST_FRAMES = 1500  # of a clip, whatever times it gives them
_THREADS = 2  # each holds frames of its own
_PROBES = (0.5, 0.15, 0.85)  # how far into the clip the frames lie that look for candidates
_SAME_VIEW = 0.8  # likeness of two of those frames, past which only the first is embedded


class Opening(NamedTuple):
    duration: float
    prints: Prints
    loudness: Floats
    views: list[Picture]  # the probes that differ enough to be embedded
    visual: list[Floats]  # the colour and texture of every probe


def read_opening(path: Path, _progress: Progress = ignore_progress) -> Opening:
    with closing(read_frames(path, threads=_THREADS)) as frames:
        first = next(frames)
        rest = takewhile(lambda frame: frame.time < first.time + SECONDS_USED, frames)
        prints = prints_of(_within_rate(chain([first], islice(rest, _MOST_FRAMES)), first.time))
    duration = min(float(prints.ends[-1]), first.time + SECONDS_USED)
    views, visual = [], []
    seen: list[Floats] = []
    for share in _PROBES:
        time = first.time + share * (duration - first.time)
        with closing(read_frames(path, time, threads=_THREADS)) as frames:
            picture = next(frames, first).picture(KEYFRAME_SIDE)
        look = prints.vectors[prints.times.searchsorted(time, "right") - 1]
        if all(look @ other < _SAME_VIEW for other in seen):
            seen.append(look)
            views.append(picture)
        visual.append(visual_features(picture))
    loudness = loudness_during(path, Span(0, min(duration, SECONDS_USED)))
    return Opening(duration, prints, loudness, views, visual)


def _within_rate(frames: Iterable[Frame], start: float) -> Iterator[Frame]:
    """Goes by the frames themselves, since a header may state any rate."""
    pixels = 0
    for frame in frames:
        pixels += frame.decoded.width * frame.decoded.height
        if pixels > MAX_PIXEL_RATE * (frame.time - start + _BURST):
            raise InvalidInput(
                f"the clip exceeds {MAX_PIXEL_RATE:,} pixels a second; "
                "reduce its size or its frame rate"
            )
        yield frame
