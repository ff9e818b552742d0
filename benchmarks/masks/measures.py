"""Clips are mined and covered by the code that serves them, and the result is counted."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from benchmarks.masks import clips
from benchmarks.masks.clips import KnownClip
from benchmarks.recordings import Half
from benchmarks.video_files import write_video
from catalog.arrays import Floats, Mask, Picture
from catalog.errors import Unavailable
from catalog.masks import DETECTED, NO_BOXES, NO_COVERS, Covers, MaskKind
from catalog.settings import Settings
from catalog.vocabulary import Span
from indexer.masks.filling import filled
from indexer.masks.mining import mine_tracks
from indexer.media.frames import read_frames
from indexer.media.packet_tables import NO_PICTURES
from indexer.quick_shots import read_camera_shots
from indexer.words.slides import slide_reader
from ops.bench import Row
from retrieval.media.hls import Rendition
from retrieval.media.recording import examine
from retrieval.media.reel import Reel

_COVERED = 0.95  # of a known box
_CHECKED_FACE_FRAME, _CHECKED_TEXT_STEP = 12, 20  # the second opinions are slow
_PLAYBACK_ROUNDS = 3


def mask_rows(data: Path, half: Half) -> list[Row]:
    if not find_spec("skimage"):
        raise Unavailable("the second face detector is missing: run `pip install scikit-image`")
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [
            *_face_rows("faces in panned pictures", clips.face_clips(data, half, folder)),
            *_face_rows("faces in turned pictures", clips.lying_clips(data, half, folder)),
            *_face_rows("a head that turns away", clips.head_clips(data)),
            *_face_rows("the same head, slowed", clips.slowed(clips.head_clips(data), folder)),
            *_text_rows(clips.text_clips(data, half, folder)),
            *_surgery_rows("panned stills of surgery", clips.surgery_stills(data, half, folder)),
        ]
    return rows + [row for p in clips.surgery(data, half) for row in _surgery_rows(p.name, [p])]


def cost_rows(data: Path) -> list[Row]:
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        return _cost_rows(next(clips.text_clips(data, Half.REPORTING, Path(name))).path)


def _covers(path: Path, *kinds: MaskKind, cuts: Sequence[float] = ()) -> Covers:
    found = mine_tracks(path, kinds, replace(Settings.from_environment(), threads=1), cuts=cuts)
    return Covers(np.concatenate([NO_BOXES, *(t for tracks in found.values() for t in tracks)]))


def _frames(path: Path, kind: MaskKind) -> Iterator[tuple[Picture, Picture, Mask]]:
    """Each before and after, with the pixels that are flat grey afterwards."""
    covers = _covers(path, kind, cuts=[shot.start for shot in read_camera_shots(path)[0]])
    for frame in read_frames(path, threads=1):
        after = filled(frame, covers.at(frame.time)).picture()
        yield frame.picture(), after, np.asarray(cv2.inRange(after, (128,) * 3, (131,) * 3)) > 0


def _hits(grey: Mask, boxes: Floats) -> list[bool]:
    edges = boxes.round().astype(int).clip(0).tolist()
    return [bool(grey[t:b, left:r].mean() >= _COVERED) for left, t, r, b in edges]


def _row(measure: str, hits: Iterable[bool]) -> Row:
    counted = list(hits)
    share = round(100 * sum(counted) / max(len(counted), 1), 2)
    return {"measure": measure, "count": sum(counted), "of": len(counted), "value": share}


def _face_rows(subject: str, known: Iterable[KnownClip]) -> list[Row]:
    hits, at_ends, seen_before, seen_after, shares = [], [], [], [], []
    for clip in known:
        by_frame = []
        frames = _frames(clip.path, MaskKind.FACES)
        for place, ((before, after, grey), boxes) in enumerate(
            zip(frames, clip.boxes, strict=True)
        ):
            if len(boxes):
                by_frame.append(_hits(grey, boxes))
                shares.append(grey.mean())
            if place % clips.RATE == _CHECKED_FACE_FRAME:
                seen_before += _seen_by_peer(before, boxes)
                seen_after += _seen_by_peer(after, boxes)
        hits += [hit for frame in by_frame for hit in frame]
        at_ends += [hit for frame in by_frame[:1] + by_frame[-1:] for hit in frame]
    return [
        _row(f"{subject}: covered, %", hits),
        _row(f"{subject}: covered in the first and last frame, %", at_ends),
        _row(f"{subject}: a second detector finds unmasked, %", seen_before),
        _row(f"{subject}: a second detector finds masked, %", seen_after),
        {
            "measure": f"{subject}: picture covered, %",
            "value": round(100 * float(np.mean(shares)), 1),
        },
    ]


def _seen_by_peer(picture: Picture, boxes: Floats) -> list[bool]:
    """For each known face, whether a cascade finds one of about its size and place."""
    seen = []
    for box in boxes:
        centre, zoom = (box[:2] + box[2:]) / 2, 48 / (box[2:] - box[:2]).max()
        matrix = np.column_stack([zoom * np.eye(2), 48 - zoom * centre])
        close = cv2.warpAffine(picture, matrix, (96, 96))
        found = _cascade().detect_multi_scale(close, 1.1, 1, (32, 32), (72, 72))
        seen.append(bool(found))
    return seen


@cache
def _cascade() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())


def _text_rows(known: Iterable[KnownClip]) -> list[Row]:
    hits, read_before, read_after = [], [], []
    for clip in known:
        frames = _frames(clip.path, MaskKind.TEXT)
        for place, ((before, after, grey), boxes) in enumerate(
            zip(frames, clip.boxes, strict=True)
        ):
            hits += _hits(grey, boxes)
            if place % _CHECKED_TEXT_STEP == 0 and len(boxes):
                read_before.append(_reads(before, clip.words))
                read_after.append(_reads(after, clip.words))
    return [
        _row("overlay text: covered, %", hits),
        _row("overlay text: frames in which the slide reader reads some, unmasked, %", read_before),
        _row("overlay text: frames in which the slide reader reads some, masked, %", read_after),
    ]


def _reads(picture: Picture, words: Iterable[str]) -> bool:
    """Three letters of a word, or three digits."""
    found = slide_reader(1)(np.ascontiguousarray(picture[..., ::-1]))
    text = " ".join(getattr(found, "txts", None) or ())
    parts = (word[first : first + 3] for word in words for first in range(len(word) - 2))
    return any(part in text for part in parts) or sum(map(str.isdigit, text)) >= 3


def _surgery_rows(subject: str, paths: Iterable[Path]) -> list[Row]:
    shares = []
    for path in paths:
        each = (_frames(path, kind) for kind in DETECTED)
        for (picture, _, faces), (_, _, text) in zip(*each, strict=True):
            if picture.any():
                shares.append([faces.mean(), text.mean(), (faces | text).mean()])
    means = np.mean(shares, axis=0).tolist()
    return [
        {"measure": f"{subject}: picture covered for {kind}, %", "value": round(100 * share, 2)}
        for kind, share in zip((*DETECTED, "both"), means, strict=True)
    ]


def _cost_rows(path: Path) -> list[Row]:
    """In processor time, on moving video at 720p and on a still one."""
    pictures = [frame.picture() for frame in read_frames(path)] * 2
    moving, still = path.with_name("moving.mp4"), path.with_name("still.mp4")
    write_video(moving, pictures, clips.RATE)
    write_video(still, [pictures[50]] * len(pictures), clips.RATE)
    seconds = len(pictures) / clips.RATE
    rows: list[Row] = [
        {
            "measure": f"mining {' and '.join(kinds)}, {video.stem}: times real time",
            "value": round(seconds / _seconds(partial(_covers, video, *kinds)), 2),
        }
        for video, kinds in (
            (moving, DETECTED[:1]),
            (moving, DETECTED[1:]),
            (moving, DETECTED),
            (still, DETECTED),
        )
    ]
    covers = _covers(moving, *DETECTED)
    plain, masked = np.min(
        [
            [_seconds(partial(_encode, moving, seconds, own)) for own in (NO_COVERS, covers)]
            for _ in range(_PLAYBACK_ROUNDS)
        ],
        axis=0,
    )
    return [
        *rows,
        {"measure": "masked playback, in plain encodes", "value": round(float(masked / plain), 2)},
    ]


def _encode(path: Path, seconds: float, covers: Covers) -> None:
    recording = examine(path)._replace(pictures=NO_PICTURES)
    rendition = Rendition(recording, Reel([Span(0, seconds)], covers=covers))
    for window in rendition.windows():
        rendition.segment(window, lambda _, make: make(lambda: None))


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
