"""What is shown of a denied shot, above all in the transitions on each side of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.mining.boundaries import montages
from benchmarks.mining.denials import open_frames
from benchmarks.mining.keyframes import Embed
from benchmarks.mining.montage import HARD_JOINS, PLAIN_JOINS, RATE, Boundary
from catalog.arrays import Floats, Ints
from catalog.shots import Shot
from indexer.footage import read_footage
from ops.bench import Row

_SEEDS = (7, 8)
_TOO_MUCH = 0.1  # of a frame
# The share of a keyframe that a shot must make up for a rule to notice it there.
_NOTICED = {"half": 0.5, "whole": 1.0}


def blend_rows(data: Path, cache: Path, embed: Embed) -> list[Row]:
    """Counts of frames over the held-out montages, as they are mined."""
    rows: list[Row] = []
    for name, joins in (("plain", PLAIN_JOINS), ("hard", HARD_JOINS)):
        counts = {noticed: Counter[str]() for noticed in _NOTICED}
        for path, truth in montages(data, cache, "held out", _SEEDS, joins):
            mined = read_footage(path, embed, lambda picture: None)
            for noticed, share in _NOTICED.items():
                counts[noticed].update(
                    deny_each_shot(truth, mined.shots, mined.keyframe_times, share)
                )
        rows += [{"transitions": name, "noticed": key, **found} for key, found in counts.items()]
    return rows


def deny_each_shot(
    truth: Sequence[Boundary], shots: Sequence[Shot], keyframe_times: Floats, noticed: float
) -> dict[str, int]:
    """Denies each true shot in turn, as a rule would: by the parts in whose keyframes it shows.

    Open frames that hold over a tenth of the denied shot are *shown*, or *unseen* if it has no
    keyframe. A clean frame of another shot is *marked* if it is withheld, in whichever part.
    """
    frames = np.arange(round(shots[-1].end * RATE))
    part_of = np.searchsorted([shot.first_frame for shot in shots], frames, "right") - 1
    keyframes = np.rint(keyframe_times * RATE).astype(int)
    clean, shown, unseen, marked = np.zeros((4, len(frames)), np.bool_)
    for share in _shares(truth, frames):
        permitted = np.ones(len(shots), np.bool_)
        permitted[part_of[keyframes[share[keyframes] >= noticed]]] = False
        is_open = open_frames(shots, permitted, frames / RATE)
        leaked = unseen if permitted.all() else shown
        leaked |= (share > _TOO_MUCH) & is_open
        marked |= (share == 0) & ~is_open
        clean |= share == 1
    counted = {
        "blended": ~clean,
        "blended_shown": ~clean & shown & ~unseen,
        "blended_unseen": ~clean & unseen,
        "clean": clean,
        "clean_shown": clean & shown,
        "clean_unseen": clean & unseen,
        "clean_marked": clean & marked,
    }
    return {name: int(mask.sum()) for name, mask in counted.items()}


def _shares(truth: Sequence[Boundary], frames: Ints) -> Iterator[Floats]:
    """For each true shot, how much of each frame it makes up. A fade shows one, then the other."""
    arrived: Floats = np.ones(len(frames))
    for boundary in truth:
        way = np.interp(frames, (boundary.start - 1, boundary.first_frame), (0, 1))
        left = way.round() if boundary.kind == "fade" else way
        yield arrived - left
        arrived = left
    yield arrived
