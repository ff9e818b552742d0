"""Following regions through a video: when each comes and goes, and when to embed it again."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from catalog.arrays import Floats, Ints
from indexer.media.pictures import Frame
from indexer.regions.crops import Crop, Cropper
from indexer.regions.edges import Glance
from indexer.regions.entrances import (
    RECOLOURED,
    Tick,
    distance,
    find_entrance,
    look_of,
    recolouring,
)
from indexer.regions.outlines import Outline, find_outlines, is_lettering
from indexer.structure.keyframes import LONGEST_GAP, NEVER, TICK, Entrance, is_candidate
from indexer.structure.signatures import Sample

_BATCH = 4  # ticks. Whatever lasts 1.5 seconds fills one batch
_HISTORY = 3 * _BATCH
_STILL = 0.003  # of the picture, that has changed by `_MOVED` since the last search
_LASTING = 0.2  # of its greatest sharpness, which a new outline has throughout a batch
_ON_SHOW = 0.3  # of an outline's sharpness when it was found
_LOST = 0.2  # of a side's sharpness when it was found
_LONGEST_FADE = 3.2  # seconds, with the doubt at each end
_MOVED, _REPLACED = 10.0, 30.0  # levels


@dataclass(slots=True)
class Sighting:
    """One picture that stays in one region, moving a little at most."""

    box: Ints
    row: int  # of its embedding
    times: list[float]  # of frames that hold just what was embedded, rising
    comes: Entrance
    goes: Entrance


@dataclass(slots=True)
class _Track:
    outline: Outline
    sharpness: float
    sides: Floats  # the sharpness of each
    look: Floats  # as last embedded
    crop: Crop
    sighting: Sighting
    before: Sighting | None = None

    def was_chance(self, ticks: Sequence[Tick]) -> bool:
        """Whether it has lost sides, as when a doorpost that stood on a caption bar is gone."""
        if self.outline.is_unmistakable:
            return False
        sides = np.max([self.outline.sides(tick.glance) for tick in ticks[-2:]], axis=0)
        return bool(np.mean(sides < _LOST * self.sides) > 1 / 4)


class RegionTracker:
    """Fed every frame in order.

    `entrances` receives each moment at which a region changes by itself, up to 2.4 seconds late.
    """

    def __init__(self, cropper: Cropper) -> None:
        self.sightings: list[Sighting] = []
        self.entrances: list[Entrance] = []
        self._cropper = cropper
        self._ticks: deque[Tick] = deque(maxlen=_HISTORY)
        self._new_ticks = 0
        self._samples: list[Sample] = []
        self._tracks: list[_Track] = []
        self._searched: Glance | None = None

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
            if track.outline.sharpness(ticks[-1].glance) < _ON_SHOW * track.sharpness:
                gone = 1 - _presence(track.outline, track.sharpness, ticks)
                self._end(track, find_entrance(track.outline, ticks, gone, 1 - _ON_SHOW))
            elif frame is None or self._goes_on(track, ticks, frame):
                self._tracks.append(track)

    def _goes_on(self, track: _Track, ticks: Sequence[Tick], frame: Frame) -> bool:
        """Takes note of what the region shows now. False if that is no picture of its own."""
        glance, box = ticks[-1].glance, track.outline.box
        look = look_of(glance, box)
        comes = self._successor(track, ticks, look)
        if comes is None:
            if track.crop.is_in(glance):
                track.sighting.times.append(frame.time)
            return True
        comes = self._end(track, comes)
        if is_lettering(glance, box) or (not comes.is_apart and track.was_chance(ticks)):
            return False
        track.before, track.look = track.sighting, look
        track.crop, track.sighting = self._sight(frame, box, comes)
        return True

    def _end(self, track: _Track, goes: Entrance) -> Entrance:
        """Where the sighting was made halfway through a fade, its two ends become one entrance."""
        came = track.sighting.comes
        is_one_fade = goes.earliest < came.latest and goes.latest < came.earliest + _LONGEST_FADE
        if track.before and is_one_fade:
            if came in self.entrances:
                self.entrances.remove(came)
            goes = track.before.goes = Entrance(
                min(came.earliest, goes.earliest),
                goes.time,
                max(came.latest, goes.latest),
                came.is_apart or goes.is_apart,
            )
        track.sighting.goes = goes
        return self._noted(goes)

    def _successor(self, track: _Track, ticks: Sequence[Tick], look: Floats) -> Entrance | None:
        """When the region came to show what it does now, if its embedding no longer tells that."""
        if distance(track.look, look) < _MOVED:
            return None
        box = track.outline.box
        looks = [look_of(tick.glance, box) for tick in ticks]
        recoloured = np.array([recolouring(track.look, one) for one in looks])
        replaced = np.array([distance(looks[0], one) for one in looks])
        if recoloured[-1] > RECOLOURED:
            return find_entrance(track.outline, ticks, recoloured / recoloured[-1], 0.5)
        if min(replaced[-1], np.diff(replaced).max()) > _REPLACED:  # a cut between like colours
            return find_entrance(track.outline, ticks, replaced / replaced[-1], 0.5)
        is_due = ticks[-1].time - track.sighting.times[0] >= LONGEST_GAP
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
                sides = np.median([outline.sides(glance) for glance in glances], axis=0)
                seen = self._sight(frame, box, self._noted(comes))
                self._tracks.append(_Track(outline, usual, sides, look, *seen))

    def _noted(self, entrance: Entrance) -> Entrance:
        if entrance.is_apart:
            self.entrances.append(entrance)
        return entrance

    def _sight(self, frame: Frame, box: Ints, comes: Entrance) -> tuple[Crop, Sighting]:
        crop = self._cropper.crop(frame, self._ticks[-1].glance, box)
        self.sightings.append(Sighting(box, crop.row, [frame.time], comes, NEVER))
        return crop, self.sightings[-1]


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
