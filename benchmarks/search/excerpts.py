"""Whether a re-encoded, resized excerpt leads to its source and its offset."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.manifest import Entry
from benchmarks.search import share
from benchmarks.video_files import Sound, write_video
from catalog.vocabulary import Progress
from indexer.media.frames import probe, read_frames
from indexer.media.pictures import Frame
from indexer.media.sound import read_sound
from ops.bench import Row
from shotbase import Client
from shotbase.v1.search_pb2 import SearchRequest

SECONDS = 3

_WITHIN = 1.0  # seconds
_FRAME_RATE = 20  # that of no source
_SOUND_RATE = 22_050
_SCALES = (0.4, 0.75)


def excerpt_rows(
    client: Client, entries: Sequence[Entry], progress: Progress, seed: int = 0
) -> list[Row]:
    """One excerpt of each video that is long enough, with its sound and without."""
    random = np.random.default_rng(seed)
    long_enough = [entry for entry in entries if entry["duration"] > SECONDS + 0.2]
    with_sound, muted, sources = [], [], []
    for done, entry in enumerate(long_enough):
        progress(done / len(long_enough))
        path, start = entry["path"], random.uniform(0, entry["duration"] - SECONDS - 0.2)
        scale = random.uniform(*_SCALES)
        source, moment = _located(client, excerpt(path, start, scale, sound=False))
        sources.append(source == path.name)
        muted.append(source == path.name and abs(moment - start) <= _WITHIN)
        if entry.get("has_audio"):
            source, moment = _located(client, excerpt(path, start, scale, sound=True))
        with_sound.append(source == path.name and abs(moment - start) <= _WITHIN)
    return [
        share("an excerpt: its source and offset", with_sound),
        share("a muted excerpt: its source and offset", muted),
        share("a muted excerpt: its source", sources),
    ]


def excerpt(path: Path, start: float, scale: float, *, sound: bool) -> bytes:
    """An MP4 file of low quality, at another size and frame rate."""
    info, file = probe(path), io.BytesIO()
    width, height = (2 * round(scale * side / 2) for side in (info.width, info.height))
    pictures = (frame.picture_of_size(width, height) for frame in _on_show(path, start))
    write_video(file, pictures, _FRAME_RATE, _sound(path, start) if sound else None, crf=30)
    return file.getvalue()


def _on_show(path: Path, start: float) -> Iterator[Frame]:
    with closing(read_frames(path, start)) as frames:
        frame = next(frames)
        for index in range(SECONDS * _FRAME_RATE):
            while frame.end <= start + index / _FRAME_RATE and (later := next(frames, None)):
                frame = later
            yield frame


def _sound(path: Path, start: float) -> Sound:
    with closing(read_sound(path, _SOUND_RATE, start=start, block_seconds=SECONDS)) as heard:
        return Sound(next(heard, np.zeros(_SOUND_RATE, np.float32)), _SOUND_RATE)


def _located(client: Client, clip: bytes) -> tuple[str, float]:
    found = client.library.Search(SearchRequest(clip=clip, k=1))
    return (found.hits[0].video, found.matches[0].moment) if found.hits else ("", 0.0)
