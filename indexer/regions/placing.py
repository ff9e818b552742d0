"""Giving each sighting of a region to the shots that show it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from catalog.arrays import Floats
from catalog.shots import Shot
from catalog.spans import TOLERANCE
from indexer.mined import Keyframes
from indexer.regions.tracking import Sighting


def place_sightings(
    shots: Sequence[Shot], sightings: Sequence[Sighting], embeddings: Floats
) -> tuple[list[Shot], Keyframes]:
    """The shots, and a keyframe in each for each region that it shows.

    Where a region fades in or out within a neighbour of those shots, the blend between them grows.
    """
    start, end, blend_start, blend_in = np.array(
        [(s.start, s.end, s.blend_start, s.blend_in) for s in shots]
    ).T
    rows: list[tuple[int, int]] = []
    times: list[float] = []
    for number, sighting in enumerate(sightings):
        comes, goes = sighting.comes, sighting.goes
        showing = _showing(shots, start, sighting)
        for shot in showing:
            is_in_shot = start[shot] <= sighting.time < end[shot]
            rows.append((shot, number))
            times.append(sighting.time if is_in_shot else max(start[shot], comes.time))
        if (before := showing.start - 1) >= 0:
            blend_start[before] = np.clip(comes.earliest, start[before], blend_start[before])
        if (after := showing.stop) < len(shots):
            latest = min(goes.latest, end[after])
            blend_in[after] = max(blend_in[after], latest - start[after])
    shot_rows, numbers = np.array(rows, np.int64).reshape(-1, 2).T
    regions = np.array([s.region for s in sightings], np.float32).reshape(-1, 4)
    vectors = embeddings[[sightings[number].row for number in numbers]]
    widened = [
        replace(shot, blend_start=begins, blend_in=lasts)
        for shot, begins, lasts in zip(shots, blend_start.tolist(), blend_in.tolist(), strict=True)
    ]
    return widened, Keyframes(shot_rows, np.array(times), vectors, regions[numbers])


def _showing(shots: Sequence[Shot], starts: Floats, sighting: Sighting) -> range:
    """The shots that show it, but for one at either end that does so only in a blend."""
    comes, goes = sighting.comes.time + TOLERANCE, sighting.goes.time - TOLERANCE
    first, last = (np.searchsorted(starts, [comes, max(comes, goes)], "right") - 1).clip(0).tolist()
    first += first < last and shots[first].blend_start <= comes
    last -= first < last and goes <= shots[last].start + shots[last].blend_in
    return range(first, last + 1)
