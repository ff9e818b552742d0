"""Scenes of known event, assembled by seed from real pictures and speech into video files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.events.sources import PictureSource, sources
from benchmarks.recordings import Half, mixed, recordings, whole_sound
from benchmarks.video_files import Sound, write_video
from catalog.arrays import Floats, Picture
from catalog.vocabulary import Event
from indexer.events.clips import RATE
from indexer.media.frames import read_frames
from indexer.media.stills import read_picture

_FRAME_RATE = 8
_SIZE = (384, 216)
_TAKES = 4  # scenes from each script
_BEAT_SECONDS = (2.5, 4.0)
_LONGEST_LAG = 0.5  # seconds by which a voice runs on past the cut

# Each script is its pictures and its voices, a beat to a word. A word that recurs is the same
# source or speaker; where it repeats at once, there is no cut. `a+b` puts b beside a.
SCRIPTS: dict[Event, dict[str, tuple[str, str]]] = {
    Event.PRESENTATION: {
        "slides and speaker": ("head1 slide1 head1 slide2", "A A A A"),
        "clip art and speaker": ("head1 clipart1 head1 sketch1", "A A A A"),
        "slides with a voice": ("slide1 slide2 slide3 slide4", "A A A A"),
        "speaker beside the screen": ("slide1+head1 slide2+head1 slide3+head1", "A A A"),
        "one-take lecture": ("lecturer1 lecturer1 lecturer1", "A A A"),
        "silent slides": ("slide1 slide2 slide3", ""),
    },
    Event.DIALOG: {
        "shot and reverse shot": ("head1 head2 " * 2, "A B A B"),
        "reverse shots over music": ("head1 face1 " * 3, "A B A B A B music"),
        "three people": ("head1 face1 head1 head2 face1 head2", "A B A C B C"),
        "one-take interview": ("pair1 " * 6, "A B A B A B"),
        "interviewer off screen": ("head1 " * 6, "A A B B A B"),
        "silent reverse shots": ("head1 head2 head1 head2", ""),
    },
    Event.CLINICAL_OPERATION: {
        "silent laparoscopy": ("surgery1 surgery1 surgery2", ""),
        "narrated operation": ("surgery1 surgery2 surgery3", "A A A"),
        "surgeons talking": ("surgery1 surgery1 surgery2 surgery2", "A B A B"),
        "operation and surgeon": ("surgery1 head1 surgery1 surgery2", "A A A A"),
        "skin examination": ("skin1 skin2 skin3", "A A A"),
        "skin over music": ("skin1 skin2 skin3", "music"),
    },
    Event.OTHER: {
        "narrated cooking": ("food1 food2 food3", "A A A"),
        "sport with two commentators": ("sport1 sport2 sport1 sport3", "A B A B"),
        "narrated faces": ("face1 head1 face1 head1", "A A A A"),
        "faces over music": ("face1 face2 face1 face3", "music"),
        "one statement each": ("head1 face1 head2", "A B C"),
        "monologue": ("head1 head1 head1 head1", "A A A A"),
        "silent footage": ("general1 photo1 general2", ""),
    },
}


@dataclass(frozen=True, slots=True)
class AssembledScene:
    path: Path
    event: Event
    script: str


def assemble(data: Path, half: Half, folder: Path, seed: int) -> Iterator[AssembledScene]:
    """Write each scene into `folder` as it is asked for."""
    pictures, heard = sources(data, half), recordings(data, half)
    speakers = sorted({entry["speaker"] for entry in heard.readers})
    voices = [
        np.concatenate([whole_sound(e) for e in heard.readers if e["speaker"] == speaker])
        for speaker in speakers
    ]
    music = [whole_sound(entry) for entry in heard.without_speech if entry["label"] == "music"]
    scripts = [(event, *script) for event, named in SCRIPTS.items() for script in named.items()]
    for number, (event, name, (shown, said)) in enumerate(scripts * _TAKES):
        random = np.random.default_rng([seed, number])
        beats = (random.uniform(*_BEAT_SECONDS, len(shown.split())) * _FRAME_RATE).astype(int)
        frames = _frames(shown.split(), beats.tolist(), pictures, random)
        cuts = np.cumsum(beats) / _FRAME_RATE
        sound = _sound(said.split(), cuts, voices, music, random) if said else None
        path = folder / f"{half}-{seed}-{number:03}.mkv"
        track = None if sound is None else Sound(sound, RATE, "mp3")
        write_video(path, frames, _FRAME_RATE, track, preset="superfast")
        yield AssembledScene(path, event, name)


def scene_count() -> int:
    return _TAKES * sum(map(len, SCRIPTS.values()))


@cache
def pictures_of(source: PictureSource) -> list[Picture]:
    """A source at the scenes' frame rate, with black bars where its shape differs."""
    if source.end is None:
        return [_fitted(read_picture(source.path.read_bytes()), _SIZE)]
    times = np.arange(source.start, source.end, 1 / _FRAME_RATE)
    pictures: list[Picture] = []
    with closing(read_frames(source.path, source.start, threads=1)) as frames:
        for frame in frames:
            if due := int((times < frame.end).sum()) - len(pictures):
                pictures += [_fitted(frame.picture(_SIZE[0]), _SIZE)] * due
            if len(pictures) == len(times):
                break
    return pictures


def _frames(
    words: Sequence[str],
    beats: Sequence[int],
    pictures: dict[str, list[PictureSource]],
    random: np.random.Generator,
) -> list[Picture]:
    shuffled = {role: random.permutation(len(found)) for role, found in pictures.items()}

    def picture(name: str, index: int) -> Picture:
        role, which = name[:-1], int(name[-1]) - 1
        forwards = pictures_of(pictures[role][shuffled[role][which]])
        loop = forwards + forwards[-2:0:-1]
        return loop[index % len(loop)]

    shown = [word for word, count in zip(words, beats, strict=True) for _ in range(count)]
    return [
        _side_by_side(*(picture(name, index) for name in word.split("+")))
        for index, word in enumerate(shown)
    ]


def _side_by_side(main: Picture, beside: Picture | None = None) -> Picture:
    if beside is None:
        return main
    width, height = _SIZE
    third = width // 3
    return np.hstack([_fitted(main, (width - third, height)), beside[:, third : 2 * third]])


def _fitted(picture: Picture, size: tuple[int, int]) -> Picture:
    return np.asarray(ImageOps.pad(Image.fromarray(picture), size))


def _sound(
    words: Sequence[str],
    cuts: Floats,
    voices: Sequence[Floats],
    music: Sequence[Floats],
    random: np.random.Generator,
) -> Floats:
    sound = np.zeros(round(cuts[-1] * RATE), np.float32)
    cast = dict(zip("ABC", random.permutation(len(voices)), strict=False))
    unsaid = {name: voices[index] / voices[index].std() for name, index in cast.items()}
    speakers = [word for word in words if word in cast]
    start = 0
    for name, cut in zip(speakers, cuts, strict=False):
        end = min(round((cut + random.uniform(0, _LONGEST_LAG)) * RATE), len(sound))
        said, unsaid[name] = np.split(unsaid[name], [end - start])
        sound[start : start + len(said)] = said
        start = end
    if "music" in words:
        piece = music[int(random.integers(len(music)))]
        piece = np.roll(piece, random.integers(len(piece)))
        sound = mixed(sound, piece, 15) if speakers else np.resize(piece, len(sound))
    sound = mixed(sound, random.normal(size=len(sound)), random.uniform(25, 45))
    return np.asarray(sound / np.abs(sound).max() * random.uniform(0.05, 0.9), np.float32)
