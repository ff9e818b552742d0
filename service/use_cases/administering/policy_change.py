"""Making an edit of the policy, all or nothing, or rehearsing it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, Engine

from acl.dry_run import Impact, dry_run, first_effect
from acl.memberships import regrouped
from acl.names import composed
from acl.policy import Policy, Rule
from acl.policy_file import check_size, format_rule, roles_document
from acl.policy_store import StoredPolicy, load_policy, lock_policy, save_policy
from acl.rule_text import NamedVideo, Names
from acl.users import admin_names, list_users
from catalog.database import consistent_read
from catalog.errors import InvalidInput, unknown_name
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from retrieval.scope import Scope
from service.store.hierarchy import load_hierarchy
from service.store.videos import load_videos, names_of
from service.use_cases.actor import Actor
from service.use_cases.administering.policy_parts import PolicyPart
from service.use_cases.managing import dry_run_over, known_collections

_T = TypeVar("_T")


class Edit(NamedTuple):
    action: str  # for the audit log
    apply: Callable[[StoredPolicy, Names], Policy]
    is_whole: bool = False  # it leaves nothing of other administrators' work


@dataclass(frozen=True, slots=True)
class PolicyChange:
    version: int
    added: Policy
    removed: Policy
    caveats: Mapping[Rule, str]
    video_names: Mapping[int, str]
    impacts: tuple[Impact, ...] = ()
    takes_effect: datetime | None = None  # the moment of `impacts`, if it is yet to come


def commit(engine: Engine, actor: Actor, edit: Edit, scope: Scope | None = None) -> PolicyChange:
    """`scope` is a manager's."""
    with engine.begin() as connection:
        stored = lock_policy(connection)
        if (part := policy_part(connection, actor, scope, stored.policy)) is None:
            actor.confirm_admin(connection)
        hierarchy = load_hierarchy(connection).hierarchy
        policy = _edited(connection, stored, hierarchy, edit, part)
        if policy == stored.policy:
            return _difference(connection, policy, policy, stored.version, part)
        editors = {actor.name} if edit.is_whole and not part else {actor.name, *stored.editors}
        version = save_policy(connection, policy, editors)
        change = _difference(connection, stored.policy, policy, version, part)
        added, removed = (
            {"roles": roles_document(part.roles), "rules": list(map(format_rule, part.rules))}
            for part in (change.added, change.removed)
        )
        actor.record(connection, edit.action, version=change.version, added=added, removed=removed)
    return change


def rehearse(engine: Engine, actor: Actor, scope: Scope, edit: Edit) -> PolicyChange:
    contents = scope.contents
    with consistent_read(engine) as connection:
        stored, users = load_policy(connection), list_users(connection)
        part = policy_part(connection, actor, None if scope.view.is_admin else scope, stored.policy)
        policy = _edited(connection, stored, contents.hierarchy, edit, part)
        check_size(len(policy.roles), len(policy.rules))
        new_roles = regrouped(connection, stored.policy, policy)
        change = _difference(connection, stored.policy, policy, stored.version, part)
    before = contents.access(stored.policy)
    after, now = replace(before, policy=policy), datetime.now(UTC)
    moment = first_effect(stored.policy, policy, now)
    if part:
        impacts = dry_run_over(scope, scope.managed_videos, before, after, users, moment)
    else:
        impacts = dry_run(before, after, users, moment, new_roles=new_roles)
    return replace(
        change,
        video_names={video.id: video.name for video in scope.managed_videos},
        impacts=tuple(impacts),
        takes_effect=moment if moment > now else None,
    )


def policy_part(
    connection: Connection, actor: Actor, scope: Scope | None, whole: Policy
) -> PolicyPart | None:
    return None if scope is None else PolicyPart(whole, scope, actor.principal(connection))


def _edited(
    connection: Connection,
    stored: StoredPolicy,
    hierarchy: Hierarchy,
    edit: Edit,
    part: PolicyPart | None,
) -> Policy:
    users = {user.name for user in list_users(connection)}
    collections = known_collections(connection, stored.policy, part.scope if part else None)
    if part is None:
        find_video = _video_finder(connection, stored.policy)
        return edit.apply(stored, Names(hierarchy, users, find_video, collections))
    names = Names(hierarchy, users, part.find_video, collections, suggests_users=False)
    own = StoredPolicy(part.policy, stored.version, frozenset({"someone else"}))
    return part.within_whole(edit.apply(own, names))


def caveats_of(connection: Connection, policy: Policy) -> dict[Rule, str]:
    admins, now = admin_names(connection), datetime.now(UTC)
    return {rule: rule.caveat(admins, now) for rule in policy.rules}


def _difference(
    connection: Connection, old: Policy, new: Policy, version: int, part: PolicyPart | None
) -> PolicyChange:
    added = Policy(_only_in(new.roles, old.roles), _only_in(new.rules, old.rules))
    removed = Policy(_only_in(old.roles, new.roles), _only_in(old.rules, new.rules))
    named = added.named_videos | removed.named_videos
    names = part.video_names if part else names_of(connection, named)
    return PolicyChange(version, added, removed, caveats_of(connection, added), names)


def _only_in(first: Iterable[_T], second: Iterable[_T]) -> tuple[_T, ...]:
    others = set(second)
    return tuple(item for item in first if item not in others)


def _video_finder(connection: Connection, current: Policy) -> Callable[[str], NamedVideo]:
    @cache
    def known_videos() -> dict[str, list[NamedVideo]]:
        """By name and by id. A deleted video is still known to the rules that name it."""
        videos = load_videos(connection)
        deleted = current.named_videos - videos.keys()
        known = {format_id(video): [NamedVideo(video, math.inf)] for video in deleted}
        for video in videos.values():
            for key in {video.name, format_id(video.id)}:
                known.setdefault(key, []).append(NamedVideo(video.id, video.facts.duration))
        return known

    def find_video(text: str) -> NamedVideo:
        found = known_videos().get(composed(text))
        if not found:
            raise InvalidInput(unknown_name("video", text, known_videos()))
        if len(found) > 1:
            ids = ", ".join(format_id(video.id) for video in sorted(found)[:10])
            raise InvalidInput(f'"{text}" could be any of several videos. Use an id: {ids}')
        return found[0]

    return find_video
