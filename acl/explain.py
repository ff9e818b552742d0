"""Why a shot is open or closed, and which shots wait for a pin."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from acl.coverage import Coverage, label_sets
from acl.policy import Effect, Policy, Principal, Rule
from acl.view import compile_view
from catalog.arrays import Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable
from catalog.vocabulary import EVENTS, Level


@dataclass(frozen=True, slots=True)
class RuleMatch:
    """A rule that covers a shot."""

    rule: Rule
    doubted: tuple[str, ...] = ()  # the concepts, tags and event that the shot only may show


@dataclass(frozen=True, slots=True)
class Explanation:
    level: Level
    reason: str
    decided_by: RuleMatch | None = None
    matches: tuple[RuleMatch, ...] = ()  # every rule in force for this user that covers the shot


def explain(
    policy: Policy,
    principal: Principal,
    hierarchy: Hierarchy,
    shots: ShotTable,
    row: int,
    now: datetime,
    *,
    held_videos: Collection[int],
) -> Explanation:
    shot = shots.subset(slice(row, row + 1))
    view = compile_view(policy, principal, hierarchy, shot, now, held_videos=held_videos)
    level = Level(view.levels[0])
    if principal.is_admin:
        return Explanation(level, "admins see everything")

    audience = policy.audience(principal)
    rules = (rule for rule in policy.rules if rule.binds(audience) and rule.in_force(now))
    matches = tuple(_matches(rules, hierarchy, shot)[0])
    if int(shot.video[0]) in held_videos:
        reason = "its video is held, and waits for review"
        return Explanation(level, reason, None, matches)
    allows = [match for match in matches if match.rule.effect is Effect.ALLOW]
    if not allows:
        return Explanation(level, "no rule allows it", None, matches)
    widest = max(allows, key=lambda match: match.rule.level)
    if widest.rule.level == level:
        return Explanation(level, f"rule {widest.rule.id} allows it", widest, matches)
    denies = (match for match in matches if match.rule.effect is Effect.DENY)
    deny = min(denies, key=lambda match: (match.rule.level, bool(match.doubted)))
    doubt = f", because it may show {', '.join(deny.doubted)}" if deny.doubted else ""
    reason = f"rule {deny.rule.id} denies {deny.rule.level.label}{doubt}"
    return Explanation(level, reason, deny, matches)


def review_queue(policy: Policy, hierarchy: Hierarchy, shots: ShotTable, now: datetime) -> Mask:
    """The rows that some deny closes, or is due to close, only by doubt."""
    coverage = Coverage(hierarchy, shots)
    rows = coverage.no_rows()
    for rule in _standing_denies(policy, now):
        rows |= coverage.doubted(rule)
    return coverage.mask(rows)


def doubts(
    policy: Policy, hierarchy: Hierarchy, shots: ShotTable, rows: Ints, now: datetime
) -> list[list[RuleMatch]]:
    """The denies that put each row in the review queue. Keep the rows of a video adjacent."""
    found = _matches(_standing_denies(policy, now), hierarchy, shots.subset(rows))
    return [[_broadened(m, hierarchy) for m in matches if m.doubted] for matches in found]


def _broadened(match: RuleMatch, hierarchy: Hierarchy) -> RuleMatch:
    """With each concept replaced by the broadest above it that the rule denies whole.

    A pin that rules out one kind of surgery would only leave the shot in doubt of surgery itself.
    """
    denied = np.any(label_sets(match.rule, hierarchy), axis=0)

    def broadest(label: str) -> str:
        parent = label.rpartition("/")[0]
        is_denied = parent and denied[hierarchy.subtree(hierarchy.position(parent))].all()
        return broadest(parent) if is_denied else label

    return RuleMatch(match.rule, tuple(dict.fromkeys(map(broadest, match.doubted))))


def _standing_denies(policy: Policy, now: datetime) -> list[Rule]:
    return [r for r in policy.rules if r.effect is Effect.DENY and not r.has_expired(now)]


def _matches(
    rules: Iterable[Rule], hierarchy: Hierarchy, shots: ShotTable
) -> list[list[RuleMatch]]:
    coverage = Coverage(hierarchy, shots)
    found: list[list[RuleMatch]] = [[] for _ in range(len(shots))]
    for rule in rules:
        for row in np.flatnonzero(coverage.mask(coverage.covered(rule))).tolist():
            found[row].append(RuleMatch(rule, _doubted_labels(rule, hierarchy, shots, row)))
    return found


def _doubted_labels(
    rule: Rule, hierarchy: Hierarchy, shots: ShotTable, row: int
) -> tuple[str, ...]:
    taken, possible = (
        np.unpackbits(sets[row], count=len(hierarchy), bitorder="little").view(np.bool_)
        for sets in (shots.tags, shots.possible_concepts)
    )
    taken[shots.concept[row]] = True
    labels = [
        hierarchy.concepts[position].path
        for positions in label_sets(rule, hierarchy)
        if not (positions & taken).any()
        for position in np.flatnonzero(positions & possible).tolist()
    ]
    if rule.target.event not in (None, EVENTS[shots.event[row]]):
        labels.append(str(rule.target.event))
    return tuple(labels)
