from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.shots import Pin
from catalog.vocabulary import EVENTS, Span
from indexer.calibrations import FIRST, NEWEST
from indexer.events.labels import label_shots
from tests.support.cues import shot

PRESENTATION, DIALOG, CLINICAL, OTHER = EVENTS
WHOLE, PART = Span(0, 4), Span(1, 2)


def labelled(cues, pins=(), scenes=None, calibration=NEWEST):
    spans = [Span(4 * row, 4 * row + 4) for row in range(len(cues))]
    labels = label_shots(cues, spans, np.array(scenes or [0] * len(cues)), pins, calibration)
    return [
        (EVENTS[event], {EVENTS[index] for index in np.flatnonzero(possible)})
        for event, possible in zip(*labels, strict=True)
    ]


def widened(event, present):
    """As an upgrade leaves a pin that was on part of the shot."""
    return Pin(WHOLE, event, present, narrower=Span(0, 0))


def test_shots_take_the_event_of_their_scene():
    found = labelled([shot("slide"), shot(), shot("blood")], scenes=[0, 0, 1])
    assert [event for event, _ in found] == [PRESENTATION, PRESENTATION, CLINICAL]


def test_a_silent_dialog_that_was_split_in_two_is_a_dialog_throughout():
    found = labelled([shot("face", view=row % 2) for row in range(4)], scenes=[0, 1, 1, 1])
    assert [event for event, _ in found] == [DIALOG] * 4


def test_one_surgery_shot_in_a_long_other_scene_may_be_an_operation():
    found = labelled([shot("blood"), *[shot()] * 20])
    assert found[:2] == [(OTHER, {OTHER, CLINICAL}), (OTHER, {OTHER})]


@pytest.mark.parametrize(
    ("pins", "event", "possible"),
    [
        ([], CLINICAL, {CLINICAL}),
        ([Pin(PART, DIALOG, True), Pin(PART, CLINICAL, False)], CLINICAL, {CLINICAL}),  # see acl
        ([widened(DIALOG, True)], CLINICAL, {CLINICAL, DIALOG}),
        ([Pin(WHOLE, DIALOG, True)], DIALOG, {CLINICAL, DIALOG}),
        ([Pin(WHOLE, OTHER, True)], OTHER, {CLINICAL, OTHER}),
        (
            [Pin(Span(0, 2), DIALOG, True), Pin(Span(2, 9), DIALOG, True)],
            DIALOG,
            {CLINICAL, DIALOG},
        ),
        ([widened(CLINICAL, False)], OTHER, {CLINICAL, OTHER}),
        ([Pin(WHOLE, CLINICAL, False)], OTHER, {OTHER}),
        ([Pin(WHOLE, CLINICAL, False), widened(CLINICAL, True)], OTHER, {CLINICAL, OTHER}),
        ([Pin(WHOLE, DIALOG, True), widened(DIALOG, False)], CLINICAL, {CLINICAL, DIALOG}),
        ([Pin(Span(4, 9), CLINICAL, False)], CLINICAL, {CLINICAL}),
        ([Pin(WHOLE, EVENTS.index(CLINICAL), False)], CLINICAL, {CLINICAL}),  # a concept's
    ],
)
def test_pins_on_whole_shots(pins, event, possible):
    assert labelled([shot("blood")], pins) == [(event, possible)]


@given(
    st.lists(st.builds(Pin, st.sampled_from([WHOLE, PART]), st.sampled_from(EVENTS), st.booleans()))
)
def test_whatever_is_pinned_present_stays_possible_in_any_order(pins):
    [(event, possible)] = labelled([shot("slide")], pins)
    assert {event, *(pin.label for pin in pins if pin.present and pin.span == WHOLE)} <= possible
    assert labelled([shot("slide")], pins[::-1]) == [(event, possible)]


REVERSE_SHOTS = [shot("face", "AB"[row % 2], view=row % 2) for row in range(4)]


@pytest.mark.parametrize(
    ("scenes", "possible"),
    [
        ([REVERSE_SHOTS], {DIALOG}),
        ([[shot("face", "A"), shot("slide", "A")]], {PRESENTATION}),
        ([[shot("face", "A")], [shot("slide", "A")]], {PRESENTATION}),
        ([[shot("face", "A", seconds=20)]], {PRESENTATION, DIALOG}),
        ([[shot("face", "ABAB", seconds=16)]], {PRESENTATION, DIALOG}),  # or one voice, misheard
        ([[shot("face lecturer", "A")]], {PRESENTATION, DIALOG}),  # or an interview at a board
        ([[shot("face", "B"), shot("slide", "A")]], {PRESENTATION, DIALOG}),
        ([[shot("face", "A", seconds=90, view=0), *REVERSE_SHOTS[1:]]], {PRESENTATION, DIALOG}),
        ([REVERSE_SHOTS, [shot("slide", "A")]], {PRESENTATION, DIALOG}),  # a lecturer's answers
    ],
)
def test_at_first_a_talking_head_may_be_either_event_unless_plainly_one(scenes, possible):
    assert possible_in_first_shot(scenes, FIRST) == possible


@pytest.mark.parametrize(
    ("scenes", "possible"),
    [
        ([[shot("face", "A", seconds=20)]], set()),
        ([[shot("face")]], set()),
        ([[shot("face", "A")], [shot("slide", "B")]], set()),
        ([[shot("face", "A")], [shot("slide", "A")]], {PRESENTATION}),
        ([[shot("face")], [shot("slide")]], {PRESENTATION}),  # no sound to say who speaks
        ([[shot("face", "A", seconds=90)]], {PRESENTATION}),
        ([[shot("face", "A")], [replace(shot("", "A"), mean={"lecturer": 0.4})]], {PRESENTATION}),
        ([[shot("face lecturer", "A")]], {PRESENTATION}),
        ([[shot("face", "AB", seconds=8)]], {DIALOG}),
        ([[shot("face", "A", view=row % 2) for row in range(3)]], {DIALOG}),  # alike voices
        ([[shot("face", "A")], REVERSE_SHOTS], {DIALOG}),
        ([REVERSE_SHOTS, [shot("slide", "A")]], {PRESENTATION, DIALOG}),
    ],
)
def test_a_talking_head_may_be_an_event_only_where_something_suggests_it(scenes, possible):
    assert possible_in_first_shot(scenes, NEWEST) == possible


def possible_in_first_shot(scenes, calibration):
    numbers = [number for number, shots in enumerate(scenes) for _ in shots]
    cues = [cues for shots in scenes for cues in shots]
    (_, found), *_ = labelled(cues, scenes=numbers, calibration=calibration)
    return found - {OTHER}
