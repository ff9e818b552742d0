"""Seeded videos in which surgery fills a known part of the picture, for known frames."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from benchmarks.halves import read_half
from benchmarks.mining.montage import RATE, excerpt
from benchmarks.recordings import Half
from benchmarks.video_files import write_video
from catalog.arrays import Floats, Picture
from indexer.media.stills import read_picture
from indexer.models import made_once

FRAMES = 6 * RATE
_SIZE = np.array([640, 360])
_SHOWN_FRAMES = (38, 75)  # 1.5 to 3 seconds, at full strength
_FADE_FRAMES = 8
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


class Layout(NamedTuple):
    kind: Literal["inset", "split screen", "monitor"]
    over: Literal["footage", "slide"]
    parts: int  # the surgery is one of so many parts of the width

    def __str__(self) -> str:
        return f"{self.kind} over {self.over}, 1/{self.parts}"


LAYOUTS = [
    *(Layout("inset", "footage", parts) for parts in (3, 5, 8)),
    *(Layout("inset", "slide", parts) for parts in (3, 5, 8)),
    Layout("split screen", "footage", 2),
    Layout("monitor", "footage", 4),
]


@dataclass(frozen=True, slots=True)
class InsetVideo:
    path: Path
    box: Floats  # left, top, right and bottom, as shares
    strength: Floats  # of the surgery in each frame, 0 to 1


def inset_videos(
    data: Path, cache: Path, half: Half, layout: Layout, count: int
) -> Iterator[InsetVideo]:
    """The surgery is cut in, faded in, or there throughout. Every fourth host has a cut."""
    operations = [e["path"] for e in read_half(data, half, "clinical") if e["duration"] > 5]
    if layout.over == "slide":
        hosts = [e["path"] for e in read_half(data, half, "stills") if e["label"] == "slide"]
    else:
        hosts = [e["path"] for e in read_half(data, half, "general", "dialog")]
    for number in range(count):
        recipe = hashlib.sha256(f"{half.name} {layout} {number}".encode()).digest()
        random = np.random.default_rng(list(recipe))
        corners, strength = _place(layout, random), _strength(number, random)
        chosen = [hosts[row] for row in random.permutation(len(hosts))[: 1 + (number % 4 == 3)]]
        operation = operations[number % len(operations)]
        frames = _composed(layout, chosen, operation, corners, strength, random)
        name = hashlib.sha256(recipe + Path(__file__).read_bytes()).hexdigest()[:12]
        path = made_once(cache / f"inset-{name}.mp4", lambda to, f=frames: _write(to, f))  # type: ignore[misc]
        yield InsetVideo(path, np.ravel([corners.min(0), corners.max(0)] / _SIZE), strength)


def _write(path: Path, frames: Iterator[Picture]) -> None:
    with path.open("wb") as file:
        write_video(file, frames, RATE, crf=26)


def _strength(number: int, random: np.random.Generator) -> Floats:
    first = int(random.integers(RATE, 5 * RATE // 2))
    last = first + int(random.integers(*_SHOWN_FRAMES)) - 1
    fade = 1 + _FADE_FRAMES * (number % 5 == 2)
    ramp = np.interp(np.arange(FRAMES), [first - fade, first, last, last + fade], [0, 1, 1, 0])
    return np.ones(FRAMES) if number % 6 == 4 else ramp


def _place(layout: Layout, random: np.random.Generator) -> Floats:
    """(4, 2) corners in pixels, clockwise from the top left."""
    width = _SIZE[0] // layout.parts
    if layout.kind == "split screen":
        return np.asarray(_CORNERS * [width, _SIZE[1]] + [width * random.integers(2), 0])
    size = np.array([width, round(width * random.choice([9 / 16, 3 / 4]))])
    room = _SIZE - size
    margin = random.choice([0, 10, 24])
    in_corner = np.where(random.integers(2, size=2), margin, room - margin)
    if layout.kind == "inset":
        origin = in_corner if random.random() < 0.6 else random.integers(room)
        return np.asarray(_CORNERS * size + origin)
    askew = random.uniform(-0.06, 0.06, (4, 2)) * size
    return np.asarray(_CORNERS * size + random.integers(20, room - 20) + askew)


def _composed(
    layout: Layout,
    hosts: Sequence[Path],
    operation: Path,
    corners: Floats,
    strength: Floats,
    random: np.random.Generator,
) -> Iterator[Picture]:
    size = int(_SIZE[0]), int(_SIZE[1])
    behind: list[Picture] = []
    for host in hosts:
        if layout.over == "slide":
            slide = cv2.resize(read_picture(host.read_bytes()), size, interpolation=cv2.INTER_AREA)
            behind += [slide.astype(np.uint8)] * (FRAMES // len(hosts))
        else:
            behind += excerpt(host, FRAMES // len(hosts), size, random)
    left, top = corners.min(axis=0).astype(int).tolist()
    width, height = np.ptp(corners, axis=0).astype(int).tolist()
    surgery = excerpt(operation, FRAMES, (width, height), random)
    for host_picture, picture, weight in zip(behind, surgery, strength.tolist(), strict=True):
        frame = host_picture.copy()
        if layout.kind == "monitor":
            frame = _with_monitor(frame, picture * weight, corners)
        else:
            under = frame[top : top + height, left : left + width]
            under[:] = cv2.addWeighted(under, 1 - weight, picture, weight, 0)
        yield frame


def _with_monitor(room: Picture, picture: Floats, corners: Floats) -> Picture:
    """Seen at an angle in a dark frame, paler, and a little out of focus. It is there when off."""
    glass = np.pad((picture * 0.75 + 35).astype(np.uint8), ((5, 5), (5, 5), (0, 0)), "constant")
    inner = (_CORNERS * picture.shape[1::-1] + 5).astype(np.float32)
    view = cv2.getPerspectiveTransform(inner, corners.astype(np.float32))
    cv2.warpPerspective(glass, view, room.shape[1::-1], room, borderMode=cv2.BORDER_TRANSPARENT)
    return cv2.GaussianBlur(room, (3, 3), 0.8).astype(np.uint8, copy=False)
