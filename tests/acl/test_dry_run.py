from dataclasses import replace

from hypothesis import given, settings

from acl.dry_run import AccessState, dry_run
from acl.policy import Principal
from acl.view import GRANTS
from tests.support.access_cases import NOW, random_case, random_policy, seeded
from tests.support.reference_acl import reference_level


def open_shots(case, user, level):
    return {
        (shot.video, shot.start)
        for shot in case.shots
        if reference_level(case.policy, user, shot, NOW, case.held_videos) >= level
    }


@settings(max_examples=100)
@given(seeded())
def test_a_dry_run_counts_what_the_reference_gains_and_loses(random):
    before, after = random_case(random), random_case(random)
    if random.random() < 0.5:
        refiled = [replace(shot, concept="unsorted") for shot in before.shots[1:]]
        after = replace(
            before, shots=refiled, policy=random_policy(random, before.hierarchy, refiled)
        )
    states = (AccessState(c.policy, c.hierarchy, c.table, c.held_videos) for c in (before, after))
    impacts = dry_run(*states, before.users, NOW)

    for impact in impacts:
        user = Principal(impact.user or "nobody", frozenset(impact.roles))
        for level in GRANTS:
            old, new = open_shots(before, user, level), open_shots(after, user, level)
            counts = impact.gained[level], impact.lost[level], impact.after[level]
            assert counts == (len(new - old), len(old - new), len(new))
    listed = {(impact.user, frozenset(impact.roles)) for impact in impacts}
    named = before.policy.named_users | after.policy.named_users
    assert all((None, frozenset({role.name})) in listed for role in after.policy.roles)
    for user in before.users:
        if user.roles and not user.is_admin:
            assert (user.name if user.name in named else None, user.roles) in listed
