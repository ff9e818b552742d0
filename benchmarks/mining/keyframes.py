"""Whether the keyframes and parts of a video let its frames, and brief inserts, be found."""

from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks.manifest import read_manifest
from benchmarks.mining.denials import open_frames
from benchmarks.mining.montage import RATE, excerpt, single_shot_clips
from benchmarks.video_files import write_video
from catalog.arrays import Floats, Picture
from indexer.footage import Footage, read_footage
from indexer.media.frames import read_frames
from indexer.media.stills import read_picture
from ops.bench import Row

_QUERIES_PER_CLIP = 3
_SIZE = (480, 270)
_TAKE, _INSERT = 11.0, 3.0  # seconds
_TIGHT = 1.5  # seconds by which what is withheld may overrun the insert on each side
_WAYS = {  # the share of the width that it fills, and the seconds over which it comes and goes
    "cut in": (1.0, 0.0),
    "dissolved in": (1.0, 0.5),
    "inset, a quarter": (0.5, 0.0),
    "inset, a ninth": (1 / 3, 0.0),
}

Embed = Callable[[Picture], Floats]


def frame_search_rows(data: Path, embed: Embed) -> list[Row]:
    """How often a random frame, halved and saved as JPEG, is nearest to a shot of its own clip."""
    random, clips = np.random.default_rng(7), [e["path"] for e in read_manifest(data, "general")]
    library = [read_footage(clip, embed, lambda picture: None) for clip in clips]
    vectors = np.concatenate([footage.keyframes.mean_per_shot() for footage in library])
    clip_of_shot = np.repeat(np.arange(len(clips)), [len(footage.shots) for footage in library])
    found = [
        clip_of_shot[(vectors @ embed(_screenshot(clips[number], time))).argmax()] == number
        for number, footage in enumerate(library)
        for time in random.uniform(0, footage.duration, _QUERIES_PER_CLIP)
    ]
    keyframes = sum(len(footage.embeddings) for footage in library)
    return [
        {
            "clips": len(clips),
            "shots": len(vectors),
            "seconds_per_keyframe": round(sum(f.duration for f in library) / keyframes, 1),
            "queries": len(found),
            "own_clip_first": round(float(np.mean(found)), 3),
        }
    ]


def insert_rows(data: Path, embed: Embed, *, takes: int = 10) -> list[Row]:
    """Three seconds of one clip inside a take of another: seen, withheld whole, and tightly?"""
    clips, random = single_shot_clips(data), np.random.default_rng(8)
    outcomes: dict[str, list[tuple[bool, bool, bool]]] = {way: [] for way in _WAYS}
    with TemporaryDirectory() as folder:
        for _, way in product(range(takes), _WAYS):
            host, guest = (clips[index] for index in random.permutation(len(clips))[:2])
            frames = excerpt(host, round(_TAKE * RATE), _SIZE, random)
            first = int(random.integers(3 * RATE, 5 * RATE))
            frames[first:] = _inserted(frames[first:], guest, *_WAYS[way], random)
            write_video(Path(folder, "take.mp4"), frames, RATE)
            footage = read_footage(Path(folder, "take.mp4"), embed, lambda picture: None)
            outcomes[way].append(_judge(footage, first / RATE, _WAYS[way][1]))
    columns = ("has_keyframe", "covered", "tight")
    return [
        {"insert": way, "takes": takes, **dict(zip(columns, np.sum(each, 0).tolist(), strict=True))}
        for way, each in outcomes.items()
    ]


def _screenshot(clip: Path, time: float) -> Picture:
    with closing(read_frames(clip, time)) as frames:
        image, saved = Image.fromarray(next(frames).picture()), BytesIO()
    image.reduce(2).save(saved, "JPEG")
    return read_picture(saved.getvalue())


def _inserted(
    host: list[Picture], guest: Path, share: float, ramp: float, random: np.random.Generator
) -> Iterator[Picture]:
    width, height = round(_SIZE[0] * share), round(_SIZE[1] * share)
    count = round((_INSERT + 2 * ramp) * RATE)
    for index, picture in enumerate(excerpt(guest, count, (width, height), random)):
        weight = min(1, min(index + 1, count - index) / (ramp * RATE + 1))
        frame = host[index].copy()
        corner = frame[:height, -width:]
        corner[:] = cv2.addWeighted(corner, 1 - weight, picture, weight, 0)
        yield frame
    yield from host[count:]


def _judge(footage: Footage[None], start: float, ramp: float) -> tuple[bool, bool, bool]:
    """What a deny would withhold is each part with a keyframe in the insert, and its blends."""
    end, times = start + _INSERT + 2 * ramp, footage.keyframe_times
    seen = footage.keyframe_shots[(times >= start + ramp) & (times < end - ramp)]
    if len(seen) == 0:
        return False, False, False
    permitted = ~np.isin(np.arange(len(footage.shots)), seen)
    hidden = np.flatnonzero(~open_frames(footage.shots, permitted, np.arange(0, _TAKE, 1 / RATE)))
    first, stop = round(start * RATE), round(end * RATE)
    covered = bool(np.isin(np.arange(first, stop), hidden).all())
    return True, covered, bool(max(first - hidden[0], hidden[-1] + 1 - stop) <= _TIGHT * RATE)
