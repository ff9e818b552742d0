"""Where a clip was cut from. The index names likely shots, and their frames give the offset."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from itertools import takewhile
from typing import TypeAlias

import numpy as np

from catalog.arrays import Floats, Ints, Picture
from catalog.errors import Unavailable
from catalog.spans import TOLERANCE, clipped, merged, starts_inside
from catalog.storage.locations import Location
from catalog.videos import Video
from catalog.vocabulary import Level, Progress, Space, Span
from indexer.masks.filling import filled
from indexer.media.frames import read_frames
from indexer.media.pictures import Frame
from retrieval.query import alignment
from retrieval.query.alignment import STEP
from retrieval.query.opening import SECONDS_USED, Opening
from retrieval.query.query import Match, Query, Reason
from retrieval.ranking import Example, Ranking, rank, top
from retrieval.scope import Scope
from retrieval.selection import Selection

_CANDIDATES = {Space.SEMANTIC: 8, Space.VISUAL: 3}  # for each probe
_RIVAL = 0.1  # a shot whose likeness is further behind the best one's is not decoded
_MOST_DECODED = 300.0  # seconds of the library, for one search
_SAME_FOOTAGE = 0.9  # picture agreement
_SOUND_WEIGHT = 0.01  # enough to choose among the moments of a still picture
_CHANCE_SOUND = 0.6  # unrelated sound correlates this well somewhere

OpenSource: TypeAlias = Callable[[Video], AbstractContextManager[list[Location]]]


def probes_of(clip: Opening, embed: Callable[[Picture], Floats]) -> list[Example]:
    semantic = [Example(Space.SEMANTIC, embed(view)) for view in clip.views]
    return semantic + [Example(Space.VISUAL, features) for features in clip.visual]


class ByClip(Query):
    """Only frames and sound that the user may play are compared.

    A hit is the shot that holds most of the clip. Its moment is where the clip starts.
    `progress` is called for each frame that is decoded, and may raise to stop the search.
    """

    def __init__(
        self,
        scope: Scope,
        selection: Selection,
        clip: Opening,
        probes: list[Example],
        source: OpenSource,
        progress: Progress,
    ) -> None:
        super().__init__(selection.narrowed(scope.view.allows(Level.PLAY)))
        self._scope, self._clip, self._probes, self._progress = scope, clip, probes, progress
        found: list[tuple[float, int, float]] = []
        missing = None
        for video, stretches in self._stretches().items():
            try:
                with source(video) as [path]:
                    located = [self._locate(video, path, stretch) for stretch in stretches]
                found += filter(None, located)
            except Unavailable as error:
                missing = error
        if missing and not found:
            raise missing
        best = {row: (score, moment) for score, row, moment in sorted(found)}
        self._moments = {row: moment for row, (_, moment) in best.items()}
        scores = np.array([score for score, _ in best.values()])
        self._hits = Ranking(np.array(list(best), np.intp), scores)

    def best(self, count: int, *, exact: bool) -> Ranking:
        return top(self.contents, self._hits, count)

    def matching(self) -> Ints:
        return self._hits.rows

    def explain(self, rows: Ints) -> list[Match]:
        return [Match((Reason("clip", moment=self._moments[row]),)) for row in rows.tolist()]

    def _candidates(self) -> list[int]:
        """Rows, the likeliest first."""
        behind: dict[int, float] = {}
        for probe in self._probes:
            rows, scores, *_ = rank(self.selection, probe, _CANDIDATES[probe.space])
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True):
                behind[row] = min(behind.get(row, np.inf), float(scores[0]) - score)
        return sorted((row for row in behind if behind[row] <= _RIVAL), key=behind.__getitem__)

    def _stretches(self) -> dict[Video, list[Span]]:
        """The permitted time in which a clip that meets a candidate would lie."""
        shots, reach = self.contents.shots, min(self._clip.duration, SECONDS_USED)
        stretches: dict[Video, list[Span]] = {}
        for row in self._candidates():
            video = self.contents.videos[int(shots.video[row])]
            around = Span(float(shots.start[row]) - reach, float(shots.end[row]) + reach)
            permitted = clipped(self._scope.spans(video, Level.PLAY), around)
            stretches[video] = merged([*stretches.get(video, ()), *permitted])
            if sum(s.duration for spans in stretches.values() for s in spans) >= _MOST_DECODED:
                break
        return stretches

    def _locate(
        self, video: Video, path: Location, stretch: Span
    ) -> tuple[float, int, float] | None:
        """The score, row and moment of the clip's best place in a stretch, if it is there."""

        def goes_on(frame: Frame) -> bool:
            self._progress(0)
            return frame.time < stretch.end

        covers = self._scope.covers(video)
        with closing(read_frames(path, stretch.start + TOLERANCE)) as frames:
            during = takewhile(goes_on, frames)
            shown = (frame for frame in during if starts_inside(frame.time, stretch))
            prints = alignment.prints_of(filled(frame, covers.at(frame.time)) for frame in shown)
        if not len(prints.times):
            return None
        lead = round(min(self._clip.duration, SECONDS_USED) / STEP)
        offsets = stretch.start + STEP * np.arange(-lead, stretch.duration / STEP)
        scores = alignment.picture_agreement(self._clip.prints, prints, offsets)
        if scores.max() < _SAME_FOOTAGE:
            return None
        if not clipped(covers.muted, stretch):
            heard = self._sound_agreement(path, stretch)[: len(scores) - lead]
            scores[lead : lead + len(heard)] += _SOUND_WEIGHT * heard
        moment = float(offsets[scores.argmax()])
        row = self._holding(video, Span(moment, moment + self._clip.duration))
        score = float(scores.max()) / (1 + _SOUND_WEIGHT)
        return None if row is None else (score, row, round(max(moment, 0), 3))

    def _sound_agreement(self, path: Location, stretch: Span) -> Floats:
        """From 0 to 1, for each `STEP` into the stretch at which the clip's sound fits."""
        if not len(self._clip.loudness):
            return np.zeros(0)
        heard = alignment.loudness_during(path, stretch)
        agreement = alignment.sound_agreement(self._clip.loudness, heard)
        beyond_chance: Floats = np.maximum(agreement - _CHANCE_SOUND, 0) / (1 - _CHANCE_SOUND)
        return beyond_chance

    def _holding(self, video: Video, span: Span) -> int | None:
        rows = self.contents.rows_of(video)
        shots = self.contents.shots.subset(rows)
        shared = np.minimum(shots.end, span.end) - np.maximum(shots.start, span.start)
        shared[~self.selection.mask[rows]] = 0
        return int(rows.start + shared.argmax()) if shared.max() > 2 * STEP else None
