"""Making an edit of the policy, all or nothing, or rehearsing it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, Engine

from acl.dry_run import Impact, dry_run, first_effect
from acl.names import composed
from acl.policy import Policy, Rule
from acl.policy_file import format_rule, roles_document
from acl.policy_store import StoredPolicy, check_fits, load_policy, save_policy
from acl.rule_text import NamedVideo, Names
from acl.users import admin_names, list_users
from catalog.database import consistent_read
from catalog.errors import InvalidInput, unknown_name
from catalog.hierarchy import Hierarchy
from catalog.ids import format_id
from retrieval.contents import Contents
from service.store.hierarchy import load_hierarchy
from service.store.videos import load_videos, names_of
from service.use_cases.actor import Actor, administering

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


def commit(engine: Engine, actor: Actor, edit: Edit) -> PolicyChange:
    with administering(engine, actor) as connection:
        stored = load_policy(connection)
        hierarchy = load_hierarchy(connection).hierarchy
        policy = edit.apply(stored, _rule_names(connection, stored.policy, hierarchy))
        if policy == stored.policy:
            return _difference(connection, policy, policy, stored.version)
        editors = {actor.name} if edit.is_whole else {actor.name, *stored.editors}
        version = save_policy(connection, policy, editors)
        change = _difference(connection, stored.policy, policy, version)
        added, removed = (
            {"roles": roles_document(part.roles), "rules": list(map(format_rule, part.rules))}
            for part in (change.added, change.removed)
        )
        actor.record(connection, edit.action, version=change.version, added=added, removed=removed)
    return change


def rehearse(engine: Engine, contents: Contents, edit: Edit) -> PolicyChange:
    with consistent_read(engine) as connection:
        stored, users = load_policy(connection), list_users(connection)
        policy = edit.apply(stored, _rule_names(connection, stored.policy, contents.hierarchy))
        check_fits(connection, policy)
        change = _difference(connection, stored.policy, policy, stored.version)
    before = contents.access(stored.policy)
    now = datetime.now(UTC)
    moment = first_effect(stored.policy, policy, now)
    return replace(
        change,
        video_names={video.id: video.name for video in contents.videos.values()},
        impacts=tuple(dry_run(before, replace(before, policy=policy), users, moment)),
        takes_effect=moment if moment > now else None,
    )


def caveats_of(connection: Connection, policy: Policy) -> dict[Rule, str]:
    admins, now = admin_names(connection), datetime.now(UTC)
    return {rule: rule.caveat(admins, now) for rule in policy.rules}


def _difference(connection: Connection, old: Policy, new: Policy, version: int) -> PolicyChange:
    added = Policy(_only_in(new.roles, old.roles), _only_in(new.rules, old.rules))
    removed = Policy(_only_in(old.roles, new.roles), _only_in(old.rules, new.rules))
    names = names_of(connection, added.named_videos | removed.named_videos)
    return PolicyChange(version, added, removed, caveats_of(connection, added), names)


def _only_in(first: Iterable[_T], second: Iterable[_T]) -> tuple[_T, ...]:
    others = set(second)
    return tuple(item for item in first if item not in others)


def _rule_names(connection: Connection, current: Policy, hierarchy: Hierarchy) -> Names:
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

    return Names(hierarchy, {user.name for user in list_users(connection)}, find_video)
