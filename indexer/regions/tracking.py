"""Following regions through a video: when each comes and goes, and when to embed it again."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from catalog.arrays import Floats, Ints, Picture
from indexer.media.pictures import Frame
from indexer.regions.edges import FRAME, Glance
from indexer.regions.entrances import (
    RECOLOURED,
    Tick,
    distance,
    find_entrance,
    inside,
    look_of,
    recolouring,
)
from indexer.regions.outlines import Outline, find_outlines
from indexer.structure.keyframes import LONGEST_GAP, NEVER, TICK, Entrance, is_candidate
from indexer.structure.signatures import Sample

_BATCH = 4  # ticks. Whatever lasts 1.5 seconds fills one batch
_HISTORY = 3 * _BATCH
_STILL = 0.003  # of the picture, that has changed by `_MOVED` since the last search
_LASTING = 0.2  # of its greatest sharpness, which a new outline has throughout a batch
_ON_SHOW = 0.3  # of an outline's sharpness when it was found
_SAME_LOOK, _MOVED, _REPLACED = 5.0, 10.0, 30.0  # levels
_REMEMBERED = 64  # looks
_CROP_SIDE = 224  # pixels; the model sees no more


@dataclass(slots=True)
class Sighting:
    """One picture that stays in one region. `row` is that of its embedding."""

    region: Floats  # left, top, right and bottom, as shares of the frame
    row: int
    time: float
    comes: Entrance
    goes: Entrance


@dataclass(slots=True)
class _Track:
    outline: Outline
    sharpness: float
    look: Floats  # as last embedded
    sighting: Sighting
    before: Sighting | None = None

    def end(self, goes: Entrance) -> None:
        """If the sighting was made halfway through a fade, the one before lasts until now too."""
        if self.before and goes.earliest < self.before.goes.latest:
            self.before.goes = goes
        self.sighting.goes = goes


class RegionTracker:
    """Fed every frame in order. `embed` takes the picture in a region, and returns a row number.

    `entrances` receives each moment at which a region changes by itself, up to 2.4 seconds late.
    """

    def __init__(self, embed: Callable[[Picture], int]) -> None:
        self.sightings: list[Sighting] = []
        self.entrances: list[Entrance] = []
        self._embed = embed
        self._ticks: deque[Tick] = deque(maxlen=_HISTORY)
        self._new_ticks = 0
        self._samples: list[Sample] = []
        self._tracks: list[_Track] = []
        self._searched: Glance | None = None
        self._embedded: deque[tuple[Floats, int]] = deque(maxlen=_REMEMBERED)

    def feed(self, frame: Frame, sample: Sample) -> None:
        self._samples.append(sample)
        if not is_candidate(frame.time, frame.end):
            return
        glance = Glance.of(frame)
        for _ in range(min(max(round((frame.end - frame.time) / TICK), 1), 2 * _BATCH)):
            self._ticks.append(Tick(glance, self._samples or [sample]))
            self._samples, self._new_ticks = [], self._new_ticks + 1
            if self._new_ticks == _BATCH:
                self._follow(frame)
                self._search(frame)

    def finish(self) -> None:
        if self._ticks:
            self._follow(None)

    def _follow(self, frame: Frame | None) -> None:
        """Ends the tracks that are gone, and embeds again those that have changed."""
        ticks, self._new_ticks = list(self._ticks)[-self._new_ticks - 3 :], 0
        tracks, self._tracks = self._tracks, []
        for track in tracks:
            box = track.outline.box
            if track.outline.sharpness(ticks[-1].glance) < _ON_SHOW * track.sharpness:
                gone = 1 - _presence(track.outline, track.sharpness, ticks)
                track.end(self._noted(find_entrance(track.outline, ticks, gone, 1 - _ON_SHOW)))
                continue
            self._tracks.append(track)
            if frame is None:
                continue
            look = look_of(ticks[-1].glance, box)
            if comes := self._successor(track, ticks, look):
                track.end(comes)
                if comes.earliest < track.sighting.comes.latest:  # one fade, seen twice
                    comes = track.sighting.comes
                track.before = track.sighting
                track.look, track.sighting = look, self._sight(frame, box, look, comes)

    def _successor(self, track: _Track, ticks: Sequence[Tick], look: Floats) -> Entrance | None:
        """When the region came to show what it does now, if its embedding no longer tells that."""
        if distance(track.look, look) < _MOVED:
            return None
        box = track.outline.box
        looks = [look_of(tick.glance, box) for tick in ticks]
        recoloured = np.array([recolouring(track.look, one) for one in looks])
        replaced = np.array([distance(looks[0], one) for one in looks])
        if recoloured[-1] > RECOLOURED:
            return self._noted(
                find_entrance(track.outline, ticks, recoloured / recoloured[-1], 0.5)
            )
        if min(replaced[-1], np.diff(replaced).max()) > _REPLACED:  # a cut between like colours
            return self._noted(find_entrance(track.outline, ticks, replaced / replaced[-1], 0.5))
        is_due = ticks[-1].time - track.sighting.time >= LONGEST_GAP
        return Entrance.at(ticks[-1].time) if is_due else None

    def _search(self, frame: Frame) -> None:
        ticks = list(self._ticks)
        glances = [tick.glance for tick in ticks[-_BATCH:]]
        if self._searched and _is_still(self._searched, glances[-1]):
            return
        self._searched = glances[0]
        width, height = frame.display.size()
        for outline in find_outlines(glances, width / height):
            if not all(outline.adds_to(track.outline) for track in self._tracks):
                continue
            sharpness, box = [outline.sharpness(glance) for glance in glances], outline.box
            if min(sharpness) <= _LASTING * max(*sharpness, 0):
                continue
            usual = min(median(sharpness), sharpness[-1])
            comes = _arrival(outline, usual, ticks)
            if outline.is_sure or comes.is_apart:
                look = look_of(glances[-1], box)
                comes = comes._replace(latest=min(comes.latest, comes.time + TICK))  # it lasts
                sighting = self._sight(frame, box, look, self._noted(comes))
                self._tracks.append(_Track(outline, usual, look, sighting))

    def _noted(self, entrance: Entrance) -> Entrance:
        if entrance.is_apart:
            self.entrances.append(entrance)
        return entrance

    def _sight(self, frame: Frame, box: Ints, look: Floats, comes: Entrance) -> Sighting:
        alike = (row for seen, row in self._embedded if distance(seen, look) < _SAME_LOOK)
        if (row := next(alike, None)) is None:
            row = self._embed(_crop(frame, box))
            self._embedded.append((look, row))
        self.sightings.append(Sighting(box / FRAME, row, frame.time, comes, NEVER))
        return self.sightings[-1]


def _is_still(one: Glance, other: Glance) -> bool:
    changed = np.count_nonzero(cv2.absdiff(one.planes[0], other.planes[0]) > int(_MOVED))
    return bool(changed < _STILL * one.planes[0].size)


def _presence(outline: Outline, sharpness: float, ticks: Sequence[Tick]) -> Floats:
    return np.clip([outline.sharpness(tick.glance) / sharpness for tick in ticks], 0, 1)


def _arrival(outline: Outline, sharpness: float, ticks: Sequence[Tick]) -> Entrance:
    """When the outline came, or else when a screen that was blank or showed print cut to this."""
    presence = _presence(outline, sharpness, ticks)
    if presence.min() >= _ON_SHOW:
        looks = [look_of(tick.glance, outline.box) for tick in ticks]
        apart = np.array([recolouring(look, looks[-1]) for look in looks])
        if apart.max() > _REPLACED:
            cut = find_entrance(outline, ticks, 1 - apart / apart.max(), 0.5)
            if cut.is_apart and cut.earliest == cut.latest:
                return cut
    return find_entrance(outline, ticks, presence, _ON_SHOW)


def _crop(frame: Frame, box: Ints) -> Picture:
    side = round(_CROP_SIDE / ((box[2:] - box[:2]) / FRAME[2:]).min())
    return np.ascontiguousarray(inside(frame.picture(side), box))
