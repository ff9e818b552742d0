"""Writing the pictures and sound that a benchmark has made as a video file."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import av

from catalog.arrays import Floats, Picture


class Sound(NamedTuple):
    samples: Floats  # mono
    rate: int
    codec: Literal["aac", "mp3"] = "aac"


def write_video(
    target: Path | BinaryIO,
    pictures: Iterable[Picture],
    rate: int,
    sound: Sound | None = None,
    *,
    crf: int = 23,
    preset: str = "veryfast",
) -> None:
    """H.264, in the format of a path's extension or else as MP4."""
    options = {"preset": preset, "crf": str(crf), "threads": "1"}  # the same bytes anywhere
    frames = (av.VideoFrame.from_ndarray(picture, format="rgb24") for picture in pictures)
    first = next(frames)
    is_path = isinstance(target, Path)
    with av.open(f"file:{target}" if is_path else target, "w", None if is_path else "mp4") as file:
        video = file.add_stream("libx264", rate, options)
        video.width, video.height = first.width, first.height
        if sound:
            audio = file.add_stream(sound.codec, sound.rate, layout="mono")
            block = av.AudioFrame.from_ndarray(sound.samples[None], "flt", "mono")
            block.sample_rate, block.pts = sound.rate, 0
            file.mux([*audio.encode(block), *audio.encode(None)])
        for frame in chain([first], frames, [None]):
            file.mux(video.encode(frame))
