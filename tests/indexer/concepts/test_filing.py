from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.shots import Pin
from catalog.vocabulary import Event, Span
from indexer.concepts.encoder import DIMENSIONS
from indexer.concepts.filing import file_shots
from tests.support.concepts import (
    AXES,
    FIRST_SCORER,
    REFERENCE,
    SUBJECTS,
    TAGS,
    keyframe,
    toy_scorer,
)

SCORER = toy_scorer()
HIERARCHY = SCORER.hierarchy
PATHS = np.array([concept.path for concept in HIERARCHY.concepts])
OPERATION = {"med/surgery": 5, "food": -1, "blood": 3}


def file(shots, pins=(), scenes=None, scorer=SCORER):
    """Each shot is a list of keyframes, and lasts ten seconds."""
    embeddings = np.array([keyframe(odds) for shot in shots for odds in shot], np.float32)
    numbers = np.arange(len(shots))
    return file_shots(
        scorer,
        embeddings.reshape(-1, DIMENSIONS),
        np.repeat(numbers, [len(shot) for shot in shots]),
        [Span(10 * shot, 10 * shot + 10) for shot in numbers],
        numbers if scenes is None else np.array(scenes),
        pins,
    )


def labels(filing, shot=0):
    return PATHS[filing.concept[shot]], {*PATHS[filing.tags[shot]]}, {*PATHS[filing.possible[shot]]}


def present(path, start=0, end=10):
    return Pin(Span(start, end), HIERARCHY.position(path), present=True)


def absent(path, start=0, end=10):
    return Pin(Span(start, end), HIERARCHY.position(path), present=False)


def test_shot_is_filed_at_its_best_subject_and_never_at_a_tag():
    filing = file([[{"sport/golf": 0, "blood": 9}]])
    assert labels(filing) == ("sport/golf", {"blood"}, {"sport/golf", "blood"})
    scores = dict(zip(PATHS, filing.scores[0], strict=True))
    assert scores["sport"] == scores["sport/golf"] == pytest.approx(0.5, abs=1e-4)


def test_what_fits_nowhere_is_unsorted():
    assert labels(file([[{}]])) == ("unsorted", set(), {"unsorted"})


def test_shot_without_a_keyframe_may_show_anything():
    assert labels(file([[], [OPERATION]])) == ("unsorted", set(), {*PATHS})


def test_video_without_shots():
    assert file_shots(SCORER, np.empty((0, DIMENSIONS)), *[np.arange(0)] * 3).concept.size == 0


def test_one_keyframe_in_hundreds_is_enough_for_doubt():
    filing = file([[{"food": 4}] * 600 + [OPERATION]])
    assert labels(filing) == ("food", set(), {"food", "med/surgery", "blood"})


@pytest.mark.parametrize("scorer", [FIRST_SCORER, SCORER])
def test_lexicon_that_describes_the_picture_well_does_not_hide_an_inset(scorer):
    inset = keyframe({"med/surgery": -4}, lexicon_logit=2)
    filing = file_shots(scorer, inset[None], np.array([0]), [Span(0, 1)], np.array([0]))
    assert labels(filing) == ("unsorted", set(), {"unsorted", "med/surgery"})


def test_rival_that_describes_the_picture_better_ends_doubt_and_labels_but_moves_no_score():
    with_rival = toy_scorer(reference=REFERENCE._replace(rivals=AXES[[SUBJECTS.index("food")]]))
    steak = [[{"med/surgery": -1, "blood": -1, "food": 8}]]
    alone, contested = file(steak), file(steak, scorer=with_rival)
    assert labels(alone) == ("food", {"blood"}, {"food", "med/surgery", "blood"})
    assert labels(contested) == ("food", set(), {"food"})
    np.testing.assert_array_equal(alone.scores, contested.scores)


def test_region_does_not_lower_what_a_label_needs():
    frame = keyframe({"food": -3.2}, lexicon_logit=-13)
    one, is_whole = np.array([0]), np.array([True, False])
    both = np.array([frame, keyframe({})])
    filing = file_shots(SCORER, both, np.array([0, 0]), [Span(0, 1)], one, (), is_whole)
    assert labels(filing)[0] == "unsorted"


def test_faint_sight_is_doubted_within_an_operation_and_only_there():
    shots = [[{"med/surgery": -5.5}], [{"food": 4}], [OPERATION]]
    within = file(shots, scenes=[0, 0, 0])
    assert labels(within) == ("unsorted", set(), {"unsorted", "med/surgery"})
    assert labels(within, 1)[2] == {"food"}
    assert labels(file(shots))[2] == {"unsorted"}


@given(st.floats(-9, 3), st.floats(-9, 6))
def test_first_calibration_doubts_what_it_did_when_released(odds, lexicon_logit):
    level = np.logaddexp(lexicon_logit, -6)
    margin = max(odds + 3, odds + level / 2 + 5)
    evidence = FIRST_SCORER.weigh(keyframe({"blood": odds}, lexicon_logit)[None])
    assert abs(margin) < 1e-3 or evidence.doubt[HIERARCHY.position("blood"), 0] == (margin > 0)


def test_weak_match_does_not_win_because_the_lexicon_fits_even_worse():
    blur = keyframe({}, lexicon_logit=-13)  # where every description has about that logit too
    filing = file_shots(SCORER, blur[None], np.array([0]), [Span(0, 1)], np.array([0]))
    assert labels(filing) == ("unsorted", set(), {"unsorted"})


def test_scene_settles_a_close_call_but_overrules_no_clear_one():
    shots = [[{"sport/golf": 0, "food": 0.5}], [{"food": 4}], [{}], *[[{"sport": 5}]] * 6]
    assert PATHS[file(shots).concept[0]] == "food"
    together = file(shots, scenes=[7] * 9)
    assert PATHS[together.concept[:3]].tolist() == ["sport/golf", "food", "unsorted"]


def test_ancestor_is_possible_only_where_no_descendant_explains_the_keyframe():
    diagram = {"med": 2, "med/anatomy": 4}
    assert labels(file([[diagram]]))[2] == {"med/anatomy"}
    assert labels(file([[diagram, diagram, {"med": 1}]]))[2] == {"med", "med/anatomy"}
    assert labels(file([[diagram | {"food": 6}]], [absent("med/anatomy")]))[2] == {"med", "food"}


def widened(pin):
    """As an upgrade leaves a pin that was on part of the shot."""
    return replace(pin, narrower=Span(0, 0))


DETECTED = {"med/surgery", "food", "blood"}


@pytest.mark.parametrize(
    ("pins", "expected"),
    [
        ([Pin(Span(0, 10), Event.DIALOG, True)], ("med/surgery", {"blood"}, DETECTED)),
        ([present("sport", 10, 20)], ("med/surgery", {"blood"}, DETECTED)),
        ([present("sport", 9, 20), absent("med", 0, 9)], ("med/surgery", {"blood"}, DETECTED)),
        ([widened(present("sport"))], ("med/surgery", {"blood"}, DETECTED | {"sport"})),
        ([present("sport")], ("sport", {"blood"}, DETECTED | {"sport"})),
        (
            [present("sport", 0, 4), present("sport", 4, 10)],
            ("sport", {"blood"}, DETECTED | {"sport"}),
        ),
        (
            [present("sport"), present("sport/golf")],
            ("sport/golf", {"blood"}, DETECTED | {"sport", "sport/golf"}),
        ),
        ([widened(absent("med"))], ("food", {"blood"}, DETECTED)),
        ([absent("med")], ("food", {"blood"}, {"food", "blood"})),
        (
            [absent("med", 0, 5), absent("med/surgery", 5, 10)],
            ("food", {"blood"}, {"food", "blood"}),
        ),
        ([absent("med/surgery/eye")], ("med/surgery", {"blood"}, DETECTED)),
        ([widened(absent("blood"))], ("med/surgery", set(), DETECTED)),
        ([absent("blood")], ("med/surgery", set(), {"med/surgery", "food"})),
        ([absent("med"), absent("food")], ("unsorted", {"blood"}, {"unsorted", "blood"})),
        ([present("med/surgery"), absent("med")], ("food", {"blood"}, DETECTED)),
        ([present("blood"), absent("blood")], ("med/surgery", set(), DETECTED)),
    ],
)
def test_pins(pins, expected):
    assert labels(file([[OPERATION]], pins)) == expected


def test_absence_does_not_open_a_shot_with_something_narrower_pinned_as_present():
    filing = file([[OPERATION]], [absent("med"), widened(present("med/surgery/eye"))])
    assert "med/surgery/eye" in labels(filing)[2]


def test_pins_that_cover_a_shot_set_its_scores():
    filing = file([[OPERATION]], [present("sport/golf"), absent("med"), present("blood")])
    scores = dict(zip(PATHS, filing.scores[0], strict=True))
    assert [scores[path] for path in ("sport", "med", "med/surgery", "blood")] == [1, 0, 0, 1]


concepts = st.sampled_from(SUBJECTS + TAGS)
# The fraction keeps clear of the thresholds, where rounding could go either way.
keyframes = st.dictionaries(concepts, st.integers(-7, 6).map(lambda n: n + 0.3), max_size=4)
videos = st.lists(st.lists(keyframes, min_size=1, max_size=3), min_size=1, max_size=3)
pins = st.builds(
    lambda kind, path, start, length: kind(path, start, start + length),
    st.sampled_from([present, absent]),
    concepts,
    st.sampled_from(range(0, 30, 5)),
    st.sampled_from([5, 10, 30]),
)


@given(videos, st.lists(pins, max_size=5))
def test_what_opens_a_shot_can_also_close_it(shots, pins):
    filing = file(shots, pins, scenes=[0] * len(shots))
    assert filing.possible[np.arange(len(shots)), filing.concept].all()
    assert not (filing.tags & ~(filing.possible & HIERARCHY.is_tag)).any()
    assert not HIERARCHY.is_tag[filing.concept].any()
    assert ((filing.scores >= 0) & (filing.scores <= 1)).all()


@given(videos, pins)
def test_pin_lifts_no_deny_outside_its_own_branch(shots, pin):
    before, after = file(shots).possible, file(shots, [pin]).possible
    lifted = (before & ~after).any(axis=0)
    allowed = HIERARCHY.subtree(pin.label) & (not pin.present)
    assert not (lifted & ~allowed & (PATHS != "unsorted")).any()


@given(videos, st.sampled_from(["med/surgery/eye", "med/anatomy", "sport/golf", "food", "blood"]))
def test_new_concept_moves_no_score_but_its_ancestors_and_lifts_no_deny(shots, added):
    smaller = toy_scorer([path for path in SUBJECTS + TAGS if path != added])
    before, after = file(shots, scorer=smaller), file(shots)
    for old, concept in enumerate(smaller.hierarchy.concepts[:-1]):
        new = HIERARCHY.position(concept.path)
        expected = before.scores[:, old]
        if added.startswith(f"{concept.path}/"):
            expected = np.maximum(expected, after.scores[:, HIERARCHY.position(added)])
        np.testing.assert_allclose(after.scores[:, new], expected, atol=1e-5)
        denied_before = before.possible[:, smaller.hierarchy.subtree(old)].any(axis=1)
        assert after.possible[denied_before][:, HIERARCHY.subtree(new)].any(axis=1).all()
