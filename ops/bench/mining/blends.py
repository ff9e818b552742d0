"""What is shown of a denied shot, above all in the transitions on each side of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from catalog.arrays import Floats, Ints
from catalog.shots import Shot
from indexer.footage import read_footage
from ops.bench import Row
from ops.bench.mining.boundaries import GRADUAL_TOLERANCE, montages
from ops.bench.mining.denials import open_frames
from ops.bench.mining.keyframes import Embed
from ops.bench.mining.montage import HARD_JOINS, PLAIN_JOINS, RATE, Boundary


def blend_rows(data: Path, cache: Path, embed: Embed) -> list[Row]:
    """Counts over the held-out montages, as they are mined."""
    rows: list[Row] = []
    for name, joins in (("plain", PLAIN_JOINS), ("hard", HARD_JOINS)):
        counts = Counter[str]()
        for path, truth in montages(data, cache, "held out", joins):
            footage = read_footage(path, embed, lambda picture: None)
            counts.update(deny_each_shot(truth, footage.shots, footage.keyframe_times))
        rows.append({"transitions": name, **counts})
    return rows


def deny_each_shot(
    truth: Sequence[Boundary], shots: Sequence[Shot], keyframe_times: Floats
) -> dict[str, int]:
    """Denies each true shot in turn, as a rule would: by the parts that have a keyframe in it.

    A frame is *shown* if any denial of a shot that it shows leaves it open. A clean frame is
    *marked* if any denial withholds it from a part that is permitted.
    """
    starts = [shot.first_frame for shot in shots]
    frames = np.arange(round(shots[-1].end * RATE))
    part_of = np.searchsorted(starts, frames, "right") - 1
    keyframes = np.rint(keyframe_times * RATE).astype(int)
    older, newer = _true_shots(truth, frames)
    clean = older == newer
    shown, marked = np.zeros((2, len(frames)), np.bool_)
    for denied in range(len(truth) + 1):
        showing = (older == denied) | (newer == denied)
        permitted = np.ones(len(shots), np.bool_)
        permitted[part_of[keyframes[(showing & clean)[keyframes]]]] = False
        is_open = open_frames(shots, permitted, frames / RATE)
        shown |= showing & is_open
        marked |= clean & ~showing & ~is_open & permitted[part_of]
    missed = ~clean & np.isin(older, _missed(truth, shots))
    counted = {
        "blended": ~clean & ~missed,
        "blended_shown": ~clean & ~missed & shown,
        "missed": missed,
        "missed_shown": missed & shown,
        "clean": clean,
        "clean_shown": clean & shown,
        "clean_marked": marked,
    }
    return {name: int(mask.sum()) for name, mask in counted.items()}


def _true_shots(truth: Sequence[Boundary], frames: Ints) -> tuple[Ints, Ints]:
    """The first and the last shot that each frame shows. A fade shows one and then the other."""
    middles = [(b.start + b.first_frame) // 2 for b in truth]
    edges = [
        (middle, middle) if boundary.kind == "fade" else (boundary.first_frame, boundary.start)
        for boundary, middle in zip(truth, middles, strict=True)
    ]
    older, newer = (np.searchsorted(column, frames, "right") for column in np.transpose(edges))
    return older, newer


def _missed(truth: Sequence[Boundary], shots: Sequence[Shot]) -> list[int]:
    """The transitions that no boundary between shots or parts comes near."""
    begun, ended = np.rint([(s.blend_start * RATE, s.end * RATE) for s in shots])[:-1].T
    begun, ended = begun - GRADUAL_TOLERANCE, ended + GRADUAL_TOLERANCE
    near = [((begun <= b.first_frame) & (b.start <= ended)).any() for b in truth]
    return [number for number, is_near in enumerate(near) if not is_near]
