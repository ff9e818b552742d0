"""Scene detection against published boundaries, beside the paper's method and equal splitting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.manifest import read_manifest
from catalog.arrays import Floats, Ints, unit_rows
from catalog.errors import InvalidInput
from catalog.shots import Shot
from indexer.structure.labels import renumber
from indexer.structure.mining import mine_as_published, mine_structure
from indexer.structure.scenes import SCENES_PER_SHOT
from indexer.structure.similarity import ShotFeatures, cosine
from indexer.structure.visual import VISUAL_SIZE, st_sim

_FRAME_RATE = 25  # the files give frames only, and the methods use only relative durations
_TUNING, _HELD_OUT = "tuning", "held out"


class Scores(NamedTuple):
    precision: float  # the share of detected scenes that lie within one true scene (Eq. 20)
    compression_rate: float  # detected scenes per shot (Eq. 21)
    f_score: float  # the harmonic mean of coverage and of one minus overflow


@dataclass(frozen=True, slots=True)
class _LabelledVideo:
    features: ShotFeatures
    truth: Ints


def scene_rows(data: Path) -> list[dict[str, str | float]]:
    """Mean scores for each set, split and method. In name order, every other video is held out."""
    sets = _read_sets(data)
    rows: list[dict[str, str | float]] = []
    for split, (name, videos), (method, detect) in product(
        (_HELD_OUT, _TUNING), sets.items(), _METHODS.items()
    ):
        if chosen := videos[int(split == _HELD_OUT) :: 2]:
            means = np.mean([score(video.truth, detect(video.features)) for video in chosen], 0)
            labels = {"set": name, "split": split, "method": method}
            scores = Scores(*means.round(3).tolist())
            rows.append({**labels, "videos": len(chosen), **scores._asdict()})
    return rows


def score(truth: Ints, detected: Ints) -> Scores:
    """Both give each shot's scene, numbered from 0 in time order.

    A true scene's coverage is its largest part in one detected scene. Its overflow is the share
    of its two neighbours that lies in detected scenes which touch it. Both count shots.
    """
    shared = np.zeros((truth.max() + 1, detected.max() + 1))
    np.add.at(shared, (truth, detected), 1)
    sizes = shared.sum(axis=1)
    neighbours = np.eye(len(sizes), k=1) + np.eye(len(sizes), k=-1)
    spilled = ((shared > 0) * (neighbours @ shared)).sum(axis=1)
    contained = 1 - np.average(spilled / np.maximum(neighbours @ sizes, 1), weights=sizes)
    coverage = shared.max(axis=1).sum() / len(truth)
    return Scores(
        precision=float((np.count_nonzero(shared, axis=0) == 1).mean()),
        compression_rate=shared.shape[1] / len(truth),
        f_score=float(2 * coverage * contained / (coverage + contained)),
    )


def _paper_on_colour(features: ShotFeatures) -> Ints:
    def similarity(first: Ints, second: Ints) -> Floats:
        return st_sim(features.visual[first], features.visual[second])

    return mine_as_published(similarity, features.durations()).scene


def _equal_parts(features: ShotFeatures) -> Ints:
    count = len(features)
    return np.arange(count) * max(1, int(SCENES_PER_SHOT * count)) // count


_METHODS: dict[str, Callable[[ShotFeatures], Ints]] = {
    "shotbase": lambda features: mine_structure(features).scene,
    "paper, colour": _paper_on_colour,
    "paper, embeddings": lambda f: mine_as_published(cosine(f.appearance()), f.durations()).scene,
    "equal parts": _equal_parts,
}


def _read_sets(data: Path) -> dict[str, list[_LabelledVideo]]:
    paths = [entry["path"] for entry in read_manifest(data, "scenes")]
    if len(paths) < 2:
        raise InvalidInput(f"{data} lists fewer than two videos of the kind 'scenes'")
    videos = [_read_video(path) for path in paths]
    means = np.array([video.features.appearance().mean(axis=0) for video in videos])
    unrelated = 1 - float((means @ means.T)[np.triu_indices(len(means), 1)].mean())
    sets: dict[str, list[_LabelledVideo]] = {}
    for path, video in zip(paths, videos, strict=True):
        calibrated = _LabelledVideo(replace(video.features, unrelated=unrelated), video.truth)
        sets.setdefault(path.stem.rstrip("0123456789").upper(), []).append(calibrated)
    return sets


def _read_video(path: Path) -> _LabelledVideo:
    """VGG19 features stand in for the embedding, and a hue histogram for colour and texture."""
    with np.load(path) as file:
        frames = file["shots"]
        semantic = unit_rows(np.sqrt(file["vgg19"].astype(np.float32)))
        hues = file.get("hue_hist", np.ones((len(frames), 1)))
        if "scene_first_shot" in file:
            truth = np.searchsorted(file["scene_first_shot"], np.arange(len(frames)), "right")
        else:  # a shot belongs to the scene that holds its middle
            truth = np.searchsorted(np.sort(file["scene_frames"][:, 0]), frames.mean(1), "right")
    visual = np.zeros((len(frames), VISUAL_SIZE), np.float32)
    visual[:, : hues.shape[1]] = hues / np.maximum(hues.sum(axis=1, keepdims=True), 1)
    times = (frames + np.array([0, 1])) / _FRAME_RATE
    shots = [Shot(int(f), s, e, e) for f, (s, e) in zip(frames[:, 0], times.tolist(), strict=True)]
    return _LabelledVideo(ShotFeatures(shots, visual, semantic), renumber(truth))
