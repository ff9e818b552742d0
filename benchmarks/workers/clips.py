"""Generated clips, each with content of its own and a known number of shots."""

from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.mining.montage import RATE
from benchmarks.video_files import write_video
from catalog import ids
from catalog.arrays import Picture
from service.store.files import content_hash


def write_clip(path: Path, seed: int, shots: int, size: tuple[int, int] = (96, 64)) -> str:
    """A second of a still, blotchy picture per shot. Returns the id that the video will have."""
    random = np.random.default_rng(seed)
    blotches = random.integers(0, 256, (shots, 9, 12, 3), np.uint8)
    pictures = [cv2.resize(small, size, interpolation=cv2.INTER_CUBIC) for small in blotches]
    write_video(
        path, (np.asarray(picture, np.uint8) for picture in pictures for _ in range(RATE)), RATE
    )
    return ids.format_id(ids.video_id(content_hash(path)))


def read_clip(path: Path) -> list[Picture]:
    with av.open(path) as file:
        frames = file.decode(video=0)
        return [np.asarray(frame.to_ndarray(format="rgb24"), np.uint8) for frame in frames]
