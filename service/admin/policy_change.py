"""Making an edit of the policy, all or nothing, or rehearsing it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from sqlalchemy import Connection

from acl.dry_run import AccessState, Impact, dry_run, first_effect
from acl.policy import Policy, Rule
from acl.policy_file import format_rule, roles_document
from acl.policy_store import StoredPolicy, check_fits, load_policy, save_policy
from acl.rule_text import Names
from acl.users import admin_names, list_users
from catalog.database import consistent_read
from service.admin.rule_names import rule_names
from service.admin.transaction import administering
from service.caller import Caller
from service.store.hierarchy import load_hierarchy

_T = TypeVar("_T")
Edit = Callable[[StoredPolicy, Names], Policy]


@dataclass(frozen=True, slots=True)
class PolicyChange:
    version: int
    added: Policy
    removed: Policy
    caveats: Mapping[Rule, str]
    impacts: tuple[Impact, ...] = ()
    takes_effect: datetime | None = None  # the moment of `impacts`, if it is yet to come


def commit(caller: Caller, action: str, edit: Edit, *, is_whole: bool = False) -> PolicyChange:
    with administering(caller) as connection:
        stored = load_policy(connection)
        hierarchy = load_hierarchy(connection).hierarchy
        policy = edit(stored, rule_names(connection, stored.policy, hierarchy))
        if policy == stored.policy:
            return _difference(connection, policy, policy, stored.version)
        editors = {caller.actor} if is_whole else {caller.actor, *stored.editors}
        version = save_policy(connection, policy, editors)
        change = _difference(connection, stored.policy, policy, version)
        added, removed = (
            {"roles": roles_document(part.roles), "rules": list(map(format_rule, part.rules))}
            for part in (change.added, change.removed)
        )
        caller.record(connection, action, version=change.version, added=added, removed=removed)
    return change


def rehearse(caller: Caller, edit: Edit) -> PolicyChange:
    contents = caller.scope.contents
    with consistent_read(caller.library.engine) as connection:
        stored, users = load_policy(connection), list_users(connection)
        policy = edit(stored, rule_names(connection, stored.policy, contents.hierarchy))
        check_fits(connection, policy)
        change = _difference(connection, stored.policy, policy, stored.version)
    before = AccessState(stored.policy, contents.hierarchy, contents.shots, contents.held_videos)
    now = datetime.now(UTC)
    moment = first_effect(stored.policy, policy, now)
    return replace(
        change,
        impacts=tuple(dry_run(before, replace(before, policy=policy), users, moment)),
        takes_effect=moment if moment > now else None,
    )


def caveats_of(connection: Connection, policy: Policy) -> dict[Rule, str]:
    admins, now = admin_names(connection), datetime.now(UTC)
    return {rule: rule.caveat(admins, now) for rule in policy.rules}


def _difference(connection: Connection, old: Policy, new: Policy, version: int) -> PolicyChange:
    added = Policy(_only_in(new.roles, old.roles), _only_in(new.rules, old.rules))
    removed = Policy(_only_in(old.roles, new.roles), _only_in(old.rules, new.rules))
    return PolicyChange(version, added, removed, caveats_of(connection, added))


def _only_in(first: Iterable[_T], second: Iterable[_T]) -> tuple[_T, ...]:
    others = set(second)
    return tuple(item for item in first if item not in others)
