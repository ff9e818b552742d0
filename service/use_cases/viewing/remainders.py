"""What is left of a partly hidden shot is found and ranked only by the keyframes in it, and a
masked shot only by its keyframes with the masks on.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy import Engine

from acl.masks import muted_rows
from acl.view import PieceLevels, View
from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.masks import Covers, MaskKind
from catalog.shot_table import NO_SCENE, bit_sets
from catalog.shots import Pin
from catalog.spans import TOLERANCE, overlapped
from catalog.videos import Video
from catalog.vocabulary import Level, Space
from indexer.concepts.filing import file_shots
from indexer.concepts.scorer import Scorer
from indexer.events.withholding import unheard_events, visible_event
from indexer.masks.keyframes import MaskedKeyframe
from indexer.mined import WHOLE_FRAME
from indexer.segment import Material, build_segment
from retrieval.contents import Contents, Remainders
from service.store.masks import load_masked_keyframes
from service.store.pins import by_video, load_pins
from service.store.refiling import ShotKeys, load_keyframes_of
from service.use_cases.covers import load_covers
from service.use_cases.models import Models


class SeenContents:
    """Gives a view the library as it may see it. Views that hide the same pieces share one."""

    def __init__(self, engine: Engine, models: Models) -> None:
        self._engine, self._models = engine, models
        self._made = WeakValueDictionary[tuple[Contents, bytes], Contents]()

    def __call__(self, contents: Contents, view: View) -> Contents:
        if not (view.masks or (view.pieces.levels == Level.NONE).any()):
            return contents
        base = contents.with_covers(partial(load_covers, self._engine))
        boxed = _boxed_videos(base, view) if view.masks else {}
        left, is_muted = _left(base, view, boxed), muted_rows(view.masks, len(contents.shots))
        if not (len(left.rows) or is_muted.any()):
            return base
        key = contents, _digest(left) + repr(boxed).encode() + np.packbits(is_muted).tobytes()
        if (seen := self._made.get(key)) is None:
            seen = base
            if len(left.rows):
                seen = seen.with_remainders(self._remainders(contents, left, boxed))
            if is_muted.any():
                seen = seen.with_events(unheard_events(seen.shots.event, is_muted))
            self._made[key] = seen
        return seen

    def _remainders(
        self, contents: Contents, left: PieceLevels, boxed: Mapping[int, Covers]
    ) -> Remainders:
        rows, firsts = np.unique(left.rows, return_index=True)
        ends = np.maximum.reduceat(left.end, firsts)
        by_video_id = np.argsort(contents.shots.video[rows], kind="stable")
        rows, starts, ends = rows[by_video_id], left.start[firsts][by_video_id], ends[by_video_id]
        shots = replace(contents.shots.subset(rows), start=starts, end=ends)
        videos = [contents.videos[video] for video in shots.video.tolist()]
        positions = rows - [contents.rows_of(video).start for video in videos]
        with self._engine.connect() as connection:  # a run that has just gone shows the least
            keys = ShotKeys(np.array([video.run_id for video in videos]), positions)
            every = load_keyframes_of(connection, keys)
            pins = by_video(load_pins(connection, among={video.id for video in videos}))
            masked = {v: load_masked_keyframes(connection, contents.videos[v]) for v in boxed}

        vectors = {space: contents.vectors(rows, space) for space in Space}
        is_seen = _is_left(left, rows[every.shots], every.times)
        is_altered = np.zeros(len(rows), np.bool_)
        in_boxed_video = np.isin(shots.video, list(boxed))
        for index in np.flatnonzero(is_seen & in_boxed_video[every.shots]).tolist():
            shot, time = every.shots[index], float(every.times[index])
            if len(boxes := boxed[videos[shot].id].at(time)):
                is_altered[shot] = True
                stand_in = _stand_in(masked[videos[shot].id], time, boxes)
                if stand_in and tuple(every.regions[index]) == WHOLE_FRAME:
                    every.embeddings[index] = stand_in.embedding
                else:
                    is_seen[index] = False
        for shot in np.flatnonzero(in_boxed_video).tolist():
            time = float(shots.keyframe_time[shot])
            if len(boxes := boxed[videos[shot].id].at(time)):
                stand_in = _stand_in(masked[videos[shot].id], time, boxes)
                vectors[Space.VISUAL][shot] = stand_in.visual if stand_in else 0
        seen = every.subset(is_seen)
        frames, regions = seen.subset(seen.is_whole), seen.subset(~seen.is_whole)

        vectors[Space.VISUAL][~_is_left(left, rows, shots.keyframe_time)] = 0
        had = np.bincount(every.shots[every.is_whole], minlength=len(rows))
        spans, scorer = shots.spans(), cache(lambda: self._models.filer_of(contents).scorer)
        order = np.argsort(frames.shots, kind="stable")
        bounds = frames.shots[order].searchsorted(np.arange(len(rows) + 1))
        for shot, video in enumerate(videos):
            own = frames.embeddings[order[bounds[shot] : bounds[shot + 1]]]
            vectors[Space.SEMANTIC][shot] = own.sum(axis=0) if len(own) else 0
            if is_altered[shot] or len(own) < max(had[shot], 1) or video.id in contents.pins:
                labels = self._file(contents, scorer, spans[shot], own, pins.get(video.id, ()))
                shots.concept[shot], shots.tags[shot], vectors[Space.CONCEPT][shot] = labels
            if is_altered[shot]:
                encoder = self._models.encoder_of(contents)
                shots.event[shot] = visible_event(shots.event[shot], own, encoder)
        shots.scene[is_altered] = NO_SCENE

        stamps = {
            v.id: _stamp(v, left.within(contents.rows_of(v)), boxed.get(v.id))
            for v in dict.fromkeys(videos)
        }
        embedded, parents = (regions.shots, regions.embeddings), contents.hierarchy.parents
        return Remainders(
            build_segment(Material(stamps, shots, vectors.__getitem__, embedded), parents), rows
        )

    def _file(
        self,
        contents: Contents,
        scorer: Callable[[], Scorer],
        span: Floats,
        embeddings: Floats,
        pins: Sequence[Pin],
    ) -> tuple[int, Bytes, Floats]:
        """A concept, tags and scores. The scene is left out, since the hidden part informed it."""
        if not (len(embeddings) or pins):
            nothing = np.zeros(len(contents.hierarchy), np.float32)
            return contents.hierarchy.unsorted, bit_sets(nothing > 0), nothing
        only = np.zeros(len(embeddings), np.intp)
        filing = file_shots(scorer(), embeddings, only, span, np.zeros(1, np.intp), pins)
        return filing.concept[0], bit_sets(filing.tags[0]), filing.scores[0]


def _boxed_videos(contents: Contents, view: View) -> dict[int, Covers]:
    """By id, those in which the view's masks cover some of the picture."""
    is_masked = np.zeros(len(contents.shots), np.bool_)
    for layer, time in view.masks.items():
        is_masked[time.rows] |= layer.what is not MaskKind.SOUND
    masked = np.unique(contents.shots.video[is_masked & view.allows(Level.FIND)])
    covers = ((video, contents.covers(view, contents.videos[video])) for video in masked.tolist())
    return {video: own for video, own in covers if len(own.boxes)}


def _left(contents: Contents, view: View, boxed: Mapping[int, Covers]) -> PieceLevels:
    """The pieces that are shown of partly hidden shots, and other shots with a box as one piece."""
    pieces, shots = view.pieces, contents.shots
    is_hidden = pieces.levels == Level.NONE
    left = pieces.subset(np.isin(pieces.rows, pieces.rows[is_hidden]) & ~is_hidden)
    has_box = np.zeros(len(shots), np.bool_)
    for video, covers in boxed.items():
        rows = contents.rows_of(contents.videos[video])
        has_box[rows] = overlapped(shots.subset(rows).spans(), covers.boxed)
    has_box[left.rows] = False
    whole = np.flatnonzero(has_box & view.allows(Level.FIND))
    added = PieceLevels(whole, shots.start[whole], shots.end[whole], view.levels[whole])
    order = np.argsort(np.append(left.rows, whole), kind="stable")
    return PieceLevels._make(np.append(*pair)[order] for pair in zip(left, added, strict=True))


def _stand_in(
    keyframes: Mapping[float, MaskedKeyframe], time: float, boxes: Floats
) -> MaskedKeyframe | None:
    """None until the job has made one that covers all of these boxes."""
    found = keyframes.get(time)
    return found if found and found.hides(boxes) else None


def _is_left(left: PieceLevels, rows: Ints, times: Floats) -> Mask:
    """Whether each frame starts in one of the pieces. Complex numbers sort by row, then time."""
    piece = (left.rows + 1j * left.start).searchsorted(rows + 1j * (times + TOLERANCE), "right") - 1
    inside: Mask = (piece >= 0) & (left.rows[piece] == rows) & (times < left.end[piece] - TOLERANCE)
    return inside


def _digest(pieces: PieceLevels) -> bytes:
    return hashlib.sha256(np.array([pieces.rows, pieces.start, pieces.end]).tobytes()).digest()


def _stamp(video: Video, pieces: PieceLevels, covers: Covers | None) -> int:
    digest = hashlib.sha256(_digest(pieces) + f"{covers} {video.masks_stamp}".encode()).digest()
    return video.stamp ^ int.from_bytes(digest[:8]) >> 1
