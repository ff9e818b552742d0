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
from catalog.vocabulary import Level
from tests.support.access_cases import NOW, Case, cases, random_case
from tests.support.reference_acl import PlainShot, reference_level


def view_of(case, user, now=NOW):
    return compile_view(
        case.policy, user, case.hierarchy, case.table, now, held_videos=case.held_videos
    )


def expected_levels(case, user, now=NOW):
    return [reference_level(case.policy, user, shot, now, case.held_videos) for shot in case.shots]


@settings(max_examples=2000)
@given(cases())
def test_a_view_agrees_with_the_reference(case):
    for user in case.users:
        assert view_of(case, user).levels.tolist() == expected_levels(case, user)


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
