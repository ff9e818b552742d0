from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from catalog.spans import clipped
from catalog.vocabulary import Span
from tests.support.spans import blended, permitted_spans, time_of

START, BLEND_START, END = np.array([[0.0, 4, 8, 13], [3, 7, 12, 15], [4, 8, 12, 16]])


def spans(*permitted):
    return permitted_spans(START, END, BLEND_START, np.array(permitted, bool))


def test_a_dissolve_needs_both_its_neighbours():
    assert spans(1, 0, 0, 0) == [Span(0, 3)]
    assert spans(1, 1, 0, 0) == [Span(0, 7)]


def test_a_guard_band_follows_a_dissolve_out_of_a_denied_shot_but_leaves_some_frames():
    assert spans(0, 1, 0, 0) == [Span(5, 7)]
    start, blend_start, end = np.array([[0.0, 4], [3, 5], [4, 5]])
    assert permitted_spans(start, end, blend_start, np.array([False, True])) == [Span(4.7, 5)]


def test_time_in_no_shot_is_withheld():
    assert spans(1, 1, 1, 1) == [Span(0, 12), Span(13, 16)]


def test_nothing_permitted_gives_no_spans():
    assert spans(0, 0, 0, 0) == []
    assert permitted_spans(*np.zeros((3, 0)), np.zeros(0, bool)) == []


def test_clipping_keeps_only_what_is_in_both():
    assert clipped(spans(1, 0, 1, 1), Span(2, 13)) == [Span(2, 3), Span(9, 12)]


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.booleans()), min_size=1, max_size=8))
def test_a_second_is_shown_when_every_shot_in_it_is_permitted(shots):
    allowed = [shot[3] for shot in shots]
    shown, bounds, guarded = [], [], False
    for (gap, steady, blend, own), following in zip(shots, [*allowed[1:], True], strict=True):
        bounds.append(len(shown) + np.array([gap, gap + steady + blend, gap + steady], float))
        seconds = [own] * steady + [own and following] * blend
        if guarded and seconds:
            seconds[0] = False
        shown += [False] * gap + seconds
        guarded = blend > 0 and not own
    result = permitted_spans(*np.transpose(bounds), np.array(allowed))
    assert [any(s.start <= t < s.end for s in result) for t in range(len(shown))] == shown


def test_one_video_never_borders_on_the_next():
    start, blend_start, end = np.array([[0.0, 0, 4], [3, 4, 8], [4, 4, 8]])
    shots = replace(blended(start, end, blend_start), video=np.array([1, 2, 2]))
    for permitted, expected in (([1, 0, 1], [(0, 4), (4, 8)]), ([0, 1, 1], [(0, 8)])):
        assert time_of(shots, np.array(permitted, bool)).spans() == expected


def test_a_shot_that_is_all_transition_has_no_time_beside_a_denied_one():
    shots = blended(*np.array([[0.0, 4, 5, 9], [4, 5, 9, 12], [4, 4, 9, 12]]))
    time = time_of(shots, np.array([True, True, False, True]))
    assert time.touches(shots, np.arange(4)).tolist() == [True, False, False, True]
