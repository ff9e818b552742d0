import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.vocabulary import Event
from indexer.calibrations import FIRST
from indexer.events.cues import HOLDS, Cue, ShotCues
from indexer.events.rules import explain, judge_scene, suggested_events
from tests.support.cues import shot


def reverse_shots(*says):
    return [shot("face", words, view=index % 2) for index, words in enumerate(says)]


SCENES = {
    Event.PRESENTATION: {
        "the paper's": [shot("face face_close_up", "A"), shot("slide", "A"), shot("face", "A")],
        "slides with a voice": [shot("slide", "A"), shot("slide", "A")],
        "slides with two voices": [shot("slide", "ABAB", seconds=20)],
        "a narrated screen recording": [shot("screen", "A")],
        "silent slides": [shot("slide")],
        "a speaker beside the screen": [shot("lecturer", "A")],
        "a long speech with one slide": [shot("face", "A", seconds=25), shot("slide", "A")],
        "clip art and a speaker": [shot("face", "A"), shot("clip_art", "A")],
        "an operation among slides": [*[shot("slide", "A")] * 3, shot("blood", "A")],
        "slides after a long black": [shot("black", seconds=60), shot("slide")],
    },
    Event.DIALOG: {
        "the paper's": reverse_shots("A", "B", "A"),
        "quick answers": [shot("face", "AB"[i % 2], seconds=1.5, view=i % 2) for i in range(3)],
        "a one-take interview": [shot("face", "ABAB", seconds=16)],
        "two people in conversation": [shot("face conversation", "AB", seconds=8)],
        "silent reverse shots": reverse_shots(None, None, None, None),
        "reverse shots in parts": [shot("face", view=view) for view in (0, 0, 1, 1, 0, 0, 1)],
        "reverse shots with a cutaway": [
            shot(shows, view=view)
            for shows, view in [("face", 0), ("", 5), ("face", 1), ("face", 0), ("face", 1)]
        ],
        "alike voices that follow the picture": [
            replace(s, voice_contrast=0.4) for s in reverse_shots(*"AAAA")
        ],
        "in front of a board": [shot("face lecturer", "ABAB", seconds=16)],
    },
    Event.CLINICAL_OPERATION: {
        "silent laparoscopy": [shot("blood", seconds=2400)],
        "a narrated operation": [shot("face", "A"), shot("blood", "A"), shot("procedure", "A")],
        "surgeons talking": [shot("procedure", "ABAB", seconds=16)],
        "a skin examination": [shot("skin skin_close_up", "A")],
        "an ultrasound scan": [shot("scan")],
    },
    Event.OTHER: {
        "a monologue": [shot("face skin", "A", seconds=60)],
        "a monologue with a cough": [shot("face", "A" * 5 + "B" + "A" * 5, seconds=22)],
        "narrated faces": reverse_shots("A", "A", "A"),
        "one voice that does not follow the picture": [
            replace(s, voice_contrast=0.05) for s in reverse_shots(*"AAAA")
        ],
        "faces over music": reverse_shots("", "", ""),
        "one statement each": [shot("face", name) for name in "ABC"],
        "commentators": [shot("", "ABAB", seconds=16)],
        "a narrated cartoon": [shot("clip_art face", "A")],
        "one silent cutaway": reverse_shots(None, None, None),
        "a silent screen recording": [shot("screen")],
        "black": [shot("black")],
        "no shots": [],
    },
}

any_shots = st.lists(
    st.builds(
        shot,
        st.lists(st.sampled_from(list(Cue)), max_size=3).map(" ".join),
        st.none() | st.text("ABC", max_size=4),
        seconds=st.floats(0, 30),
        view=st.integers(0, 2),
    ),
    max_size=6,
)


@pytest.mark.parametrize(
    ("event", "name"), [(event, name) for event, named in SCENES.items() for name in named]
)
def test_scene_gets_its_event(event, name):
    assert judge_scene(SCENES[event][name]).event is event


@given(any_shots)
def test_verdict_holds_is_possible_and_is_what_explain_says(shots):
    verdict = judge_scene(shots)
    assert HOLDS <= verdict.confidence <= 1
    assert verdict.event in verdict.possible
    assert explain(verdict.event, shots) == (verdict.confidence, verdict.evidence)


@given(any_shots)
def test_cues_survive_storage(shots):
    assert [ShotCues.from_json(json.loads(json.dumps(s.to_json()))) for s in shots] == shots


def test_evidence_is_in_plain_words():
    shots = [*[shot("slide", "A")] * 6, *[shot("face", "A")] * 2]
    assert (
        judge_scene(shots).evidence == "slides in 6 of 8 shots, faces in 2 of 8 shots, one speaker"
    )
    assert judge_scene(reverse_shots("A", "B", "A")).evidence == (
        "faces in 3 of 3 shots, cuts back and forth, 2 speakers taking turns"
    )
    assert judge_scene([shot()]).evidence == "no picture cues, no sound"


def test_explanation_of_permitted_shots_tells_nothing_of_the_hidden_ones():
    permitted = [shot("face", "C")]
    assert judge_scene([*permitted, shot("blood", "AB", seconds=9)]).event == "clinical_operation"
    assert explain(Event.CLINICAL_OPERATION, permitted) == (0, "no picture cues, one speaker")


@pytest.mark.parametrize(
    ("before", "after", "event"),
    [
        ([shot("slide", "A")], [], Event.PRESENTATION),
        ([], [shot("slide", "A")], Event.PRESENTATION),
        ([shot("slide", "B")], [], Event.OTHER),
        ([], [shot("face", "BA", seconds=8)], Event.DIALOG),
        ([], [shot("face", "AB", seconds=8)], Event.OTHER),
        ([shot("blood", "A")], [], Event.OTHER),
    ],
)
def test_talking_head_continues_the_event_beside_it_only_with_the_same_voice(before, after, event):
    scene = [shot("face", "A")]
    verdict = judge_scene(scene, before, after)
    assert verdict.event is event
    assert event in verdict.possible
    assert explain(event, scene) == (verdict.confidence, "faces, one speaker")


def test_near_miss_stays_possible():
    statements = [shot("face", name) for name in "ABC"]
    assert judge_scene(statements).possible == {Event.OTHER, Event.DIALOG}
    at_first = judge_scene(statements, calibration=FIRST)
    assert at_first.possible == {Event.OTHER, Event.DIALOG, Event.PRESENTATION}
    assert judge_scene([shot("", "")]).possible == {Event.OTHER}


def test_one_doubtful_keyframe_suggests_an_operation():
    assert suggested_events(shot(peak={"blood": 0.2})) == {Event.CLINICAL_OPERATION}
    assert suggested_events(shot(peak={"blood": 0.05})) == set()
