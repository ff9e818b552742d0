"""Moving video whose faces or writing have known boxes in every frame."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.halves import read_half
from benchmarks.manifest import Entry, read_manifest
from benchmarks.recordings import Half
from benchmarks.video_files import write_video
from catalog.arrays import Floats, Picture
from indexer.media.frames import read_frames
from indexer.media.stills import read_picture

RATE = 25
_SLOW_RATE = 5
HD = (1280, 720)
_LEAST_FACE = 20  # pixels, on its shorter side
_LEAST_LYING = 1 / 16  # of the picture's longer side
_BLANK, _SHOWN = 3, 19  # frames
_PAN = 0.12  # of the picture, while it is shown
_TEXT_FRAMES = 100
_TEXT_SIZES = (12, 12, 14, 16, 20, 28)  # pixels, of the font
_WORDS = ("Okafor", "Lindqvist", "Patient", "Theatre", "Born", "Ward", "Moreau", "Tanaka", "Case")


class KnownClip(NamedTuple):
    path: Path
    boxes: list[Floats]  # for each frame (n, 4), in pixels
    words: tuple[str, ...] = ()


def face_clips(data: Path, half: Half, folder: Path) -> Iterator[KnownClip]:
    """Each picture cuts in, pans and zooms, and cuts out. Faces cross the picture's edges."""
    for entry in read_half(data, half, "faces"):
        if "boxes" in entry:
            yield _panned(entry, folder / f"{entry['path'].stem}.mp4")


def lying_clips(data: Path, half: Half, folder: Path) -> Iterator[KnownClip]:
    """The same on their side or upside down, for the faces that are not small."""
    for place, entry in enumerate(read_half(data, half, "faces")):
        if "boxes" in entry:
            clip = _panned(entry, folder / f"{entry['path'].stem}.mp4", turns=place % 3 + 1)
            if any(map(len, clip.boxes)):
                yield clip


def head_clips(data: Path) -> Iterator[KnownClip]:
    """Real video. A head has its box even when it is turned away."""
    for entry in read_manifest(data, "faces"):
        if "frame_boxes" in entry:
            yield KnownClip(entry["path"], [_corners([box]) for box in entry["frame_boxes"]])


def slowed(known: Iterable[KnownClip], folder: Path) -> Iterator[KnownClip]:
    """At a few frames a second, so that a head stays turned away for longer."""
    for clip in known:
        path = folder / f"slow_{clip.path.stem}.mp4"
        write_video(path, (frame.picture() for frame in read_frames(clip.path)), _SLOW_RATE)
        yield clip._replace(path=path)


def surgery(data: Path, half: Half) -> list[Path]:
    return [e["path"] for e in read_half(data, half, "clinical") if e["label"] != "ultrasound"]


def surgery_stills(data: Path, half: Half, folder: Path) -> list[Path]:
    """Panned as the faces are."""
    stills = (e for e in read_half(data, half, "stills") if e["label"] == "surgery")
    return [_panned(entry, folder / f"{entry['path'].stem}.mp4").path for entry in stills]


def text_clips(data: Path, half: Half, folder: Path) -> Iterator[KnownClip]:
    """Surgery at 720p, under rows of text that come and go. The last of them drifts."""
    for source in surgery(data, half):
        random = np.random.default_rng(zlib.crc32(source.stem.encode()))
        with closing(read_frames(source, threads=1)) as frames:
            pictures = [frame.picture_of_size(*HD) for frame in islice(frames, _TEXT_FRAMES)]
        if len(pictures) < _TEXT_FRAMES:  # one frame a second
            continue
        boxes: list[list[Floats]] = [[] for _ in pictures]
        words = tuple(random.choice(_WORDS, len(_TEXT_SIZES)).tolist())
        for row, (size, word) in enumerate(zip(_TEXT_SIZES, words, strict=True)):
            text, font = f"{word} {random.integers(10**6)}", ImageFont.load_default(size)
            colour = str(random.choice(["white", "yellow", "lime", "cyan"]))
            first, left = int(random.integers(50)), random.uniform(10, 900)
            for place in range(first, first + int(random.integers(10, 50))):
                drift = 2 * (place - first) * (row == len(words) - 1)
                image, corner = Image.fromarray(pictures[place]), (left + drift, 20 + 125 * row)
                pen = ImageDraw.Draw(image)
                pen.text(corner, text, colour, font)
                pictures[place] = np.asarray(image)
                boxes[place].append(np.array(pen.textbbox(corner, text, font)))
        path = folder / f"text_{source.name}"
        write_video(path, pictures, RATE, preset="superfast")
        yield KnownClip(path, [np.reshape(own, (-1, 4)) for own in boxes], words)


def _panned(entry: Entry, path: Path, turns: int = 0) -> KnownClip:
    picture, faces = read_picture(entry["path"].read_bytes()), _corners(entry.get("boxes", []))
    for _ in range(turns):
        faces = faces[:, [1, 2, 3, 0]] * (1, -1, 1, -1) + (0, picture.shape[1]) * 2
        picture = np.ascontiguousarray(np.rot90(picture))
    least = _LEAST_LYING * max(picture.shape) if turns else _LEAST_FACE
    faces = faces[(faces[:, 2:] - faces[:, :2]).min(axis=1) >= least]
    random = np.random.default_rng(zlib.crc32(path.stem.encode()))
    size = np.array(picture.shape[1::-1]) // 2 * 2
    angle = random.uniform(0, 2 * np.pi)
    blank: Picture = np.zeros((*size[::-1], 3), np.uint8)
    pictures, boxes = [blank] * _BLANK, [faces[:0]] * _BLANK
    for part in np.linspace(0, 1, _SHOWN):
        zoom = 1 + 0.1 * part
        pan = (part - 0.5) * _PAN * np.array([np.cos(angle), np.sin(angle)])
        shift = size * (pan + (1 - zoom) / 2)
        matrix = np.column_stack([zoom * np.eye(2), shift])
        pictures.append(np.asarray(cv2.warpAffine(picture, matrix, size.tolist()), np.uint8))
        moved = faces * zoom + np.tile(shift, 2)
        inside = moved.clip(0, np.tile(size, 2))
        boxes.append(inside[_areas(inside) >= _areas(moved) / 2])
    write_video(path, pictures + [blank] * _BLANK, RATE, preset="superfast")
    return KnownClip(path, boxes + [faces[:0]] * _BLANK)


def _corners(boxes: list[list[int]]) -> Floats:
    corners = np.array(boxes, float).reshape(-1, 4)
    corners[:, 2:] += corners[:, :2]
    return corners


def _areas(boxes: Floats) -> Floats:
    areas: Floats = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return areas
