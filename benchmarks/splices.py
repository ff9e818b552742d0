"""Seeded videos in which real surgery appears inside other footage, at known frames."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np

from benchmarks.video_files import write_video
from catalog.arrays import Mask, Picture
from indexer.media.frames import read_frames
from indexer.media.stills import read_picture

RATE = 25
_SIZE = (640, 360)
_SMALL_SIZE = (320, 180)
_DISSOLVE_FRAMES = 20


class Disguise(StrEnum):
    CUT = "cut in"
    DISSOLVE = "dissolved in"
    LONG_TAKE = "3 s in a long take"
    COMPRESSED = "compressed, CRF 38"
    CRUSHED = "compressed, CRF 44"
    HALF_INSET = "inset, 1/2 width"
    THIRD_INSET = "inset, 1/3 width"


_CRF = {Disguise.COMPRESSED: 38, Disguise.CRUSHED: 44}
_INSET_WIDTH = {Disguise.HALF_INSET: 1 / 2, Disguise.THIRD_INSET: 1 / 3}


@dataclass(frozen=True, slots=True)
class Hosts:
    """Files that show no surgery."""

    clips: Sequence[Path]
    long_takes: Sequence[Path]
    slides: Sequence[Path]


def splice(
    surgery: Path, disguise: Disguise, hosts: Hosts, output: Path, random: np.random.Generator
) -> Mask:
    """Write an H.264 file, and return for each of its frames whether any surgery is in it."""

    def pick(paths: Sequence[Path]) -> Path:
        return paths[int(random.integers(len(paths)))]

    size = _SMALL_SIZE if disguise in _CRF else _SIZE
    lead = int(random.integers(2 * RATE, 3 * RATE))
    operation = _opening(surgery, (3 if disguise is Disguise.LONG_TAKE else 5) * RATE, size)
    if disguise is Disguise.LONG_TAKE:
        take = _opening(pick(hosts.long_takes), 24 * RATE, size)
        lead += 10 * RATE
        before, after = take[:lead], take[lead + len(operation) :]
    elif disguise in _INSET_WIDTH:
        slide = _resized(read_picture(pick(hosts.slides).read_bytes()), size)
        before = after = [slide] * lead
        operation = list(_inset(operation, slide, _INSET_WIDTH[disguise], random))
    else:
        before, after = (_opening(pick(hosts.clips), lead, size) for _ in range(2))
    if disguise is Disguise.DISSOLVE:
        for step in range(_DISSOLVE_FRAMES):
            share = (step + 1) / (_DISSOLVE_FRAMES + 1)
            for index, host in ((step, before[-1]), (-1 - step, after[0])):
                operation[index] = (operation[index] * share + host * (1 - share)).astype(np.uint8)
    write_video(output, before + operation + after, RATE, crf=_CRF.get(disguise, 23))
    return np.repeat([False, True, False], [len(before), len(operation), len(after)])


def _opening(clip: Path, count: int, size: tuple[int, int]) -> list[Picture]:
    """The clip's first frames at `RATE`; fewer than `count` if it is shorter."""
    pictures: list[Picture] = []
    with closing(read_frames(clip, threads=1)) as frames:
        for frame in frames:
            if (due := round(frame.end * RATE) - len(pictures)) > 0:
                pictures += [frame.picture_of_size(*size)] * due
            if len(pictures) >= count:
                break
    return pictures[:count]


def _inset(
    pictures: Sequence[Picture], slide: Picture, share: float, random: np.random.Generator
) -> Iterator[Picture]:
    room = np.array(slide.shape[:2])
    height, width = (room * share).astype(int)
    top, left = random.integers(room - (height, width))
    for picture in pictures:
        frame = slide.copy()
        frame[top : top + height, left : left + width] = _resized(picture, (width, height))
        yield frame


def _resized(picture: Picture, size: tuple[int, int]) -> Picture:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.uint8, copy=False)
