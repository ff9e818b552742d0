"""Why a shot is open or closed, and which shots wait for a pin."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce

import numpy as np

from acl.coverage import Coverage, label_sets
from acl.policy import Effect, Policy, Principal, Rule
from acl.view import AccessState, Evaluator
from catalog.arrays import Ints, Mask
from catalog.hierarchy import Hierarchy
from catalog.shot_table import ShotTable, unpacked
from catalog.vocabulary import EVENTS, Level, Span


@dataclass(frozen=True, slots=True)
class RuleMatch:
    """A rule that covers a shot."""

    rule: Rule
    doubted: tuple[str, ...] = ()  # the concepts, tags and event that the shot only may show


@dataclass(frozen=True, slots=True)
class Explanation:
    span: Span
    level: Level
    reason: str
    decided_by: RuleMatch | None = None
    matches: tuple[RuleMatch, ...] = ()  # every rule in force for this user that covers the span


def explain(state: AccessState, principal: Principal, row: int, now: datetime) -> list[Explanation]:
    """For each stretch of a shot that has a reason of its own, in order."""
    state = replace(state, shots=state.shots.subset(slice(row, row + 1)))
    if principal.is_admin:
        return [
            Explanation(
                Span(*state.shots.spans()[0].tolist()), Level.EXPORT, "admins see everything"
            )
        ]
    rules = [rule for rule in state.policy.rules_for(principal) if rule.in_force(now)]
    evaluator = Evaluator(state, rules)
    is_cut = len(evaluator.pieces.rows) > 0
    table, levels = (
        evaluator.pieces.table if is_cut else state.shots,
        evaluator.levels(rules)[is_cut],
    )
    is_held = int(table.video[0]) in state.held_videos
    found: list[Explanation] = []
    for span, level, matches in zip(
        table.spans().tolist(), levels, _matches(rules, state.hierarchy, table), strict=True
    ):
        reason = (
            ("its video is held, and waits for review", None)
            if is_held
            else _reason(Level(level), matches)
        )
        own = Explanation(Span(*span), Level(level), *reason, tuple(matches))
        if found and replace(found[-1], span=own.span) == own:
            own = replace(own, span=Span(found.pop().span.start, own.span.end))
        found.append(own)
    return found


def review_queue(state: AccessState, now: datetime) -> Mask:
    """The rows of which some deny closes a part, or is due to close it, only by doubt."""
    denies = _standing_denies(state.policy, now)
    evaluator = Evaluator(state, denies)
    queue, of_pieces = (
        coverage.mask(reduce(np.bitwise_or, map(coverage.doubted, denies), coverage.no_rows()))
        for coverage in (evaluator.of_shots, evaluator.of_pieces)
    )
    cut = evaluator.pieces.rows
    queue[cut] = np.isin(cut, cut[of_pieces])
    return queue


def doubts(state: AccessState, rows: Ints, now: datetime) -> list[list[RuleMatch]]:
    """The denies that put each row in the review queue. Rows are by video, then by time."""
    hierarchy, shots, denies = (
        state.hierarchy,
        state.shots.subset(rows),
        _standing_denies(state.policy, now),
    )
    cut, pieces = Evaluator(replace(state, shots=shots), denies).pieces
    found = _matches(denies, hierarchy, shots)
    for row in cut.tolist():
        found[row] = []
    for row, matches in zip(cut.tolist(), _matches(denies, hierarchy, pieces), strict=True):
        found[row] += matches
    return [
        list(dict.fromkeys(_broadened(m, hierarchy) for m in own if m.doubted)) for own in found
    ]


def _reason(level: Level, matches: Sequence[RuleMatch]) -> tuple[str, RuleMatch | None]:
    allows = [match for match in matches if match.rule.effect is Effect.ALLOW]
    if not allows:
        return "no rule allows it", None
    widest = max(allows, key=lambda match: match.rule.level)
    if widest.rule.level == level:
        return f"rule {widest.rule.id} allows it", widest
    denies = (match for match in matches if match.rule.effect is Effect.DENY)
    deny = min(denies, key=lambda match: (match.rule.level, bool(match.doubted)))
    doubt = f", because it may show {', '.join(deny.doubted)}" if deny.doubted else ""
    return f"rule {deny.rule.id} denies {deny.rule.level.label}{doubt}", deny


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
        unpacked(sets[row], len(hierarchy)) for sets in (shots.tags, shots.possible_concepts)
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
