from collections import Counter
from dataclasses import replace
from itertools import product
from operator import itemgetter

import pytest
from hypothesis import given, settings

from acl.dry_run import dry_run
from acl.policy import Principal
from acl.view import GRANTS
from tests.support.access_cases import NOW, random_case, random_policy, seeded
from tests.support.reference_acl import RATE, frame_levels


def levels_of(case, user):
    """By shot, and by frame."""
    frames = {
        (shot.video, shot.start, frame): level
        for shot in case.shots
        for frame, level in frame_levels(case.policy, user, shot, NOW, case.held_videos).items()
    }
    return {key[:2]: level for key, level in sorted(frames.items(), key=itemgetter(1))}, frames


@settings(max_examples=100)
@given(seeded())
def test_a_dry_run_counts_what_the_reference_gains_and_loses(random):
    before = random_case(random)
    shots = before.shots
    if random.random() < 0.5:
        shots = [replace(shot, concept="unsorted") for shot in shots]
    after = replace(before, shots=shots, policy=random_policy(random, before.hierarchy, shots))
    impacts = dry_run(before.state, after.state, before.users, NOW)

    for impact in impacts:
        user = Principal(impact.user or "nobody", frozenset(impact.roles))
        had, has = levels_of(before, user), levels_of(after, user)
        for level, (unit, size) in product(GRANTS, enumerate([1, 1 / RATE])):
            old, new = ({k for k, own in one[unit].items() if own >= level} for one in (had, has))
            found = [amount[unit][level] for amount in (impact.gained, impact.lost, impact.after)]
            assert found == pytest.approx([size * len(s) for s in (new - old, old - new, new)])
        rose, fell = (
            Counter(key[0] for key in a[1] if a[1][key] > b[1][key])
            for a, b in ((has, had), (had, has))
        )
        assert {v.video: (round(v.gained * RATE), round(v.lost * RATE)) for v in impact.videos} == {
            video: (rose[video], fell[video]) for video in rose + fell
        }
    listed = {(impact.user, frozenset(impact.roles)) for impact in impacts}
    named = before.policy.named_users | after.policy.named_users
    assert all((None, frozenset({role.name})) in listed for role in after.policy.roles)
    for user in before.users:
        if user.roles and not user.is_admin:
            assert (user.name if user.name in named else None, user.roles) in listed
