"""Random hierarchies, shots, policies and users, to set beside `reference_acl`.

The pools of names and times are small, so that rules meet each other and shots' edges often. Every
policy is one that a policy file can hold. To test a real library, pass its own hierarchy and shots
to `random_policy`.
"""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from random import Random

import numpy as np
from hypothesis import strategies as st

from acl.coverage import Placement
from acl.policy import WHOLE_VIDEO, Effect, Policy, Principal, Role, Rule, Target
from acl.view import GRANTS, AccessState
from catalog.hierarchy import Concept, Hierarchy
from catalog.masks import DETECTED, Box, MaskKind
from catalog.shot_table import ShotTable, bit_sets
from catalog.vocabulary import EVENTS, Level, Span
from tests.support.reference_acl import PlainShot, is_under

NOW = datetime(2030, 6, 30, tzinfo=UTC)
USERS = ("ann", "bob", "cy")
ROLES = ("student", "no", "1.10", "night nurse")
COLLECTIONS = ("Art", "Art/Old", "Art/Old/no", "Art: 2")
REGIONS = (Box(0.0, 0.0, 0.3, 0.1), Box(0.25, 0.5, 1.0, 1.0))


@dataclass(frozen=True)
class Case:
    hierarchy: Hierarchy
    shots: list
    policy: Policy
    users: list
    held_videos: frozenset

    @property
    def state(self):
        placement = Placement(
            {shot.video: shot.collection for shot in self.shots},
            {shot.video for shot in self.shots if shot.held_by_manager} & self.held_videos,
            {kind: {s.video for s in self.shots if kind in s.examined} for kind in DETECTED},
        )
        return AccessState(self.policy, self.hierarchy, self.table, self.held_videos, {}, placement)

    @property
    def table(self):
        return shot_table(self.hierarchy, self.shots)


def seeded():
    """A strategy for `Random`s. Drawing one seed is far quicker than drawing every choice."""
    return st.integers(0, 2**48).map(Random)


def cases():
    return seeded().map(random_case)


def random_case(random):
    hierarchy = random_hierarchy(random)
    shots = random_shots(random, hierarchy)
    policy = random_policy(random, hierarchy, shots)
    held = frozenset(shot.video for shot in shots if random.random() < 0.02)
    return Case(hierarchy, shots, policy, random_users(random, policy), held)


def with_masks(random, policy, regions=REGIONS):
    """Most of its denies become masks."""

    def masking(rule):
        region = _maybe(random, 0.4, regions)
        what = _some(random, list(MaskKind), 3, sort=True) or (() if region else (MaskKind.SOUND,))
        return replace(rule, effect=Effect.MASK, level=Level.FIND, what=what, region=region)

    rules = (
        masking(rule) if rule.effect is Effect.DENY and random.random() < 0.8 else rule
        for rule in policy.rules
    )
    return replace(policy, rules=tuple(dict.fromkeys(rules)))


def random_hierarchy(random):
    paths = ["unsorted"]
    for _ in range(random.randint(1, 12)):
        parent = random.choice(["", *(f"{path}/" for path in paths[1:])])
        paths.append(parent + random.choice(["a", "ab", "b"]))  # "a" is no ancestor of "ab"
    concepts = [Concept(path) for path in dict.fromkeys(paths)]
    for tag in _some(random, ["blood", "face", "child"], 3):
        concepts.insert(random.randint(0, len(concepts)), Concept(tag, is_tag=True))
    return Hierarchy(concepts)


def random_shots(random, hierarchy):
    concepts, tags = _paths(hierarchy)
    shots = [
        PlainShot(
            video,
            start,
            end,
            random.choice(concepts),
            random.choice(EVENTS),
            tags=frozenset(_some(random, tags, 2)),
            may_show=frozenset(_some(random, concepts, 2)),
            may_have=frozenset(_some(random, tags, 1)),
            may_be=frozenset(_some(random, EVENTS, 1)),
        )
        for video in _some(random, range(5), 4)
        for start, end in pairwise(tenth / 10 for tenth in sorted(random.sample(range(40), 6)))
    ]
    own = Random(sum(shot.start for shot in shots))
    places = [(own.choice(["", "ART/old", *COLLECTIONS]), own.random() < 0.5) for _ in range(5)]
    return [
        replace(shot, collection=places[shot.video][0], held_by_manager=places[shot.video][1])
        for shot in shots
    ]


def random_policy(random, hierarchy, shots, users=USERS, now=NOW):
    """`shots` need only `video`, `start` and `end`."""
    names = ROLES[: random.randint(1, len(ROLES))]
    roles = [Role(name, _some(random, names[:i], 2, sort=True)) for i, name in enumerate(names)]
    roles[0] = replace(roles[0], groups=("staff: all", "yes"), shares=True)
    random.shuffle(roles)
    policy = Policy(tuple(roles))
    rules = [
        _random_rule(random, policy, hierarchy, shots, users, now)
        for _ in range(random.randint(0, 12))
    ]
    rules = [_on_a_collection(random, rule) if random.random() < 0.3 else rule for rule in rules]
    return Policy(policy.roles, tuple(dict.fromkeys(rules)))


def random_users(random, policy, names=USERS):
    roles = [role.name for role in policy.roles]
    admin = {name: ["admin"] * (random.random() < 0.03) for name in names}
    return [Principal(name, frozenset([*_some(random, roles, 3), *admin[name]])) for name in names]


def shot_table(hierarchy, shots):
    def column(name, dtype):
        return np.array([getattr(shot, name) for shot in shots], dtype)

    def sets(members, of):
        rows = [[member in of(shot) for member in members] for shot in shots]
        return bit_sets(np.array(rows, np.bool_).reshape(len(shots), len(members)))

    paths = [concept.path for concept in hierarchy.concepts]
    return ShotTable(
        id=np.array([shot.video * 10**6 + round(shot.start * 10) for shot in shots], np.int64),
        video=column("video", np.int64),
        start=column("start", float),
        end=column("end", float),
        blend_start=column("end", float),
        clear_from=column("start", float),
        keyframe_time=column("start", float),
        scene=np.zeros(len(shots), np.int32),
        concept=np.array([paths.index(shot.concept) for shot in shots], np.int32),
        event=np.array([EVENTS.index(shot.event) for shot in shots], np.int8),
        tags=sets(paths, lambda shot: shot.tags),
        possible_concepts=sets(paths, lambda s: {s.concept} | s.tags | s.may_show | s.may_have),
        possible_events=sets(EVENTS, lambda shot: {shot.event} | shot.may_be),
    )


def _random_rule(random, policy, hierarchy, shots, users, now):
    effect = Effect.ALLOW if random.random() < 0.55 else Effect.DENY
    target = _random_target(random, hierarchy, shots)
    names = [role.name for role in policy.roles]
    named_users = _some(random, users, 1, sort=True)
    roles = _some(random, names, 2, sort=True) or (() if named_users else (names[0],))
    exceptions = unless_roles = ()
    if effect is Effect.DENY:
        top = target.concept
        below = [p for p in _paths(hierarchy)[0] if top is None or (p != top and is_under(p, top))]
        exceptions = _some(random, below, 2, sort=True)
        unless_roles = _some(random, sorted(set(names) - policy.with_inherited(roles)), 1)
    moments = [now + timedelta(days=day) for day in sorted(random.sample(range(-2, 3), 2))]
    valid = [_maybe(random, 0.2, [moment]) for moment in moments]
    level = random.choice(GRANTS)
    return Rule(effect, target, level, roles, named_users, exceptions, unless_roles, *valid)


def _on_a_collection(random, rule):
    whole = Target(collection=random.choice(COLLECTIONS))
    if rule.effect is Effect.ALLOW and random.random() < 0.5:
        return replace(rule, effect=Effect.MANAGE, target=whole, level=Level.EXPORT)
    target = random.choice([whole, replace(rule.target, collection=whole.collection)])
    return replace(rule, target=target, manager=_maybe(random, 0.3, USERS))


def _random_target(random, hierarchy, shots):
    concepts, tags = _paths(hierarchy)
    video, span = _maybe(random, 0.3, [shot.video for shot in shots]), WHOLE_VIDEO
    if video is not None and random.random() < 0.7:
        own = [shot for shot in shots if shot.video == video]
        edges = {time for s in own for time in (s.start, s.end, round((s.start + s.end) / 2, 1))}
        span = Span(*sorted(random.sample(sorted(edges | {0.0, math.inf}), 2)))
    labels = _maybe(random, 0.45, concepts), _maybe(random, 0.2, tags), _maybe(random, 0.2, EVENTS)
    return Target(*labels, video, span)


def _paths(hierarchy):
    return [[c.path for c in hierarchy.concepts if c.is_tag == is_tag] for is_tag in (False, True)]


def _some(random, pool, most, sort=False):
    chosen = random.sample(pool, random.randint(0, min(most, len(pool))))
    return tuple(sorted(chosen) if sort else chosen)


def _maybe(random, chance, pool):
    return random.choice(pool) if pool and random.random() < chance else None
