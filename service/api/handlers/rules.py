"""Rules and their effects, to and from the messages of `shotbase.v1.Admin`."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from itertools import starmap
from typing import Any

from acl.dry_run import Impact
from acl.explain import Explanation, RuleMatch
from acl.policy import Role, Rule, Target
from acl.policy_file import format_rule
from acl.rule_text import Document
from acl.times import format_moment, format_seconds
from catalog.errors import InvalidInput
from catalog.ids import format_id
from service.api.handlers.messages import moment_of
from service.use_cases.administering.policy_change import PolicyChange
from shotbase.v1 import admin_pb2 as pb


def rule_as_written(rule: pb.Rule) -> Document:
    """As a policy file would have it, so that the same code checks both."""
    document: Document = {
        "roles": list(rule.roles),
        "users": list(rule.users),
        "except": list(rule.exceptions),
        "unless_role": list(rule.unless_roles),
        "what": list(rule.what),
    }
    if rule.region:
        document["region"] = list(map(str, rule.region))
    if effect := rule.WhichOneof("effect"):
        document[effect] = _target_as_written(getattr(rule, effect))
    for field in ("level", "name"):
        if rule.HasField(field):
            document[field] = getattr(rule, field)
    for key in ("from", "until"):
        if moment := moment_of(rule, f"valid_{key}"):
            document[key] = format_moment(moment)
    return document


def rule_message(names: Mapping[int, str], rule: Rule, caveat: str = "") -> pb.Rule:
    effect: dict[str, Any] = {rule.effect.value: _target_message(rule.target)}
    return pb.Rule(
        **effect,
        roles=rule.roles,
        users=rule.users,
        level=rule.level.label,
        exceptions=rule.exceptions,
        unless_roles=rule.unless_roles,
        valid_from=rule.valid_from,
        valid_until=rule.valid_until,
        name=rule.name,
        rule_id=rule.id,
        text=format_rule(rule),
        caveat=caveat,
        manager=rule.manager,
        what=rule.what,
        region=rule.region,
        video_name=names.get(rule.target.video or 0),
    )


def role_message(role: Role) -> pb.Role:
    return pb.Role(**asdict(role))


def match_message(names: Mapping[int, str], match: RuleMatch) -> pb.Match:
    return pb.Match(rule=rule_message(names, match.rule), doubted=match.doubted)


def impact_message(names: Mapping[int, str], impact: Impact) -> pb.Impact:
    amounts: dict[str, Any] = {}
    for name in ("gained", "lost", "after"):
        for suffix, by_level in zip(("", "_seconds"), getattr(impact, name), strict=True):
            amounts[name + suffix] = {level.label: amount for level, amount in by_level.items()}
    videos = (
        pb.VideoImpact(
            video_id=format_id(video),
            video=names.get(video),
            gained_seconds=gained,
            lost_seconds=lost,
        )
        for video, gained, lost in impact.videos
    )
    return pb.Impact(
        roles=impact.roles,
        user=impact.user,
        **amounts,
        videos=videos,
        video_count=impact.video_count,
    )


def explanation_fields(names: Mapping[int, str], found: Explanation) -> dict[str, Any]:
    return {
        "level": found.level.label,
        "reason": found.reason,
        "decided_by": found.decided_by and match_message(names, found.decided_by),
        "matches": [match_message(names, match) for match in found.matches],
    }


def change_message(change: PolicyChange) -> pb.PolicyChange:
    names = change.video_names
    return pb.PolicyChange(
        version=change.version,
        added_roles=map(role_message, change.added.roles),
        removed_roles=map(role_message, change.removed.roles),
        added_rules=starmap(partial(rule_message, names), change.caveats.items()),
        removed_rules=map(partial(rule_message, names), change.removed.rules),
        impacts=map(partial(impact_message, names), change.impacts),
        takes_effect=change.takes_effect,
    )


def _target_as_written(target: pb.Target) -> Document | str:
    fields: Document = {
        field.name: format_seconds(value) if isinstance(value, float) else value
        for field, value in target.ListFields()
        if field.name != "all"
    }
    if target.all == bool(fields):
        raise InvalidInput(
            "a rule targets either all, or a concept, tag, event, collection or video"
        )
    return fields or "all"


def _target_message(target: Target) -> pb.Target:
    return pb.Target(
        all=target == Target(),
        concept=target.concept,
        tag=target.tag,
        event=target.event,
        collection=target.collection,
        video=None if target.video is None else format_id(target.video),
        start=target.span.start or None,
        end=target.span.end if math.isfinite(target.span.end) else None,
    )
