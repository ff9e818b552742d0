"""Giving each shot a keyframe of each region that it shows, from a frame of its own."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.shots import Shot
from catalog.spans import TOLERANCE
from indexer.media.pictures import Frame
from indexer.mined import Keyframes
from indexer.regions.crops import Cropper
from indexer.regions.edges import FRAME, Glance
from indexer.regions.tracking import Sighting


class Placement(NamedTuple):
    time: float
    shot: int
    box: Ints
    row: int | None  # of its embedding; None if no frame of the shot is known to hold that picture


def place_sightings(
    shots: Sequence[Shot], sightings: Sequence[Sighting]
) -> tuple[list[Shot], list[Placement]]:
    """The shots, and a place in each for each region that it shows.

    Where a region fades in or out within a neighbour of those shots, the blend between them grows.
    """
    start, end, blend_start, blend_in = np.array(
        [(s.start, s.end, s.blend_start, s.blend_in) for s in shots]
    ).T
    placements: list[Placement] = []
    for sighting in sightings:
        comes, goes = sighting.comes, sighting.goes
        showing = _showing(shots, start, sighting)
        placements += [_placement(sighting, shots[number], number) for number in showing]
        if (before := showing.start - 1) >= 0:
            blend_start[before] = np.clip(comes.earliest, start[before], blend_start[before])
        if (after := showing.stop) < len(shots):
            latest = min(goes.latest, end[after])
            blend_in[after] = max(blend_in[after], latest - start[after])
    widened = [
        replace(shot, blend_start=begins, blend_in=lasts)
        for shot, begins, lasts in zip(shots, blend_start.tolist(), blend_in.tolist(), strict=True)
    ]
    return widened, sorted(placements, key=lambda placement: placement.time)


def embed_missing(
    placements: Sequence[Placement], cropper: Cropper, frame_at: Callable[[float], Frame]
) -> list[Placement]:
    """Looks at the video again, so that no shot can be found by what only another one shows."""
    frame_at = lru_cache(maxsize=1)(frame_at)

    def embedded(placement: Placement) -> Placement:
        frame = frame_at(placement.time)
        row = cropper.crop(frame, Glance.of(frame), placement.box).row
        return placement._replace(time=frame.time, row=row)

    return [embedded(one) if one.row is None else one for one in placements]


def region_keyframes(placements: Sequence[Placement], embeddings: Floats) -> Keyframes:
    return Keyframes(
        np.array([one.shot for one in placements], np.int64),
        np.array([one.time for one in placements]),
        embeddings[np.array([one.row for one in placements], np.int64)],
        (np.reshape([one.box for one in placements], (-1, 4)) / FRAME).astype(np.float32),
    )


def _placement(sighting: Sighting, shot: Shot, number: int) -> Placement:
    """A frame that holds what was embedded, or else the one nearest to it that is in no blend."""
    first, stop = shot.start + shot.blend_in, shot.blend_start
    if max(first, sighting.comes.time) >= min(stop, sighting.goes.time):
        first, stop = shot.span
    times = sighting.times
    at = bisect_left(times, first - TOLERANCE)
    if at < len(times) and times[at] < stop - TOLERANCE:
        return Placement(times[at], number, sighting.box, sighting.row)
    nearest = min(max(times[0], first + TOLERANCE), stop - TOLERANCE)
    return Placement(nearest, number, sighting.box, None)


def _showing(shots: Sequence[Shot], starts: Floats, sighting: Sighting) -> range:
    """The shots that show it, but for one at either end where it only fades or is in a blend."""
    comes, goes = sighting.comes.time + TOLERANCE, sighting.goes.time - TOLERANCE
    first, last = (np.searchsorted(starts, [comes, max(comes, goes)], "right") - 1).clip(0).tolist()
    opening, closing = shots[first], shots[last]
    fades_in = opening.start <= sighting.comes.earliest and opening.end <= sighting.comes.latest
    fades_out = sighting.goes.earliest <= closing.start and sighting.goes.latest <= closing.end
    first += first < last and (fades_in or opening.blend_start <= comes)
    last -= first < last and (fades_out or goes <= closing.start + closing.blend_in)
    return range(first, last + 1)
