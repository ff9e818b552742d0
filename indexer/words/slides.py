"""The text of each slide, read once, when it is fully revealed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np

from catalog.arrays import Floats
from catalog.shots import Shot
from catalog.storage.locations import Location
from catalog.vocabulary import Progress, Span, ignore_progress
from catalog.words import Line, Origin, Track
from indexer.events.cues import Cue, ShotCues
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame
from indexer.structure.visual import COLOUR_BINS
from indexer.words.lines import plain
from indexer.words.pages import STEP, Page, pages_of

READER = "PP-OCRv6 small"

_MAY_SHOW_TEXT = (Cue.SLIDE, Cue.CLIP_ART, Cue.SKETCH, Cue.LECTURER, Cue.SCREEN)
_SUSPECTED = 0.25  # half of what an event needs: a slide that is passed over cannot be found
_BACKGROUND = 0.7  # of the picture, in one bin of its colour histogram
_READING_SIDE = 1280  # pixels
_FINDING_SIDE = 640  # finding the rows of text needs fewer than reading them
_LEGIBLE = 0.8  # the reader's confidence


def slide_takes(shots: Sequence[Shot], cues: Sequence[ShotCues], visual: Floats) -> list[Span]:
    """The time of the shots that may show slides, with the parts of a take joined.

    A slide of bare text can look like its subject, so a plain background counts as a cue too.
    Blends are left out, so that a denied neighbour withholds no text.
    """
    plain_shots = visual[:, :COLOUR_BINS].max(axis=1) >= _BACKGROUND
    takes: list[Span] = []
    previous: Shot | None = None
    for shot, its_cues, is_plain in zip(shots, cues, plain_shots, strict=True):
        is_suspected = any(its_cues.peak.get(cue, 0.0) >= _SUSPECTED for cue in _MAY_SHOW_TEXT)
        if not (is_suspected or is_plain):
            previous = None
            continue
        opens = shot.start + shot.blend_in
        start = takes.pop().start if previous and shot.continues_take else opens
        takes.append(Span(start, shot.blend_start))
        previous = shot
    return takes


def read_slides(
    path: Location, takes: Sequence[Span], threads: int | None, progress: Progress = ignore_progress
) -> list[Track]:
    """One track, or none. A row of text lasts from when it appears until its slide goes."""
    total, done = sum(take.duration for take in takes), 0.0

    def looks(take: Span) -> Iterator[Frame]:
        due = take.start
        with closing(read_frames(path, take.start + 1e-4, threads=threads or 0)) as frames:
            for frame in frames:
                if frame.time >= take.end:
                    return
                if frame.time >= due - 1e-3 or frame.end - frame.time >= STEP:
                    progress(min((done + frame.time - take.start) / total, 1.0))
                    due = frame.time + STEP
                    yield frame

    lines: list[Line] = []
    for take in takes:
        pages = pages_of(looks(take))
        found = _each_once(_read(slide_reader(threads), p) if p.has_ink else [] for p in pages)
        # The frames at a take's ends can stay on show beyond it.
        lines += [
            Line(max(start, take.start), min(end, take.end), text) for start, end, text in found
        ]
        done += take.duration
    return [Track(Origin.SLIDES, "", lines)] if lines else []


def reading_order(corners: Floats) -> list[int]:
    """For rows of text, (rows, 4, 2) from the top down: each is followed by the one right below.

    So a sentence that wraps within a column is not interleaved with the next column.
    """
    (left, top), (right, bottom) = corners.min(axis=1).T, corners.max(axis=1).T
    unread = np.ones(len(corners), np.bool_)
    order: list[int] = []
    while unread.any():
        following = unread
        if order:
            last = order[-1]
            lower = (top - top[last]) / (bottom[last] - top[last])  # in heights of that row
            below = unread & (left < right[last]) & (right > left[last]) & (abs(lower - 1) < 0.5)
            beside = unread & (abs(lower) < 0.4) & (abs(left - right[last]) < bottom - top)
            following = next(rows for rows in (beside, below, unread) if rows.any())
        order.append(int(following.argmax()))
        unread[order[-1]] = False
    return order


def _read(reader: Any, page: Page) -> list[Line]:
    picture = page.frame.picture(_READING_SIDE)
    found = reader(np.ascontiguousarray(picture[..., ::-1]))
    if not getattr(found, "txts", None):
        return []
    size = picture.shape[1::-1]
    rows = ((found.boxes[row], plain(found.txts[row])) for row in reading_order(found.boxes))
    return [
        Line(page.shown_since(box / size), page.end, text)
        for box, text in rows
        if sum(map(str.isalnum, text)) > 1
    ]


def _each_once(slides: Iterable[list[Line]]) -> list[Line]:
    """A slide that only repeats the text of the one before, or adds to it, is the same slide."""
    lines: list[Line] = []
    shown: list[Line] = []
    for slide in slides:
        since = {line.text: line.start for line in shown}
        if since.keys() <= {line.text for line in slide}:
            shown = [line._replace(start=since.get(line.text, line.start)) for line in slide]
        else:
            lines += shown
            shown = slide
    return lines + shown


@cache
def slide_reader(threads: int | None) -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.use_cls": False,  # slides are upright
            "Global.text_score": _LEGIBLE,
            "Global.log_level": "error",
            "Det.limit_type": "max",
            "Det.limit_side_len": _FINDING_SIDE,
            "Rec.rec_batch_num": 1,  # a batch pads every row to its longest
            "EngineConfig.onnxruntime.intra_op_num_threads": threads or -1,
        }
    )
