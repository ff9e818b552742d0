"""Each shot's event, and the events that it may be, with an administrator's pins applied."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from catalog.arrays import Floats, Ints, Mask
from catalog.shots import Pin
from catalog.vocabulary import EVENTS, Event, Span
from indexer.calibrations import NEWEST, Calibration
from indexer.events.cues import ShotCues
from indexer.events.rules import Verdict, judge_scene, suggested_events
from indexer.pins import reached
from indexer.structure.labels import members


class EventLabels(NamedTuple):
    event: Ints  # (shots,), an index in EVENTS
    possible: Mask  # (shots, events); includes `event`


def judge_scenes(
    cues: Sequence[ShotCues], scene_of_shot: Ints, calibration: Calibration
) -> list[Verdict]:
    """One verdict for each scene; they are numbered from 0."""
    scenes = [[], *([cues[row] for row in rows] for rows in members(scene_of_shot)), []]
    judge = partial(judge_scene, calibration=calibration)
    return list(map(judge, scenes[1:-1], scenes[:-2], scenes[2:]))


def label_shots(
    cues: Sequence[ShotCues],
    spans: Sequence[Span] | Floats,
    scene_of_shot: Ints,
    pins: Sequence[Pin] = (),
    calibration: Calibration = NEWEST,
) -> EventLabels:
    """Label one video's shots. Pins on concepts are ignored.

    Where two pins contradict each other, the shot is not that event, but may be.
    """
    verdicts = judge_scenes(cues, scene_of_shot, calibration)
    detected, suspected = np.zeros((2, len(cues), len(EVENTS)), np.bool_)
    for row, (shot, scene) in enumerate(zip(cues, scene_of_shot, strict=True)):
        verdict = verdicts[scene]
        detected[row, EVENTS.index(verdict.event)] = True
        may_be = verdict.possible | suggested_events(shot, verdict.talk, calibration)
        suspected[row, [EVENTS.index(event) for event in may_be]] = True

    bounds = np.asarray(spans, np.float64).reshape(-1, 2)
    maybe_present, present = _reach(bounds, [pin for pin in pins if pin.present])
    maybe_absent, absent = _reach(bounds, [pin for pin in pins if not pin.present])
    is_other = np.array([event is Event.OTHER for event in EVENTS])
    # A pinned event comes before the scene's, and `other` is what remains.
    event = ((4 * present + 2 * detected) * ~maybe_absent + is_other).argmax(axis=1)
    possible = (suspected & ~absent) | maybe_present
    possible[np.arange(len(cues)), event] = True
    return EventLabels(event, possible)


def _reach(shots: Floats, pins: Sequence[Pin]) -> tuple[Mask, Mask]:
    """(shots, events) twice: see `reached`."""
    by_event = {n: [pin for pin in pins if pin.label is event] for n, event in enumerate(EVENTS)}
    closing, opening = reached(shots, by_event, len(EVENTS))
    return closing.T, opening.T
