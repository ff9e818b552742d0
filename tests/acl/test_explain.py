from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given, settings

from acl.explain import explain
from acl.review import review_queue
from tests.support.access_cases import NOW, cases
from tests.support.reference_acl import RATE, applies, closes, frame_levels, opens


def closes_some(rule, shot):
    return any(closes(rule, shot, frame / RATE) for frame in shot.frames)


def without_doubt(shot, keeping=()):
    kept = {name: getattr(shot, name) & set(keeping) for name in ("may_show", "may_have", "may_be")}
    return replace(shot, **kept)


@settings(max_examples=100)
@given(cases())
def test_an_explanation_names_the_rules_that_give_the_level(case):
    user, policy, held, state = case.users[0], case.policy, case.held_videos, case.state
    stretches = [
        (replace(shot, start=found.span.start, end=found.span.end), found)
        for row, shot in enumerate(case.shots)
        for found in explain(state, user, row, NOW)
    ]
    every_frame = [frame for shot in case.shots for frame in shot.frames]
    assert [frame for shot, _ in stretches for frame in shot.frames] == every_frame
    for shot, found in stretches:
        assert set(frame_levels(policy, user, shot, NOW, held).values()) == {found.level}
        if user.is_admin or (shot.video in held and not found.level):
            assert found.decided_by is None
            continue
        covering = [
            rule
            for rule in policy.rules
            if applies(rule, policy, user, NOW)
            and (closes if rule.effect == "deny" else opens)(rule, shot, shot.start)
        ]
        assert [match.rule for match in found.matches] == covering
        if found.decided_by is None:
            assert all(rule.effect == "deny" for rule in covering)
        else:
            rule = found.decided_by.rule
            assert rule.level - (rule.effect == "deny") == found.level
            by_doubt = rule.effect == "deny" and not closes_some(rule, without_doubt(shot))
            assert bool(found.decided_by.doubted) == by_doubt == ("may show" in found.reason)


@settings(max_examples=200)
@given(cases())
def test_the_review_queue_holds_what_a_deny_closes_only_by_doubt(case):
    denies = [
        rule
        for rule in case.policy.rules
        if rule.effect == "deny" and (rule.valid_until is None or rule.valid_until > NOW)
    ]
    expected = [
        [
            rule
            for rule in denies
            if closes_some(rule, shot) and not closes_some(rule, without_doubt(shot))
        ]
        for shot in case.shots
    ]
    queue = review_queue(case.state, {}, NOW)
    assert np.unique(queue.rows).tolist() == [row for row, rules in enumerate(expected) if rules]

    for row, shot in enumerate(case.shots):
        doubts = queue.doubts_within(*queue.rows.searchsorted([row, row + 1]))
        assert {doubt.rule for doubt in doubts} == set(expected[row])
        for rule in expected[row]:
            doubted = {doubt.label for doubt in doubts if doubt.rule == rule}
            below = {p for p in shot.may_show for d in doubted if p.startswith(f"{d}/")}
            assert closes_some(rule, without_doubt(shot, keeping={*doubted, *below}))

    in_doubt = [
        (shot.video, frame)
        for shot in case.shots
        for frame in shot.frames
        if any(
            closes(rule, shot, frame / RATE) and not closes(rule, without_doubt(shot), frame / RATE)
            for rule in denies
        )
    ]
    table, bounds = queue.stretches, queue.item_bounds
    items = list(
        zip(
            table.video[bounds[:-1]],
            table.start[bounds[:-1]],
            table.end[bounds[1:] - 1],
            strict=True,
        )
    )
    assert in_doubt == [
        (shot.video, frame)
        for shot in case.shots
        for frame in shot.frames
        for video, start, end in items
        if video == shot.video and start <= frame / RATE < end
    ]
    assert all((a[0], a[2]) != (b[0], b[1]) for a, b in pairwise(items))
