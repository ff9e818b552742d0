"""The policy in PostgreSQL. Each change raises its version, and the library's revision."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from acl.memberships import regroup
from acl.policy import Effect, Policy, Role, Rule, Target
from acl.policy_file import check_size, format_rule
from acl.rule_text import check_labels
from catalog.errors import InvalidInput, Refused
from catalog.hierarchy import Hierarchy
from catalog.masks import Box, MaskKind
from catalog.revision import bump_revision, lock_library
from catalog.schema import access
from catalog.vocabulary import Event, Level, Span


@dataclass(frozen=True, slots=True)
class StoredPolicy:
    policy: Policy
    version: int
    editors: frozenset[str]  # whoever last applied a whole file, and all who edited it since
    whole_shot_rules: tuple[Rule, ...] = ()  # those of 0.1.0 on videos, as the upgrade left them


def load_policy(connection: Connection) -> StoredPolicy:
    row = connection.execute(select(access.policy)).one_or_none()
    if row is None:
        return StoredPolicy(Policy(), 0, frozenset())
    roles = tuple(_decode_role(*role) for role in row.roles)
    policy = Policy(roles, tuple(map(_decode, row.rules)))
    upgraded = tuple(map(_decode, row.whole_shot_rules))
    return StoredPolicy(policy, row.version, frozenset(row.editors), upgraded)


def policy_digest(connection: Connection) -> bytes | None:
    """Far quicker than loading it. Unlike its version, it cannot recur after a restore."""
    text = func.concat(access.policy.c.roles, access.policy.c.rules)
    digest = connection.scalar(select(func.sha256(func.convert_to(text, "UTF8"))))
    return digest and bytes(digest)


def has_masks(connection: Connection) -> bool:
    """Whether any rule is a mask, without decoding the policy."""
    return bool(
        connection.scalar(select(access.policy.c.rules.contains([{"effect": Effect.MASK}])))
    )


def lock_policy(connection: Connection) -> StoredPolicy:
    """The policy, which like the users and the hierarchy cannot change until the commit."""
    lock_library(connection)
    return load_policy(connection)


def save_policy(connection: Connection, policy: Policy, editors: Iterable[str] = ()) -> int:
    """Replaces the policy, and returns its new version."""
    stored = lock_policy(connection)
    version = stored.version + 1
    check_size(len(policy.roles), len(policy.rules))
    regroup(connection, stored.policy, policy)
    values = {
        "version": version,
        "roles": [astuple(role) for role in policy.roles],
        "rules": [_encode(rule) for rule in policy.rules],
        "editors": sorted(editors),
    }
    upsert = insert(access.policy).values(values)
    connection.execute(upsert.on_conflict_do_update(index_elements=["only_row"], set_=values))
    bump_revision(connection)
    return version


def policy_under(policy: Policy, hierarchy: Hierarchy, renames: Mapping[str, str]) -> Policy:
    """The policy with its concepts renamed. Refuses a hierarchy that would orphan a rule."""
    for rule in policy.rules:
        try:
            check_labels(Policy(rules=(rule,)).renamed(renames).rules[0], hierarchy)
        except InvalidInput as error:
            raise Refused(
                f"this hierarchy would orphan rule {rule.id}, {format_rule(rule)}; "
                f"change or remove the rule first. In the new hierarchy: {error}"
            ) from None
    return policy.renamed(renames)


def follow_hierarchy(
    connection: Connection, hierarchy: Hierarchy, renames: Mapping[str, str]
) -> None:
    """Stores `policy_under`. Call it in the transaction that changes the hierarchy."""
    stored = lock_policy(connection)
    if (policy := policy_under(stored.policy, hierarchy, renames)) != stored.policy:
        save_policy(connection, policy, stored.editors)


def _decode_role(
    name: str, inherits: Iterable[str], groups: Iterable[str] = (), shares: bool = False
) -> Role:
    return Role(name, tuple(inherits), tuple(groups), shares)


def _encode(rule: Rule) -> dict[str, Any]:
    target = rule.target
    return {
        "effect": rule.effect,
        "concept": target.concept,
        "tag": target.tag,
        "event": target.event,
        "video": target.video,
        "start": target.span.start,
        "end": target.span.end if math.isfinite(target.span.end) else None,
        "level": rule.level.name,
        "roles": rule.roles,
        "users": rule.users,
        "exceptions": rule.exceptions,
        "unless_roles": rule.unless_roles,
        "valid": [moment and moment.isoformat() for moment in (rule.valid_from, rule.valid_until)],
        "name": rule.name,
        "collection": target.collection,
        "manager": rule.manager,
        "what": rule.what,
        "region": rule.region,
    }


def _decode(stored: dict[str, Any]) -> Rule:
    span = Span(float(stored["start"]), math.inf if stored["end"] is None else float(stored["end"]))
    event = stored["event"] and Event(stored["event"])
    valid_from, valid_until = (text and datetime.fromisoformat(text) for text in stored["valid"])
    return Rule(
        Effect(stored["effect"]),
        Target(
            stored["concept"], stored["tag"], event, stored["video"], span, stored.get("collection")
        ),
        Level[stored["level"]],
        tuple(stored["roles"]),
        tuple(stored["users"]),
        tuple(stored["exceptions"]),
        tuple(stored["unless_roles"]),
        valid_from,
        valid_until,
        stored["name"],
        stored.get("manager"),
        tuple(map(MaskKind, stored.get("what", ()))),
        Box.of(stored["region"]) if stored.get("region") else None,
    )
