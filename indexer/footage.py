"""The picture pass: one decode of a video, from which come its shots, keyframes and features."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from catalog.arrays import Floats, Ints, Picture
from catalog.shots import Shot
from catalog.vocabulary import Progress, ignore_progress
from indexer.media.damage import Damage
from indexer.media.frames import probe, read_frames
from indexer.media.pictures import Frame
from indexer.mined import Keyframes
from indexer.rows import Rows
from indexer.structure.camera_shots import extend_shots, follow_shots
from indexer.structure.guard_bands import with_guard_bands
from indexer.structure.keyframes import OPENING, Keyframe, KeyframePicker, is_candidate
from indexer.structure.parts import divide_takes, representatives
from indexer.structure.signatures import Sample, sample
from indexer.structure.similarity import ShotFeatures
from indexer.structure.visual import visual_features

KEYFRAME_SIDE = 480  # pixels, on the long side

_MOST_WAITING = 16  # keyframes queued for embedding
_MOST_PIXELS_HELD = 1920 * 1088  # a larger candidate is reduced at once, to save memory

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Footage(Generic[T]):
    """What the pictures of a video hold: n shots and k keyframes, at least one in every shot."""

    duration: float
    width: int
    height: int
    has_sound: bool
    damage: str | None  # such as "cut short at 0:01:12.4"
    shots: list[Shot]  # camera shots, the long ones divided into parts
    keyframe_times: Floats  # (k,)
    keyframe_shots: Ints  # (k,) rising
    embeddings: Floats  # (k, dimensions)
    inspections: list[T]  # (k,)
    representative: Ints  # (n,) a keyframe of each shot
    visual: Floats  # (n, 266) of the representatives

    @property
    def keyframes(self) -> Keyframes:
        return Keyframes.of_frames(self.keyframe_shots, self.keyframe_times, self.embeddings)

    def features(self) -> ShotFeatures:
        return ShotFeatures(self.shots, self.visual, self.keyframes.mean_per_shot())


def read_footage(
    path: Path,
    embed: Callable[[Picture], Floats],
    inspect: Callable[[Picture], T],
    progress: Progress = ignore_progress,
) -> Footage[T]:
    """`embed` and `inspect` see each keyframe once. `embed` runs on a thread beside the decoder."""
    info, damage = probe(path), Damage()
    takes: list[Shot] = []
    keyframes, inspections = [], []
    visual, embedded = Rows(), Rows()
    waiting: deque[Future[Floats]] = deque()
    with ThreadPoolExecutor(1) as pool, closing(read_frames(path, damage=damage)) as frames:
        for keyframe, picture in _keyframes(path, frames, takes):
            waiting.append(pool.submit(embed, picture))
            keyframes.append(keyframe)
            inspections.append(inspect(picture))
            visual.append(visual_features(picture))
            if len(waiting) > _MOST_WAITING:
                embedded.append(waiting.popleft().result())
            if info.stated_duration:
                progress(min(keyframes[len(embedded)].time / info.stated_duration, 1))
        for future in waiting:
            embedded.append(future.result())
    embeddings = embedded.matrix()
    shots, keyframe_shots = divide_takes(takes, keyframes, embeddings)
    representative = representatives(keyframes, keyframe_shots)
    shots = with_guard_bands(shots)
    shots[0] = replace(shots[0], start=info.start)  # with any sound that precedes the pictures
    progress(1)
    return Footage(
        duration=shots[-1].end,
        width=info.width,
        height=info.height,
        has_sound=info.has_sound,
        damage=damage.describe(),
        shots=shots,
        keyframe_times=np.array([keyframe.time for keyframe in keyframes]),
        keyframe_shots=keyframe_shots,
        embeddings=embeddings,
        inspections=inspections,
        representative=representative,
        visual=visual.matrix()[representative],
    )


def _keyframes(
    path: Path, frames: Iterable[Frame], takes: list[Shot]
) -> Iterator[tuple[Keyframe, Picture]]:
    """Each keyframe with its picture. `takes` is filled on the way."""
    candidates, picker = _Candidates(path), KeyframePicker()
    for stretch in follow_shots(map(candidates.take, frames)):
        extend_shots(takes, stretch)
        yield from ((k, candidates.picture(k.time)) for k in picker.feed(stretch))
        candidates.forget_before(takes[-1].blend_start - OPENING)
    yield from ((k, candidates.picture(k.time)) for k in picker.close_shot())


class _Candidates:
    """The few frames a second that may yet become keyframes, kept until that is decided."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: dict[float, Frame | Picture] = {}

    def take(self, frame: Frame) -> Sample:
        if is_candidate(frame.time, frame.end):
            large = frame.decoded.width * frame.decoded.height > _MOST_PIXELS_HELD
            self._held[frame.time] = frame.picture(KEYFRAME_SIDE) if large else frame
        return sample(frame)

    def picture(self, time: float) -> Picture:
        held = self._held.get(time)
        if held is None:  # a shot so short that it falls between two candidates
            with closing(read_frames(self._path, time)) as frames:
                held = next(frames)
        return held.picture(KEYFRAME_SIDE) if isinstance(held, Frame) else held

    def forget_before(self, time: float) -> None:
        self._held = {key: held for key, held in self._held.items() if key >= time}
