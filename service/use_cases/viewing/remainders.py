"""What is left of a partly hidden shot is found and ranked only by the keyframes in it."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy import Engine

from acl.view import PieceLevels, View
from catalog.arrays import Bytes, Floats, Ints, Mask
from catalog.shot_table import bit_sets
from catalog.shots import Pin
from catalog.spans import TOLERANCE
from catalog.videos import Video
from catalog.vocabulary import Level, Space
from indexer.concepts.filing import file_shots
from indexer.snapshot import build_segment
from retrieval.contents import Contents, Remainders
from service.store.pins import by_video, load_pins
from service.store.refiling import ShotKeys, load_keyframes_of
from service.use_cases.models import Models


class SeenContents:
    """Gives a view the library as it may see it. Views that hide the same pieces share one."""

    def __init__(self, engine: Engine, models: Models) -> None:
        self._engine, self._models = engine, models
        self._made = WeakValueDictionary[tuple[Contents, bytes], Contents]()

    def __call__(self, contents: Contents, view: View) -> Contents:
        pieces = view.pieces
        is_hidden = pieces.levels == Level.NONE
        left = pieces.subset(np.isin(pieces.rows, pieces.rows[is_hidden]) & ~is_hidden)
        if not len(left.rows):
            return contents
        key = contents, _digest(left)
        seen = self._made.get(key) or contents.with_remainders(self._remainders(contents, left))
        self._made[key] = seen
        return seen

    def _remainders(self, contents: Contents, left: PieceLevels) -> Remainders:
        rows, firsts = np.unique(left.rows, return_index=True)
        ends = np.maximum.reduceat(left.end, firsts)
        shots = replace(contents.shots.subset(rows), start=left.start[firsts], end=ends)
        videos = [contents.videos[video] for video in shots.video.tolist()]
        positions = rows - [contents.rows_of(video).start for video in videos]
        with self._engine.connect() as connection:  # a run that has just gone shows the least
            keys = ShotKeys(np.array([video.run_id for video in videos]), positions)
            every, pins = (
                load_keyframes_of(connection, keys),
                by_video(load_pins(connection, among={video.id for video in videos})),
            )
        seen = every.subset(_is_left(left, rows[every.shots], every.times))
        frames, regions = seen.subset(seen.is_whole), seen.subset(~seen.is_whole)

        vectors = {space: contents.vectors(rows, space) for space in Space}
        vectors[Space.VISUAL][~_is_left(left, rows, shots.keyframe_time)] = 0
        had = np.bincount(every.shots[every.is_whole], minlength=len(rows))
        for shot, video in enumerate(videos):
            own = frames.embeddings[frames.shots == shot]
            vectors[Space.SEMANTIC][shot] = own.sum(axis=0) if len(own) else 0
            if len(own) < max(had[shot], 1) or video.id in contents.pins:
                labels = self._file(contents, shots.spans()[shot], own, pins.get(video.id, ()))
                shots.concept[shot], shots.tags[shot], vectors[Space.CONCEPT][shot] = labels

        stamps = {v.id: _stamp(v, left.within(contents.rows_of(v))) for v in dict.fromkeys(videos)}
        embedded, parents = (regions.shots, regions.embeddings), contents.hierarchy.parents
        return Remainders(
            build_segment(stamps, shots, vectors.__getitem__, embedded, parents), rows
        )

    def _file(
        self, contents: Contents, span: Floats, embeddings: Floats, pins: Sequence[Pin]
    ) -> tuple[int, Bytes, Floats]:
        """A concept, tags and scores. The scene is left out, since the hidden part informed it."""
        if not (len(embeddings) or pins):
            nothing = np.zeros(len(contents.hierarchy), np.float32)
            return contents.hierarchy.unsorted, bit_sets(nothing > 0), nothing
        scorer, only = self._models.filer_of(contents).scorer, np.zeros(len(embeddings), np.intp)
        filing = file_shots(scorer, embeddings, only, span, np.zeros(1, np.intp), pins)
        return filing.concept[0], bit_sets(filing.tags[0]), filing.scores[0]


def _is_left(left: PieceLevels, rows: Ints, times: Floats) -> Mask:
    """Whether each frame starts in one of the pieces. Complex numbers sort by row, then time."""
    piece = (left.rows + 1j * left.start).searchsorted(rows + 1j * (times + TOLERANCE), "right") - 1
    inside: Mask = (piece >= 0) & (left.rows[piece] == rows) & (times < left.end[piece] - TOLERANCE)
    return inside


def _digest(pieces: PieceLevels) -> bytes:
    return hashlib.sha256(np.array([pieces.rows, pieces.start, pieces.end]).tobytes()).digest()


def _stamp(video: Video, pieces: PieceLevels) -> int:
    return video.stamp ^ int.from_bytes(_digest(pieces)[:8]) >> 1
