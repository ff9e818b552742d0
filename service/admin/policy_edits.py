"""Changes to the policy: a whole file, or one rule or role. All or nothing, or as a dry run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

from sqlalchemy import Connection

from acl.dry_run import AccessState, Impact, dry_run
from acl.names import account_name, composed
from acl.policy import ADMIN, Policy, Role
from acl.policy_file import dump_policy, format_rule, parse_policy, read_roles, roles_document
from acl.policy_store import StoredPolicy, check_fits, load_policy, save_policy
from acl.rule_text import Document, Names, read_rule
from acl.users import list_users
from catalog.database import consistent_read
from catalog.errors import Conflict, InvalidInput, NotFound, Refused, unknown_name
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from catalog.yaml_file import as_node
from service.admin.transaction import administering
from service.caller import Caller
from service.store.hierarchy import load_hierarchy
from service.store.videos import load_videos

_T = TypeVar("_T")
_Edit = Callable[[StoredPolicy, Names], Policy]


@dataclass(frozen=True, slots=True)
class PolicyChange:
    version: int
    added: Policy
    removed: Policy
    impacts: tuple[Impact, ...] = ()


def show_policy(caller: Caller) -> tuple[StoredPolicy, str]:
    """The policy, and its file."""
    with consistent_read(caller.library.engine) as connection:
        stored = load_policy(connection)
        videos = load_videos(connection).values() if stored.policy.named_videos else ()
    return stored, dump_policy(stored.policy, stored.version, {v.id: v.name for v in videos})


def apply_policy(
    caller: Caller, content: bytes, file: str, *, force: bool, is_dry_run: bool
) -> PolicyChange:
    def edit(stored: StoredPolicy, names: Names) -> Policy:
        parsed = parse_policy(content, file, names)
        if parsed.policy != stored.policy and not (force or is_dry_run):
            _check_base(stored, parsed.version, caller.actor)
        return parsed.policy

    if is_dry_run:
        return _rehearse(caller, edit)
    return _commit(caller, "policy.apply", edit, is_whole=True)


def add_rule(caller: Caller, document: Document, *, is_dry_run: bool) -> PolicyChange:
    def edit(stored: StoredPolicy, names: Names) -> Policy:
        policy = stored.policy
        rule = read_rule(as_node(document), policy, names)
        if rule in policy.rules:
            return policy
        if any(other.id == rule.id for other in policy.rules):
            raise Refused(f'another rule is already named "{rule.id}"')
        return replace(policy, rules=(*policy.rules, rule))

    return _rehearse(caller, edit) if is_dry_run else _commit(caller, "rule.add", edit)


def remove_rule(caller: Caller, rule_id: str, *, is_dry_run: bool) -> PolicyChange:
    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        rules = {rule.id: rule for rule in stored.policy.rules}
        if not rules.pop(composed(rule_id), None):
            raise NotFound(unknown_name("rule", rule_id[:200], rules))
        return replace(stored.policy, rules=tuple(rules.values()))

    return _rehearse(caller, edit) if is_dry_run else _commit(caller, "rule.remove", edit)


def add_role(caller: Caller, role: Role) -> PolicyChange:
    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        policy = stored.policy
        if account_name("role", role.name) in policy.role_names:
            raise Refused(f'there is already a role "{role.name}"')
        return replace(policy, roles=read_roles(as_node(roles_document((*policy.roles, role)))))

    return _commit(caller, "role.add", edit)


def remove_role(caller: Caller, name: str) -> PolicyChange:
    name = composed(name)

    def edit(stored: StoredPolicy, _names: Names) -> Policy:
        policy = stored.policy
        if name == ADMIN:
            raise Refused(f'the role "{ADMIN}" is built in')
        if name not in policy.role_names:
            raise NotFound(unknown_name("role", name[:200], policy.role_names))
        naming = [f"rule {r.id}" for r in policy.rules if name in (*r.roles, *r.unless_roles)]
        naming += [f'role "{role.name}"' for role in policy.roles if name in role.inherits]
        if naming:
            raise Refused(f'first change or remove what names "{name}": {", ".join(naming[:20])}')
        return replace(policy, roles=tuple(role for role in policy.roles if role.name != name))

    return _commit(caller, "role.remove", edit)


def _check_base(stored: StoredPolicy, based_on: int | None, actor: str) -> None:
    """A file without a version may replace only what the same administrator wrote."""
    if based_on == stored.version or (based_on is None and stored.editors <= {actor}):
        return
    raise Conflict(
        f"the policy is now at version {stored.version}, by "
        f"{', '.join(sorted(stored.editors)) or 'default'}, and this file was not made from it. "
        "Start again from `shotbase acl show`, or see what you would undo with --dry-run and "
        "then apply with --force."
    )


def _commit(caller: Caller, action: str, edit: _Edit, *, is_whole: bool = False) -> PolicyChange:
    with administering(caller) as connection:
        stored = load_policy(connection)
        hierarchy = load_hierarchy(connection).hierarchy
        policy = edit(stored, _names(connection, stored.policy, hierarchy))
        if policy == stored.policy:
            return _difference(policy, policy, stored.version)
        editors = {caller.actor} if is_whole else {caller.actor, *stored.editors}
        change = _difference(stored.policy, policy, save_policy(connection, policy, editors))
        added, removed = (
            {"roles": roles_document(part.roles), "rules": list(map(format_rule, part.rules))}
            for part in (change.added, change.removed)
        )
        caller.record(connection, action, version=change.version, added=added, removed=removed)
    return change


def _rehearse(caller: Caller, edit: _Edit) -> PolicyChange:
    contents = caller.scope.contents
    with consistent_read(caller.library.engine) as connection:
        stored, users = load_policy(connection), list_users(connection)
        policy = edit(stored, _names(connection, stored.policy, contents.hierarchy))
        check_fits(connection, policy)
    before = AccessState(stored.policy, contents.hierarchy, contents.shots, contents.held_videos)
    impacts = dry_run(before, replace(before, policy=policy), users, datetime.now(UTC))
    return replace(_difference(stored.policy, policy, stored.version), impacts=tuple(impacts))


def _names(connection: Connection, current: Policy, hierarchy: Hierarchy) -> Names:
    @cache
    def known_videos() -> dict[str, set[int]]:
        """By name and by id. A deleted video is still known to the rules that name it."""
        known = {format_id(video): {video} for video in current.named_videos}
        for video in load_videos(connection).values():
            for key in (video.name, format_id(video.id)):
                known.setdefault(key, set()).add(video.id)
        return known

    def find_video(text: str) -> int:
        found = known_videos().get(composed(text))
        if not found:
            raise InvalidInput(unknown_name("video", text[:200], known_videos()))
        if len(found) > 1:
            ids = ", ".join(map(format_id, sorted(found)[:10]))
            raise InvalidInput(f'"{text}" could be any of several videos. Use an id: {ids}')
        return min(found)

    return Names(hierarchy, {user.name for user in list_users(connection)}, find_video)


def _difference(old: Policy, new: Policy, version: int) -> PolicyChange:
    added = Policy(_only_in(new.roles, old.roles), _only_in(new.rules, old.rules))
    removed = Policy(_only_in(old.roles, new.roles), _only_in(old.rules, new.rules))
    return PolicyChange(version, added, removed)


def _only_in(first: Iterable[_T], second: Iterable[_T]) -> tuple[_T, ...]:
    others = set(second)
    return tuple(item for item in first if item not in others)
