"""Why a shot is open or closed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from acl.authority import rules_in_force
from acl.coverage import Coverage, label_sets
from acl.policy import Effect, Principal, Rule
from acl.view import AccessState, Evaluator
from catalog.arrays import Mask
from catalog.hierarchy import Hierarchy
from catalog.masks import DETECTED, MaskKind
from catalog.shot_table import ShotTable, intersects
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
    rules = rules_in_force(state.policy, principal, now)
    evaluator = Evaluator(state, rules)
    is_cut = len(evaluator.pieces.rows) > 0
    table, levels = (
        evaluator.pieces.table if is_cut else state.shots,
        evaluator.levels(rules)[is_cut],
    )
    is_held = int(table.video[0]) in state.held_videos
    examined = {k for k, videos in state.placement.examined.items() if table.video[0] in videos}
    found: list[Explanation] = []
    for span, level, matches in zip(
        table.spans().tolist(), levels, _matches(rules, state, table), strict=True
    ):
        reason = (
            ("its video is held, and waits for review", None)
            if is_held and not level
            else _reason(Level(level), matches, examined)
        )
        own = Explanation(Span(*span), Level(level), *reason, tuple(matches))
        if found and replace(found[-1], span=own.span) == own:
            own = replace(own, span=Span(found.pop().span.start, own.span.end))
        found.append(own)
    return found


def _reason(
    level: Level, matches: Sequence[RuleMatch], examined: Collection[MaskKind]
) -> tuple[str, RuleMatch | None]:
    allows = [match for match in matches if not match.rule.effect.closes]
    if not allows:
        return "no rule allows it", None
    for match in matches:
        if waiting := [k for k in match.rule.what if k in DETECTED and k not in examined]:
            kinds = " and ".join(waiting)
            return f"rule {match.rule.id} masks {kinds}, for which it is not yet examined", match
    widest = max(allows, key=lambda match: match.rule.level)
    if widest.rule.level == level:
        return f"rule {widest.rule.id} allows it", widest
    denies = (match for match in matches if match.rule.effect is Effect.DENY)
    deny = min(denies, key=lambda match: (match.rule.level, bool(match.doubted)))
    doubt = f", because it may show {', '.join(deny.doubted)}" if deny.doubted else ""
    return f"rule {deny.rule.id} denies {deny.rule.level.label}{doubt}", deny


def _matches(rules: Iterable[Rule], state: AccessState, shots: ShotTable) -> list[list[RuleMatch]]:
    coverage = Coverage(state.hierarchy, shots, state.placement)
    found: list[list[RuleMatch]] = [[] for _ in range(len(shots))]
    for rule in rules:
        for row in np.flatnonzero(coverage.mask(coverage.covered(rule))).tolist():
            labels = doubted_labels(rule, state.hierarchy, shots.subset(slice(row, row + 1)))
            found[row].append(RuleMatch(rule, tuple(label for label, _ in labels)))
    return found


def doubted_labels(
    rule: Rule, hierarchy: Hierarchy, covered: ShotTable
) -> Iterator[tuple[str, Mask]]:
    """Each concept, tag and event of a rule that some of its rows only may show, with those."""
    for positions in label_sets(rule, hierarchy):
        is_unsure = ~(positions[covered.concept] | intersects(covered.tags, positions))
        for position in np.flatnonzero(positions).tolist():
            rows = intersects(covered.possible_concepts, np.arange(len(hierarchy)) == position)
            if (rows := rows & is_unsure).any():
                yield hierarchy.concepts[position].path, rows
    if (event := rule.target.event) and (rows := covered.event != EVENTS.index(event)).any():
        yield event, rows
