"""Boundary errors of Shotbase, and of PySceneDetect at its best."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.manifest import Entry, read_manifest
from benchmarks.mining.montage import PLAIN_JOINS, Boundary, montage, single_shot_clips
from catalog.shots import Shot
from indexer.media.frames import read_frames
from indexer.quick_shots import read_camera_shots
from ops.bench import Row

CUT_TOLERANCE = 1  # frames
GRADUAL_TOLERANCE = 4  # on each side; the labelled ends are no surer than this

_MONTAGE_SIZE = (384, 216)
_MONTAGE_SHOTS = 100
_SEEDS = {"held out": (3, 4), "tuning": (1, 2)}

Labelled = tuple[Path, list[Boundary]]


class Errors(NamedTuple):
    missed: int
    false: int


def boundary_rows(data: Path, cache: Path) -> list[Row]:
    """For each set, rows for Shotbase and one for the peer setting that does best on that set."""
    from benchmarks.mining.peer import detect_with_every_setting

    rows: list[Row] = []
    for name, split, videos in _sets(data, cache):
        truths = [truth for _, truth in videos]
        labels: Row = {"set": name, "split": split, "boundaries": sum(map(len, truths))}
        for engine, thin in (("shotbase", False), ("shotbase, thinned", True)):
            found = [_boundaries(path, read_camera_shots(path, thin=thin)[0]) for path, _ in videos]
            errors = _total(truths, [[b.first_frame for b in boundaries] for boundaries in found])
            covered, blended = np.sum(list(map(blend_coverage, truths, found)), axis=0)
            rows.append(labels | _scores(engine, errors, f"{covered}/{blended}"))
        runs = [detect_with_every_setting(path) for path, _ in videos]
        peers = {setting: _total(truths, [run[setting] for run in runs]) for setting in runs[0]}
        best = min(peers, key=lambda setting: sum(peers[setting]))
        rows.append(labels | _scores(f"scenedetect {best}", peers[best], ""))
    return rows


def count_errors(truth: Sequence[Boundary], detected: Sequence[int]) -> Errors:
    """`detected` are the first frames of shots, in order. Each can answer one true boundary."""
    unused, missed = list(detected), 0
    for boundary in truth:
        slack = CUT_TOLERANCE if boundary.kind == "cut" else GRADUAL_TOLERANCE
        near = [f for f in unused if boundary.start - slack <= f <= boundary.first_frame + slack]
        if near:
            unused.remove(near[0])
        else:
            missed += 1
    return Errors(missed, len(unused))


def blend_coverage(truth: Sequence[Boundary], found: Sequence[Boundary]) -> tuple[int, int]:
    """Of the frames that show two pictures, how many are marked as such, and how many there are."""
    mixing = [boundary for boundary in truth if boundary.kind in ("dissolve", "wipe")]
    blended, marked = (
        {frame for boundary in boundaries for frame in range(boundary.start, boundary.first_frame)}
        for boundaries in (mixing, found)
    )
    return len(blended & marked), len(blended)


def _sets(data: Path, cache: Path) -> Iterator[tuple[str, str, list[Labelled]]]:
    entries = read_manifest(data, "shots")
    for source in ("published", "model-labelled"):
        if chosen := [_labelled(entry) for entry in entries if entry["label_source"] == source]:
            yield source, "tuning", chosen
    for split, seeds in _SEEDS.items():
        yield "montages", split, montages(data, cache, split, seeds)


def montages(
    data: Path,
    cache: Path,
    split: str,
    seeds: Sequence[int],
    joins: Mapping[str, float] = PLAIN_JOINS,
) -> list[Labelled]:
    clips = single_shot_clips(data)[int(split == "held out") :: 2]
    return [
        montage(clips, cache, seed=seed, shots=_MONTAGE_SHOTS, size=_MONTAGE_SIZE, joins=joins)
        for seed in seeds
    ]


def _labelled(entry: Entry) -> Labelled:
    return entry["path"], [
        Boundary("cut", label["frame"], label["frame"])
        if label["type"] == "cut"
        else Boundary(label["type"], label["start"], label["end"] + 1)
        for label in entry["boundaries"]
    ]


def _boundaries(path: Path, shots: Sequence[Shot]) -> list[Boundary]:
    times = [frame.time for frame in read_frames(path, rough=True)]
    starts = np.searchsorted(times, [shot.blend_start for shot in shots[:-1]]).tolist()
    return [Boundary("", at, shot.first_frame) for at, shot in zip(starts, shots[1:], strict=True)]


def _total(truths: Sequence[list[Boundary]], detections: Sequence[list[int]]) -> Errors:
    return Errors(*np.sum(list(map(count_errors, truths, detections)), axis=0).tolist())


def _scores(engine: str, errors: Errors, blend_covered: str) -> Row:
    return {
        "engine": engine,
        **errors._asdict(),
        "errors": sum(errors),
        "blend_covered": blend_covered,
    }
