"""What a change of rules, hierarchy or filing would open and close."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acl.authority import rules_in_force
from acl.masks import Layer, masked_rows
from acl.policy import ADMIN, Policy, Principal, Rule
from acl.view import GRANTS, AccessState, Evaluator
from catalog.arrays import Bytes, Mask
from catalog.vocabulary import Level

MOST_VIDEOS = 20
MOST_AUDIENCES = 200


class Amount(NamedTuple):
    """At each level."""

    shots: dict[Level, int]  # that are open, wholly or in part
    seconds: dict[Level, float]


class VideoImpact(NamedTuple):
    """The seconds of a video whose level rises or that lose a mask, and the reverse."""

    video: int
    gained: float
    lost: float


@dataclass(frozen=True, slots=True)
class Impact:
    """For whoever holds `roles`, or for a user who has rules of their own."""

    roles: tuple[str, ...]
    user: str | None
    gained: Amount
    lost: Amount
    after: Amount
    videos: list[VideoImpact]  # those that change most
    video_count: int  # of all that change


class _Access(NamedTuple):
    """For each shot, and then each piece."""

    levels: Bytes
    masks: dict[Layer, Mask]

    def beyond(self, other: "_Access") -> Mask:
        """Where it has a higher level, or shows what the other masks."""
        more = self.levels > other.levels
        for layer, rows in other.masks.items():
            more |= rows & ~self.masks.get(layer, np.False_) & (self.levels > Level.NONE)
        return more


def _access(evaluator: Evaluator, policy: Policy, audience: Principal, now: datetime) -> _Access:
    in_force = rules_in_force(policy, audience, now)
    masks = masked_rows((evaluator.of_shots, evaluator.of_pieces), in_force)
    return _Access(
        np.concatenate(evaluator.levels(in_force)),
        {layer: np.concatenate(rows) for layer, rows in masks.items()},
    )


class _Tally:
    """Adds up the rows of an `_Access`."""

    def __init__(self, state: AccessState, evaluator: Evaluator) -> None:
        shots, (cut, pieces) = state.shots, evaluator.pieces
        self._shots = len(shots)
        self._seconds = np.concatenate([shots.end - shots.start, pieces.end - pieces.start])
        self._seconds[cut] = 0  # their pieces count instead
        self._videos, self._video_of = np.unique(
            np.append(shots.video, pieces.video), return_inverse=True
        )

    def impact(self, audience: Principal, then: _Access, later: _Access) -> Impact:
        gained, lost = self._by_video(later.beyond(then)), self._by_video(then.beyond(later))
        changed = np.flatnonzero(gained + lost)
        most = changed[np.argsort(-(gained + lost)[changed], kind="stable")[:MOST_VIDEOS]]
        columns = (column[most].tolist() for column in (self._videos, gained, lost))
        return Impact(
            roles=tuple(sorted(audience.roles)),
            user=audience.name or None,
            gained=self._amount(later.levels, unless=then.levels),
            lost=self._amount(then.levels, unless=later.levels),
            after=self._amount(later.levels, unless=np.uint8(Level.NONE)),
            videos=list(map(VideoImpact, *columns)),
            video_count=len(changed),
        )

    def _by_video(self, rows: Mask) -> NDArray[np.number]:
        return np.bincount(self._video_of[rows], self._seconds[rows], len(self._videos))

    def _amount(self, levels: Bytes, unless: Bytes | np.uint8) -> Amount:
        counted = {level: (levels >= level) & (unless < level) for level in GRANTS}
        return Amount(
            {level: int(np.count_nonzero(rows[: self._shots])) for level, rows in counted.items()},
            {level: float(self._seconds.sum(where=rows)) for level, rows in counted.items()},
        )


def dry_run(
    before: AccessState,
    after: AccessState,
    users: Iterable[Principal],
    now: datetime,
    decisive: Collection[Rule] = (),
    new_roles: Mapping[str, frozenset[str]] | None = None,
) -> list[Impact]:
    """For each role, each mix of roles that someone holds, and each user that a rule names.

    Mixes matter: a role that only denies sees nothing alone, yet takes shots from its holders.
    The two states hold the same shots and the same pinned spans, however they are labelled.
    Of too many, those go first whom a changed or `decisive` rule binds, and then the commonest.
    Of the users whose groups give them `new_roles`, one stands for all who change alike.
    """
    rules = (*before.policy.rules, *after.policy.rules)
    old = new = Evaluator(before, rules)
    if any(
        getattr(after, p) is not getattr(before, p) for p in ("hierarchy", "shots", "placement")
    ):
        new = Evaluator(after, rules)
    tally, users = _Tally(before, old), list(users)
    staying = _audiences(before.policy, after.policy, users, decisive)
    return [
        tally.impact(
            later, _access(old, before.policy, former, now), _access(new, after.policy, later, now)
        )
        for former, later in (*_moves(users, new_roles or {}), *zip(staying, staying, strict=True))
    ]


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


def _moves(
    users: Iterable[Principal], new_roles: Mapping[str, frozenset[str]]
) -> list[tuple[Principal, Principal]]:
    moved = (user for user in users if user.name in new_roles and not user.is_admin)
    alike = {(user.roles, new_roles[user.name]): user for user in moved}
    return [(user, replace(user, roles=roles)) for (_, roles), user in alike.items()][
        :MOST_AUDIENCES
    ]


def _audiences(
    before: Policy, after: Policy, users: Iterable[Principal], decisive: Collection[Rule]
) -> list[Principal]:
    named = before.named_users | after.named_users
    holders = Counter(
        Principal(user.name if user.name in named else "", user.roles)
        for user in users
        if not user.is_admin and (user.roles or user.name in named)
    )
    roles = (before.role_names | after.role_names) - {ADMIN}
    audiences = {Principal("", frozenset({role})) for role in roles} | holders.keys()
    changed = (*(set(before.rules) ^ set(after.rules)), *decisive)
    changes = Policy(after.roles, changed)

    def order(one: Principal) -> tuple[str, int, list[str]]:
        return one.name, len(one.roles), sorted(one.roles)

    def rank(one: Principal) -> tuple[object, ...]:
        is_mix = len(one.roles) > 1 and not one.name
        return not changes.rules_for(one), is_mix, -holders[one], order(one)

    return sorted(sorted(audiences, key=rank)[:MOST_AUDIENCES], key=order)
