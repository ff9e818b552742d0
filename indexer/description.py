"""A video's outline with its events and speakers, worked out from the given shots alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catalog.arrays import Ints, Mask
from catalog.vocabulary import EVENTS, Event
from indexer.events.rules import explain
from indexer.mined import MinedShots
from indexer.structure.outline import Outline, outline


class SceneEvent(NamedTuple):
    event: Event
    confidence: float
    evidence: str


@dataclass(frozen=True, slots=True)
class VideoDescription:
    outline: Outline
    shot_events: list[Event]
    scene_events: list[SceneEvent]
    speakers: list[list[int]]  # of each shot, numbered from 1 in order of first speaking


def describe(shots: MinedShots, events: Ints, event_is_pinned: Mask) -> VideoDescription:
    """`events` holds each shot's index in `EVENTS`."""
    outlined = outline(shots.features, shots.structure)
    durations = shots.features.durations()

    def scene_event(rows: list[int]) -> SceneEvent:
        longest = np.bincount(events[rows], durations[rows]).argmax()
        if event_is_pinned[rows][events[rows] == longest].all():
            return SceneEvent(EVENTS[longest], 1.0, "pinned by an administrator")
        cues = [shots.cues[row] for row in rows]
        return SceneEvent(EVENTS[longest], *explain(EVENTS[longest], cues))

    numbers: dict[int, int] = {}
    speakers = [
        sorted({numbers.setdefault(turn.speaker, len(numbers) + 1) for turn in cues.turns})
        for cues in shots.cues
    ]
    scene_events = [scene_event(list(scene.shots)) for scene in outlined.scenes]
    return VideoDescription(outlined, [EVENTS[event] for event in events], scene_events, speakers)
