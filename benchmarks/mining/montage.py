"""Seeded montages of single-shot clips, whose every boundary is known."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.manifest import read_manifest
from benchmarks.video_files import write_video
from catalog.arrays import Picture
from catalog.errors import InvalidInput
from indexer.media.frames import read_frames
from indexer.models import made_once

RATE = 25
PLAIN_JOINS = {"cut": 0.5, "dissolve": 0.25, "fade": 0.15, "wipe": 0.1}
HARD_JOINS = {"cut": 0.25, "eased dissolve": 0.25, "soft wipe": 0.25, "push": 0.25}

_SOFT_EDGE = 0.3  # of the picture
_DECOYS = {"none": 0.55, "flash": 0.2, "caption": 0.125, "pan": 0.125}
_TRANSITION_FRAMES = (6, 40)
_CLEAR_FRAMES = (25, 75)  # of each shot, between its transitions
_LONGEST_EXCERPT = 5.0  # seconds; a shorter clip plays forwards and backwards in turn


@dataclass(frozen=True, slots=True)
class Boundary:
    """Frames `start` to `first_frame` - 1 are in transition; at a cut there are none."""

    kind: str
    start: int
    first_frame: int


def single_shot_clips(data: Path) -> list[Path]:
    """In name order. The detectors were tuned on every other one, starting with the first."""
    clips = [entry["path"] for entry in read_manifest(data, "general") if entry.get("single_shot")]
    if len(clips) < 4:
        raise InvalidInput(f"montages need four clips marked single_shot; {data} has {len(clips)}")
    return clips


def montage(
    clips: Sequence[Path],
    folder: Path,
    *,
    seed: int,
    shots: int,
    size: tuple[int, int],
    joins: Mapping[str, float] = PLAIN_JOINS,
) -> tuple[Path, list[Boundary]]:
    """An H.264 file in `folder` and its boundaries. It is encoded once and then reused."""
    recipe = [clip.name for clip in clips], seed, shots, size, joins, Path(__file__).read_bytes()
    name = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    video = folder / f"montage-{name}.mp4"

    def write(truth: Path) -> None:
        boundaries: list[Boundary] = []
        random = np.random.default_rng(seed)
        write_video(video, _edit(clips, joins, random, shots, size, boundaries), RATE)
        truth.write_text(json.dumps([asdict(boundary) for boundary in boundaries]))

    truth = made_once(video.with_suffix(".json"), write)
    return video, [Boundary(**entry) for entry in json.loads(truth.read_text())]


def _edit(
    clips: Sequence[Path],
    joins: Mapping[str, float],
    random: np.random.Generator,
    shots: int,
    size: tuple[int, int],
    boundaries: list[Boundary],
) -> Iterator[Picture]:
    """The frames of the montage. `boundaries` is filled on the way."""
    position, clip, join = 0, 0, "cut"
    tail: list[Picture] = []
    for number in range(shots):
        clip = (clip + int(random.integers(1, len(clips)))) % len(clips)
        next_join = _draw(random, joins) if number < shots - 1 else "cut"
        overlap = 0 if next_join == "cut" else int(random.integers(*_TRANSITION_FRAMES))
        lead, clear = len(tail), int(random.integers(*_CLEAR_FRAMES))
        frames = excerpt(clips[clip], lead + clear + overlap, size, random)
        _add_decoy(frames, lead + int(random.integers(6, clear - 14)), random)
        if number:
            boundaries.append(Boundary(join, position, position + lead))
        yield from _transition(join, tail, frames[:lead], random)
        yield from frames[lead : lead + clear]
        position, join, tail = position + lead + clear, next_join, frames[lead + clear :]


def _draw(random: np.random.Generator, chances: Mapping[str, float]) -> str:
    return str(random.choice(list(chances), p=list(chances.values())))


def excerpt(
    clip: Path, count: int, size: tuple[int, int], random: np.random.Generator
) -> list[Picture]:
    """`count` consecutive frames at `RATE`, from a random place near the clip's start."""
    pictures: list[Picture] = []
    with closing(read_frames(clip, threads=1)) as frames:
        for frame in frames:
            if due := round(min(frame.end, _LONGEST_EXCERPT) * RATE) - len(pictures):
                pictures += [frame.picture_of_size(*size)] * due
            if frame.end >= _LONGEST_EXCERPT:
                break
    loop = pictures + pictures[-2:0:-1]
    start = int(random.integers(len(loop)))
    return [loop[(start + index) % len(loop)] for index in range(count)]


def _add_decoy(frames: list[Picture], at: int, random: np.random.Generator) -> None:
    """Something sudden that is no boundary, from frame `at`."""
    height, width = frames[0].shape[:2]
    match _draw(random, _DECOYS):
        case "flash":
            strength = random.uniform(0.4, 1.0)
            for index in range(int(random.integers(1, 5))):
                white = np.full_like(frames[0], 255)
                frames[at + index] = _mix(frames[at + index], white, strength * 0.7**index)
        case "caption":
            colour = random.integers(0, 160, 3).tolist()
            for index in range(at, len(frames)):
                frames[index] = frame = frames[index].copy()
                frame[height * 3 // 4 : height * 19 // 20] = colour
                origin = width // 20, height * 8 // 9
                cv2.putText(frame, "LIVE: EVENING NEWS", origin, 0, height / 300, (255,) * 3, 2)
        case "pan":  # half the picture is in view, and the view crosses it in eight frames
            for index, frame in enumerate(frames):
                left = round(np.interp(index, [at, at + 8], [0, width // 2]))
                view = frame[height // 4 : height * 3 // 4, left : left + width // 2]
                frames[index] = cv2.resize(view, (width, height)).astype(np.uint8, copy=False)


def _transition(
    kind: str, old: list[Picture], new: list[Picture], random: np.random.Generator
) -> Iterator[Picture]:
    turns = int(random.integers(4))
    for index, (before, after) in enumerate(zip(old, new, strict=True), start=1):
        share = index / (len(old) + 1)
        frame = joined(kind, np.rot90(before, turns), np.rot90(after, turns), share)
        yield np.ascontiguousarray(np.rot90(frame, -turns))


def joined(kind: str, before: Picture, after: Picture, share: float) -> Picture:
    """The frame this `share` of the way through a transition. An edge moves down."""
    edge = round(share * len(before))
    match kind:
        case "dissolve":
            return _mix(before, after, share)
        case "eased dissolve":
            return _mix(before, after, share**2 * (3 - 2 * share))
        case "fade":
            light = max(0.0, 1.1 * abs(2 * share - 1) - 0.1)
            return _mix(np.zeros_like(before), before if share < 0.5 else after, light)
        case "wipe":
            return np.vstack([after[:edge], before[edge:]])
        case "soft wipe":
            behind = share * (1 + _SOFT_EDGE) - np.linspace(0, 1, len(before))
            weights = np.clip(behind / _SOFT_EDGE, 0, 1)[:, None, None]
            return np.asarray(before * (1 - weights) + after * weights + 0.5, np.uint8)
        case _:  # a push
            return np.vstack([after[len(after) - edge :], before[: len(before) - edge]])


def _mix(first: Picture, second: Picture, share: float) -> Picture:
    return cv2.addWeighted(first, 1 - share, second, share, 0).astype(np.uint8, copy=False)
