from collections import Counter
from dataclasses import replace
from datetime import timedelta
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from acl.policy import Effect, Policy, Principal, Role, Rule, Target
from acl.view import View, compile_view
from catalog.errors import InvalidInput
from catalog.hierarchy import Concept, Hierarchy
from catalog.shots import Pin
from catalog.vocabulary import EVENTS, Event, Level, Span
from tests.support.access_cases import NOW, Case, cases, random_case, seeded
from tests.support.reference_acl import RATE, PlainShot, frame_levels, is_under, reference_level


def view_of(case, user, now=NOW):
    return compile_view(case.state, user, now)


def expected_levels(case, user, now=NOW):
    return [reference_level(case.policy, user, shot, now, case.held_videos) for shot in case.shots]


@settings(max_examples=600)
@given(cases())
def test_a_view_agrees_with_the_reference(case):
    for user in case.users:
        view = view_of(case, user)
        assert view.levels.tolist() == expected_levels(case, user)
        for row, shot in enumerate(case.shots):
            expected = frame_levels(case.policy, user, shot, NOW, case.held_videos)
            assert levels_by_frame(view, row, shot) == expected


def levels_by_frame(view, row, shot):
    found = dict.fromkeys(shot.frames, view.levels[row])
    for _, start, end, level in zip(*view.pieces.subset(view.pieces.rows == row), strict=True):
        found |= dict.fromkeys(replace(shot, start=start, end=end).frames, level)
    return found


def pinned(shot, frame, pins, paths):
    """One frame as a shot of its own, for at most one pin."""
    own = replace(shot, start=frame / RATE, end=(frame + 1) / RATE)
    for pin in pins:
        if not pin.span.start <= own.start < pin.span.end:
            continue
        label = pin.label if isinstance(pin.label, Event) else paths[pin.label]
        if isinstance(label, Event):
            may_be = own.may_be | {own.event}
            if pin.present:
                return replace(own, event=label, may_be=may_be)
            event = Event.OTHER if own.event == label else own.event
            return replace(own, event=event, may_be=may_be - {label})
        if label in ("blood", "face", "child"):
            tags = own.tags | {label} if pin.present else own.tags - {label}
            return replace(own, tags=tags, may_have=own.may_have - {label})
        shown, is_filed = own.may_show | {own.concept}, is_under(own.concept, label)
        if pin.present:
            return replace(
                own, concept=own.concept if is_filed else label, may_show=shown | {label}
            )
        left = {path for path in shown if not is_under(path, label)}
        broader = {label.rpartition("/")[0]} - {""} if left != shown else set()
        return replace(
            own, concept="unsorted" if is_filed else own.concept, may_show=left | broader
        )
    return own


@settings(max_examples=400)
@given(cases(), seeded())
def test_a_pin_on_part_of_a_shot_holds_for_just_its_frames(case, random):
    paths = [concept.path for concept in case.hierarchy.concepts]
    long_shots = [(row, shot) for row, shot in enumerate(case.shots) if len(shot.frames) > 2]
    for row, shot in random.sample(long_shots, min(len(long_shots), 2)):
        span = Span(*(frame / RATE for frame in sorted(random.sample(shot.frames, 2))))
        pin = Pin(span, random.choice([*EVENTS, *range(len(paths))]), random.random() < 0.5)
        state, user = replace(case.state, pins={shot.video: [pin]}), case.users[0]

        found = levels_by_frame(compile_view(state, user, NOW), row, shot)

        frames = {frame: pinned(shot, frame, [pin], paths) for frame in shot.frames}
        assert found == {
            frame: reference_level(case.policy, user, own, NOW, case.held_videos)
            for frame, own in frames.items()
        }


def test_the_random_cases_reach_every_level():
    counts = Counter(
        level
        for case in map(random_case, map(Random, range(200)))
        for user in case.users
        if not user.is_admin
        for level in expected_levels(case, user)
    )
    assert min(counts[level] for level in Level) > 0.05 * counts.total()


@settings(max_examples=300)
@given(cases())
def test_a_view_is_right_until_it_expires(case):
    for user in case.users:
        view = view_of(case, user)
        assert view.holds_at(NOW)
        for later in (NOW + timedelta(hours=hours) for hours in (-48, -24, -2, 12, 24, 36, 1000)):
            if view.holds_at(later):
                assert view.levels.tolist() == expected_levels(case, user, later)


@settings(max_examples=300)
@given(cases())
def test_users_of_one_audience_have_one_view(case):
    for user in case.users:
        audience = case.policy.audience(user)
        assert expected_levels(case, audience) == expected_levels(case, user)
        has_own_rules = any(user.name in rule.users for rule in case.policy.rules)
        assert (case.policy.audience(replace(user, name="twin")) != audience) == has_own_rules


def test_a_mask_never_holds_a_hidden_row_and_cannot_be_changed():
    view = View(np.arange(5, dtype=np.uint8))
    assert [int(view.allows(level).sum()) for level in Level] == [4, 4, 3, 2, 1]
    with pytest.raises(ValueError, match="read-only"):
        view.allows(Level.FIND)[0] = True


@pytest.mark.parametrize(
    ("target", "error"), [(Target("gone"), InvalidInput), (Target(video=1), ValueError)]
)
def test_a_deny_that_cannot_be_evaluated_is_never_skipped(target, error):
    deny = Rule(Effect.DENY, target, Level.FIND, ("student",))
    scattered = [PlainShot(video, 0, 1, "unsorted", "other") for video in (1, 2, 1)]
    policy = Policy((Role("student"),), (deny,))
    case = Case(Hierarchy([Concept("unsorted")]), scattered, policy, [], frozenset())
    with pytest.raises(error):
        view_of(case, Principal("ann", frozenset({"student"})))
