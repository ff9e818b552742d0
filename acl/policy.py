"""Roles and rules, as values."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from catalog.collection_tree import rebased
from catalog.masks import Box, MaskKind
from catalog.vocabulary import Event, Level, Span

ADMIN = "admin"
WHOLE_VIDEO = Span(0.0, math.inf)


@dataclass(frozen=True, slots=True)
class Principal:
    """Who is asking."""

    name: str
    roles: frozenset[str]

    @property
    def is_admin(self) -> bool:
        return ADMIN in self.roles


PUBLIC = Principal("(public)", frozenset())
"""May play whatever no deny closes to anyone, under everyone's masks. No user has this name."""


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    inherits: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()  # of the sign-on provider, whose members get the role
    shares: bool = False  # its holders may make share links


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"
    MANAGE = "manage"  # also allows all of the collection
    MASK = "mask"

    @property
    def closes(self) -> bool:
        """Such a rule never grants, takes exceptions, and covers what a shot only may show."""
        return self in (Effect.DENY, Effect.MASK)

    @property
    def default_level(self) -> Level:
        if self.closes:
            return Level.FIND
        return Level.PLAY if self is Effect.ALLOW else Level.EXPORT


@dataclass(frozen=True, slots=True)
class Target:
    """The shots that match every field given. With none given, it is `all`."""

    concept: str | None = None
    tag: str | None = None
    event: Event | None = None
    video: int | None = None
    span: Span = WHOLE_VIDEO  # only with a video
    collection: str | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    """An allow grants up to `level`. A deny removes `level` and those above it.

    A mask covers `what` and the `region`, in all that its users may see.
    """

    effect: Effect
    target: Target
    level: Level
    roles: tuple[str, ...] = ()
    users: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()  # concepts; only on a deny or a mask
    unless_roles: tuple[str, ...] = ()  # only on a deny or a mask
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    name: str | None = None
    manager: str | None = None  # who wrote it, unless an administrator did
    what: tuple[MaskKind, ...] = ()
    region: Box | None = None

    @property
    def id(self) -> str:
        """Its name, or else a digest of what it says."""
        target = self.target
        labels = (target.concept, target.tag, target.event, target.video, *target.span)
        subjects = (self.roles, self.users, self.exceptions, self.unless_roles)
        parts = (self.effect, self.level, *labels, *subjects, self.valid_from, self.valid_until)
        optional = target.collection, self.manager, *self.what, self.region and tuple(self.region)
        text = "\0".join(map(str, (*parts, *filter(None, optional))))
        return self.name or hashlib.sha256(text.encode()).hexdigest()[:10]

    @property
    def goes_by_labels(self) -> bool:
        target = self.target
        return bool(target.concept or target.tag or target.event or self.exceptions)

    def binds(self, audience: Principal) -> bool:
        """Whether it speaks of this `Policy.audience`."""
        is_named = audience.name in self.users or not audience.roles.isdisjoint(self.roles)
        return is_named and audience.roles.isdisjoint(self.unless_roles)

    def has_expired(self, now: datetime) -> bool:
        return self.valid_until is not None and self.valid_until <= now

    def in_force(self, now: datetime) -> bool:
        return (self.valid_from is None or self.valid_from <= now) and not self.has_expired(now)

    def caveat(self, admins: Collection[str], now: datetime) -> str:
        """Why it does less than it says, if it does."""
        if self.has_expired(now):
            return "it has expired, and does nothing"
        if self.effect.closes and (exempt := [u for u in self.users if u in admins]):
            return f"it does nothing to {', '.join(exempt)}, since admins see everything"
        return "" if self.in_force(now) else "it is not yet in force"

    def outside(self, start: datetime, end: datetime, now: datetime) -> tuple["Rule", ...]:
        """What is left of it from `now` on, without this period. The last part keeps its name."""
        begins, ends = max(self.valid_from or now, now), self.valid_until
        if end <= begins or (ends is not None and ends <= start):
            return (self,)
        before = (replace(self, valid_until=start),) if begins < start else ()
        if ends is not None and ends <= end:
            return before
        return (*(replace(part, name=None) for part in before), replace(self, valid_from=end))


@dataclass(frozen=True)
class Policy:
    """The roles, other than the built-in `admin`, and the rules. Their order has no effect."""

    roles: tuple[Role, ...] = ()
    rules: tuple[Rule, ...] = ()

    @cached_property
    def role_names(self) -> frozenset[str]:
        """The roles that a user may be given."""
        return frozenset({ADMIN, *(role.name for role in self.roles)})

    @cached_property
    def named_users(self) -> frozenset[str]:
        return frozenset(user for rule in self.rules for user in rule.users)

    @property
    def named_videos(self) -> frozenset[int]:
        return frozenset(r.target.video for r in self.rules if r.target.video is not None)

    @property
    def named_collections(self) -> list[str]:
        return [rule.target.collection for rule in self.rules if rule.target.collection]

    def standing_denies(self, now: datetime) -> list[Rule]:
        """The denies and masks in force, or yet to come."""
        return [r for r in self.rules if r.effect.closes and not r.has_expired(now)]

    @cached_property
    def _places(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Of the rules that name each role, and each user."""
        by_role, by_user = defaultdict(list), defaultdict(list)
        for place, rule in enumerate(self.rules):
            for role in rule.roles:
                by_role[role].append(place)
            for user in rule.users:
                by_user[user].append(place)
        return by_role, by_user

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        return {role.name: role.inherits for role in self.roles}

    def with_inherited(self, roles: Iterable[str]) -> frozenset[str]:
        held: set[str] = set()
        waiting = list(roles)
        while waiting:
            if (role := waiting.pop()) not in held:
                held.add(role)
                waiting += self._parents.get(role, ())
        return frozenset(held)

    def audience(self, principal: Principal) -> Principal:
        """All that the rules can tell about a user: every role held, and a name if they use it.

        Users of one audience have one view, so it is the key under which to cache a view.
        """
        name = principal.name if principal.name in self.named_users or principal == PUBLIC else ""
        return Principal(name, self.with_inherited(principal.roles))

    def rules_for(self, principal: Principal) -> list[Rule]:
        if principal == PUBLIC:
            closing = (rule for rule in self.rules if rule.effect.closes)
            return [Rule(Effect.ALLOW, Target(), Level.PLAY), *closing]
        audience, (by_role, by_user) = self.audience(principal), self._places
        places = {place for role in audience.roles for place in by_role.get(role, ())}
        naming = (
            self.rules[place] for place in sorted(places.union(by_user.get(audience.name, ())))
        )
        return [rule for rule in naming if rule.binds(audience)]

    def replacing(self, rule: Rule, parts: tuple[Rule, ...]) -> "Policy":
        place = self.rules.index(rule)
        rules = (*self.rules[:place], *parts, *self.rules[place + 1 :])
        return replace(self, rules=tuple(dict.fromkeys(rules)))

    def renamed(self, paths: Mapping[str, str]) -> "Policy":
        """With concepts under their new paths. `paths` lists every one that moved."""

        def moved(path: str | None) -> str | None:
            return path and paths.get(path, path)

        def follow(rule: Rule) -> Rule:
            old = rule.target
            target = replace(old, concept=moved(old.concept), tag=moved(old.tag))
            exceptions = tuple(sorted({paths.get(path, path) for path in rule.exceptions}))
            return replace(rule, target=target, exceptions=exceptions)

        return replace(self, rules=tuple(dict.fromkeys(map(follow, self.rules))))

    def with_collection_renamed(self, old: str, new: str) -> "Policy":
        def follow(rule: Rule) -> Rule:
            path = rule.target.collection and rebased(rule.target.collection, old, new)
            return replace(rule, target=replace(rule.target, collection=path))

        return replace(self, rules=tuple(map(follow, self.rules)))
