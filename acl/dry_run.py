"""What a change of rules, hierarchy or filing would open and close."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from acl.coverage import Coverage
from acl.policy import ADMIN, Policy, Principal, Rule
from acl.view import GRANTS, view_over
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable
from catalog.vocabulary import Level


@dataclass(frozen=True, slots=True)
class AccessState:
    """Everything that views are compiled from."""

    policy: Policy
    hierarchy: Hierarchy
    shots: ShotTable
    held_videos: Collection[int] = ()


@dataclass(frozen=True, slots=True)
class Impact:
    """Counts of shots, for whoever holds `roles`, or for a user who has rules of their own."""

    roles: tuple[str, ...]
    user: str | None
    gained: dict[Level, int]
    lost: dict[Level, int]
    after: dict[Level, int]


def dry_run(
    before: AccessState, after: AccessState, users: Iterable[Principal], now: datetime
) -> list[Impact]:
    """For each role, each mix of roles that someone holds, and each user that a rule names.

    Mixes matter: a role that only denies sees nothing alone, yet takes shots from its holders.
    """
    old_coverage = new_coverage = Coverage(before.hierarchy, before.shots)
    if after.hierarchy is not before.hierarchy or after.shots is not before.shots:
        new_coverage = Coverage(after.hierarchy, after.shots)
    _, old_rows, new_rows = np.intersect1d(
        before.shots.id, after.shots.id, assume_unique=True, return_indices=True
    )
    impacts = []
    for audience in _audiences(before.policy, after.policy, users):
        old = view_over(old_coverage, before.policy, audience, now, before.held_videos).levels
        new = view_over(new_coverage, after.policy, audience, now, after.held_videos).levels
        had, has, kept = (
            {level: int(np.count_nonzero(levels >= int(level))) for level in GRANTS}
            for levels in (old, new, np.minimum(old[old_rows], new[new_rows]))
        )
        gained, lost = ({level: n[level] - kept[level] for level in GRANTS} for n in (has, had))
        impacts.append(
            Impact(tuple(sorted(audience.roles)), audience.name or None, gained, lost, has)
        )
    return impacts


def first_effect(before: Policy, after: Policy, now: datetime) -> datetime:
    """The first moment from `now` on at which the two differ in what is in force, or else `now`."""
    if set(before.roles) != set(after.roles):
        return now
    removed, added = set(before.rules) - set(after.rules), set(after.rules) - set(before.rules)
    bounds = {moment for rule in removed | added for moment in (rule.valid_from, rule.valid_until)}
    moments = sorted({now, *(moment for moment in bounds if moment and moment > now)})
    return next((m for m in moments if _in_force(removed, m) != _in_force(added, m)), now)


def _in_force(rules: Iterable[Rule], moment: datetime) -> set[Rule]:
    """What they say then, whatever their periods and names."""
    held = (rule for rule in rules if rule.in_force(moment))
    return {replace(rule, valid_from=None, valid_until=None, name=None) for rule in held}


def _audiences(before: Policy, after: Policy, users: Iterable[Principal]) -> list[Principal]:
    named = before.named_users | after.named_users
    roles = (before.role_names | after.role_names) - {ADMIN}
    audiences = {Principal("", frozenset({role})) for role in roles}
    audiences |= {
        Principal(user.name if user.name in named else "", user.roles)
        for user in users
        if not user.is_admin and (user.roles or user.name in named)
    }
    return sorted(audiences, key=lambda one: (one.name, len(one.roles), sorted(one.roles)))
