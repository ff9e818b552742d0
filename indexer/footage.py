"""The picture pass: one decode of a video, from which come its shots, keyframes and features."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from catalog.arrays import Floats, Ints, Picture
from catalog.shots import Shot
from catalog.storage.locations import Location
from catalog.vocabulary import Progress, Span, ignore_progress
from indexer.media.damage import Damage
from indexer.media.frames import probe, read_frames
from indexer.media.pictures import Frame
from indexer.mined import Keyframes
from indexer.regions.crops import Cropper
from indexer.regions.placing import embed_missing, place_sightings, region_keyframes
from indexer.regions.tracking import RegionTracker
from indexer.rows import Rows
from indexer.structure.blends import BlendMeter
from indexer.structure.camera_shots import extend_shots, follow_shots
from indexer.structure.keyframes import OPENING, Keyframe, KeyframePicker, is_candidate
from indexer.structure.parts import blend_parts, divide_takes, representatives
from indexer.structure.signatures import Sample, sample
from indexer.structure.similarity import ShotFeatures
from indexer.structure.visual import visual_features

KEYFRAME_SIDE = 480  # pixels, on the long side

_MOST_WAITING = 16  # keyframes queued for embedding
_MOST_PIXELS_HELD = 1920 * 1088  # a larger candidate is reduced at once, to save memory

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Footage(Generic[T]):
    """What the pictures of a video hold: n shots, and k whole keyframes, at least one in each."""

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
    regional: Keyframes  # those of insets and other regions

    @property
    def keyframes(self) -> Keyframes:
        """Of whole frames and of regions."""
        whole = Keyframes.of_frames(self.keyframe_shots, self.keyframe_times, self.embeddings)
        return whole.merged(self.regional)

    def features(self) -> ShotFeatures:
        return ShotFeatures(self.shots, self.visual, self.keyframes.mean_per_shot())


def read_footage(
    path: Location,
    embed: Callable[[Picture], Floats],
    inspect: Callable[[Picture], T],
    progress: Progress = ignore_progress,
) -> Footage[T]:
    """`inspect` sees each whole keyframe. `embed` sees those and the regions, on its own thread."""
    info, damage = probe(path), Damage()
    keyframes, rows, inspections, visual = [], [], [], Rows()
    with ThreadPoolExecutor(1) as pool, closing(read_frames(path, damage=damage)) as frames:
        queue = _EmbeddingQueue(lambda picture: pool.submit(embed, picture))
        cropper = Cropper(queue.add)
        scan = _Scan(path, cropper)
        for keyframe, picture in scan.keyframes(frames):
            rows.append(queue.add(picture))
            keyframes.append(keyframe)
            inspections.append(inspect(picture))
            visual.append(visual_features(picture))
            if info.stated_duration:
                done = keyframes[min(bisect_left(rows, len(queue.done)), len(rows) - 1)]
                progress(min(done.time / info.stated_duration, 1))
        embeddings = queue.finish()[rows]  # a copy, so that more rows can follow
        shots, keyframe_shots = divide_takes(scan.takes, keyframes, embeddings)
        shots, keyframe_shots = blend_parts(shots, keyframe_shots, scan.meter.blends)
        shots, placements = place_sightings(shots, scan.tracker.sightings)
        placements = embed_missing(placements, cropper, partial(_frame_at, path))
        regional = region_keyframes(placements, queue.finish())
    representative = representatives(shots, keyframes, keyframe_shots)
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
        regional=regional,
    )


def _frame_at(path: Location, time: float) -> Frame:
    with closing(read_frames(path, time)) as frames:
        return next(frames)


class _Scan:
    """Hands each frame to all that follow the video: for takes, keyframes, blends and regions."""

    def __init__(self, path: Location, cropper: Cropper) -> None:
        self.takes: list[Shot] = []
        self.meter = BlendMeter()
        self.tracker = RegionTracker(cropper)
        self._picker = KeyframePicker(self.tracker.entrances)
        self._candidates = _Candidates(path)

    def keyframes(self, frames: Iterable[Frame]) -> Iterator[tuple[Keyframe, Picture]]:
        """Each whole keyframe with its picture."""
        for stretch in follow_shots(self._samples(frames)):
            extend_shots(self.takes, stretch)
            self.meter.feed(stretch)
            yield from map(self._taken, self._picker.feed(stretch))
            self._candidates.forget_before(self.takes[-1].blend_start - OPENING)
        yield from map(self._taken, self._picker.close_shot())
        self.meter.finish()

    def _samples(self, frames: Iterable[Frame]) -> Iterator[Sample]:
        for frame in frames:
            self._candidates.offer(frame)
            self.tracker.feed(frame, taken := sample(frame))
            yield taken
        self.tracker.finish()

    def _taken(self, keyframe: Keyframe) -> tuple[Keyframe, Picture]:
        change = keyframe.change
        if change and not change.of_region and (change.distinct or change.is_gradual):
            self.meter.expect(Span(change.blend_start, change.start))
        return keyframe, self._candidates.picture(keyframe.time)


class _EmbeddingQueue:
    """Lets the model fall a few pictures behind the decoder."""

    def __init__(self, submit: Callable[[Picture], Future[Floats]]) -> None:
        self.done = Rows()
        self._submit = submit
        self._waiting: deque[Future[Floats]] = deque()

    def add(self, picture: Picture) -> int:
        """Returns the row that its embedding will have."""
        self._waiting.append(self._submit(picture))
        if len(self._waiting) > _MOST_WAITING:
            self.done.append(self._waiting.popleft().result())
        return len(self.done) + len(self._waiting) - 1

    def finish(self) -> Floats:
        while self._waiting:
            self.done.append(self._waiting.popleft().result())
        return self.done.matrix()


class _Candidates:
    """The few frames a second that may yet become keyframes, kept until that is decided."""

    def __init__(self, path: Location) -> None:
        self._path = path
        self._held: dict[float, Frame | Picture] = {}

    def offer(self, frame: Frame) -> None:
        if is_candidate(frame.time, frame.end):
            large = frame.decoded.width * frame.decoded.height > _MOST_PIXELS_HELD
            self._held[frame.time] = frame.picture(KEYFRAME_SIDE) if large else frame

    def picture(self, time: float) -> Picture:
        held = self._held.get(time)
        if held is None:  # a shot so short that it falls between two candidates
            held = _frame_at(self._path, time)
        return held.picture(KEYFRAME_SIDE) if isinstance(held, Frame) else held

    def forget_before(self, time: float) -> None:
        self._held = {key: held for key, held in self._held.items() if key >= time}
