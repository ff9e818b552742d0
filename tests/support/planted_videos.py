"""Small real videos stored with chosen shots and labels, so that a test knows all about them."""

from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from catalog import ids
from catalog.arrays import unit_rows
from catalog.shots import Shot
from catalog.videos import VideoFacts
from catalog.vocabulary import EVENTS, Event, Span
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.filing import Filing
from indexer.events.labels import EventLabels
from indexer.labelling import Labels
from indexer.mined import Keyframes, MinedShots, MinedVideo
from indexer.structure.labels import Structure
from ops.bench.generated_videos import generated_video
from service.store.files import file_state
from service.store.hierarchy import delete_other_concepts, load_hierarchy, save_concepts
from service.store.runs import add_run, save_labels
from service.store.sources import Source, save_source
from service.store.transactions import changing_content
from service.store.videos import add_video, find_video, update_video
from tests.support import cues
from tests.support.numbered_video import numbered
from tests.support.reference_acl import RATE, PlainShot
from tests.support.videos import write_video

FRAMES = 40


@dataclass(frozen=True)
class PlantedShot(PlainShot):
    blended: int = 0  # how many of its last frames dissolve into the next shot
    look: int = 0  # shots of one look have nearly the same vectors, and the same cues

    @property
    def id(self):
        return ids.format_id(ids.shot_id(self.video, Span(self.start, self.end)))

    @property
    def keyframe(self):
        return self.frames[len(self.frames) // 2]

    @property
    def vector(self):
        theme = np.random.default_rng(self.look).normal(size=DIMENSIONS)
        own = np.random.default_rng(int(self.id, 16)).normal(size=DIMENSIONS)
        return unit_rows(theme + 0.05 * own).astype(np.float32)

    @property
    def cues(self):
        random = Random(self.look)
        shows = random.choice(["", "slide", "face face_close_up", "blood procedure"])
        says = "".join(random.sample("ABCD", random.randint(0, 2)))
        return cues.shot(shows, says, seconds=self.end - self.start, view=self.look % 3)


@dataclass(frozen=True)
class Remainder(PlainShot):
    """What a user is told of a shot that is hidden or covered in part."""

    id: str = ""
    vector: object = field(default=None, compare=False)
    cues = cues.shot("", "")

    @classmethod
    def of(cls, shot, frames, boxed):
        """A frame with a box describes nothing, until a job has embedded it with the box on."""
        place = shot.video, frames[0] / RATE, (frames[-1] + 1) / RATE
        if shot.keyframe in frames and shot.keyframe not in boxed:
            return cls(*place, shot.concept, shot.event, shot.tags, id=shot.id, vector=shot.vector)
        event = Event.OTHER if shot.keyframe in frames else shot.event
        return cls(*place, "unsorted", event, id=shot.id, vector=0 * shot.vector)


@dataclass(frozen=True)
class PlantedVideo:
    name: str
    content: bytes
    shots: tuple
    first_number: int = 0  # that its first frame shows
    held: bool = False

    @property
    def id(self):
        return ids.format_id(id_of(self.content))

    @property
    def collection(self):
        return self.shots[0].collection


def id_of(content):
    return ids.video_id(sha256(content).hexdigest())


@cache
def footage(index, x264=""):
    """An MP4 of four seconds. No two frames of any index show the same number."""
    frames = numbered(FRAMES * (index + 1), (80, 16))[-FRAMES:]
    options = {"x264-params": x264} if x264 else None
    with TemporaryDirectory() as folder:
        return write_video(Path(folder, "a.mp4"), frames, rate=RATE, options=options).read_bytes()


def numbered_video(index, name, shots, x264="", **options):
    """`footage(index)`, cut into these shots whatever video they name."""
    content = footage(index, x264)
    own = tuple(replace(shot, video=id_of(content)) for shot in shots)
    return PlantedVideo(name, content, own, FRAMES * index, **options)


def install_hierarchy(library, hierarchy):
    """In an empty library, without running the model."""
    with changing_content(library.engine, alone=True) as connection:
        delete_other_concepts(connection, save_concepts(connection, hierarchy, kept={}))


def plant(library, video, folder, vectors=None):
    """Store the video as its shots say, with its file in the folder. Returns the file's path."""
    path = folder / f"source-{video.id}.mp4"
    path.write_bytes(video.content)
    mined = _mined(video.shots, [s.vector for s in video.shots] if vectors is None else vectors)
    with changing_content(library.engine) as connection:
        stored = load_hierarchy(connection)
        video_id = add_video(connection, sha256(video.content).hexdigest(), video.name, mined.facts)
        run_id = add_run(connection, video_id, library.models.served().name, mined)
        save_labels(connection, run_id, stored, _labels(stored.hierarchy, video.shots))
        save_source(connection, Source(path, video_id, file_state(path)))
        place = {name: getattr(video.shots[0], name) for name in ("collection", "held_by_manager")}
        update_video(connection, video_id, held=video.held, **place)
    return path


def relabel(library, video, shots):
    """Give a planted video the labels of these shots."""
    with changing_content(library.engine) as connection:
        stored, run_id = (
            load_hierarchy(connection),
            find_video(connection, int(video.id, 16)).run_id,
        )
        save_labels(connection, run_id, stored, _labels(stored.hierarchy, shots))


def _mined(shots, vectors):
    rows, vectors = np.arange(len(shots)), np.array(vectors, np.float32)
    bounds = [Shot(s.frames[0], s.start, s.end, (s.frames.stop - s.blended) / RATE) for s in shots]
    blends = [0, *(shot.blended / RATE for shot in shots)]
    bounds = [
        replace(s, blend_in=min(b, s.blend_start - s.start - 1 / RATE))
        for s, b in zip(bounds, blends, strict=False)
    ]
    features = replace(generated_video(vectors).shots.features, shots=bounds)
    structure = Structure(rows - (rows + 1) // 3, rows // 3, rows // 6)
    times = np.array([shot.keyframe / RATE for shot in shots])
    return MinedVideo(
        VideoFacts(FRAMES / RATE, 80, 16, has_sound=False, damage=None),
        MinedShots(features, structure, [shot.cues for shot in shots]),
        Keyframes.of_frames(rows, times, vectors),
        times,
    )


def _labels(hierarchy, shots):
    def sets(members, of):
        return np.array([[member in of(shot) for member in members] for shot in shots])

    paths = [concept.path for concept in hierarchy.concepts]
    return Labels(
        Filing(
            np.array([paths.index(shot.concept) for shot in shots]),
            np.array([np.random.default_rng(s.look).random(len(paths), "f4") for s in shots]),
            sets(paths, lambda shot: shot.tags),
            sets(paths, lambda s: {s.concept} | s.tags | s.may_show | s.may_have),
        ),
        EventLabels(
            np.array([EVENTS.index(shot.event) for shot in shots]),
            sets(EVENTS, lambda shot: {shot.event} | shot.may_be),
        ),
        np.zeros(len(shots), np.bool_),
    )
