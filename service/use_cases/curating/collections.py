"""The tree of collections: listing it, and adding, renaming and removing its branches."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.authority import lifted_denies
from acl.policy import Policy, Rule
from acl.policy_store import load_policy, lock_policy, save_policy
from catalog.collection_tree import (
    CollectionTree,
    PathKey,
    collection_path,
    forwarded,
    is_within,
    keys_down_to,
    path_key,
    rebased,
)
from catalog.database import consistent_read
from catalog.errors import Refused
from catalog.revision import lock_library
from retrieval.scope import Scope
from service.store import collections as store
from service.store.speech import move_glossaries, remove_glossaries
from service.store.transactions import changing_content
from service.use_cases.actor import Actor, administering
from service.use_cases.curating.moves import Move, MoveEffect, check_lifting, foresee
from service.use_cases.managing import known_collections


class Listed(NamedTuple):
    path: str
    videos: int  # at or below it
    managed: bool


def list_collections(engine: Engine, scope: Scope, policy: Policy | None) -> list[Listed]:
    """Those that hold a video that the user may find; with `policy`, also all that they manage."""
    filled = Counter(video.metadata.collection for video in scope.all_videos)
    counts = Counter[PathKey]()
    for path, count in filled.items():
        counts.update(dict.fromkeys(keys_down_to(path), count))
    managed: list[str] = []
    if policy:
        with engine.connect() as connection:
            bound = None if scope.view.is_admin else scope
            managed = known_collections(connection, policy, bound).paths
    paths, covers = CollectionTree([*managed, *sorted(filled)]).paths, scope.view.authority.covers
    return [Listed(path, counts[path_key(path)], covers(path)) for path in paths]


def add_collection(engine: Engine, actor: Actor, text: str) -> None:
    """It then stays while it is empty. To add one that is there does no harm."""
    path = collection_path(text)
    with engine.begin() as connection:
        lock_library(connection)
        actor.authority(connection).require(path)
        _check_not_former(path, store.former_paths(connection))
        if path_key(path) not in map(path_key, store.added_paths(connection)):
            store.add_path(connection, path)
            actor.record(connection, "collection.add", collection=path)


def remove_collection(engine: Engine, actor: Actor, text: str) -> None:
    """An empty one, with those below it; or a former path, which then leads nowhere."""
    with administering(engine, actor) as connection:
        policy, path = load_policy(connection).policy, collection_path(text)
        tree = known_collections(connection, policy, None)
        if path_key(path) not in map(path_key, tree.former):
            path = tree.find(path)
        if naming := [r.id for r in policy.rules if is_within(r.target.collection or "", path)]:
            raise Refused(f'first change or remove the rules on "{path}": {", ".join(naming[:20])}')
        if any(is_within(filled, path) for filled in store.filled_paths(connection)):
            raise Refused(f'first move or delete the videos of "{path}", absent ones too')
        store.remove_paths(connection, path)
        remove_glossaries(connection, path)
        actor.record(connection, "collection.remove", collection=path)


def rename_collection(
    engine: Engine, actor: Actor, old: str, new: str, *, lift_denies: bool
) -> MoveEffect:
    """Its videos and rules follow. Its old path leads to it, for folders and scripts use that."""
    with changing_content(engine, alone=True) as connection:
        stored = lock_policy(connection)
        actor.confirm_admin(connection)
        renaming = _Renaming.of(connection, stored.policy, old, new)
        check_lifting(renaming.lifted, is_asked=lift_denies)
        store.rename_paths(connection, renaming.old, renaming.new, renaming.former)
        move_glossaries(connection, renaming.old, renaming.new)
        if renaming.policy != stored.policy:
            save_policy(connection, renaming.policy, stored.editors)
        detail = {"old": renaming.old, "new": renaming.new}
        actor.record(
            connection, "collection.rename", **detail, lifted=[r.id for r in renaming.lifted]
        )
    return MoveEffect(renaming.lifted)


def rehearse_renaming(engine: Engine, scope: Scope, old: str, new: str) -> MoveEffect:
    with consistent_read(engine) as connection:
        policy = load_policy(connection).policy
        renaming = _Renaming.of(connection, policy, old, new)
        moves = [
            Move(video, rebased(video.metadata.collection, renaming.old, renaming.new))
            for video in scope.all_videos
            if is_within(video.metadata.collection, renaming.old)
        ]
        return MoveEffect(
            renaming.lifted, foresee(connection, scope, policy, renaming.policy, moves)
        )


class _Renaming(NamedTuple):
    old: str
    new: str
    policy: Policy
    former: dict[str, str]
    lifted: list[Rule]

    @classmethod
    def of(cls, connection: Connection, policy: Policy, old: str, new: str) -> "_Renaming":
        tree = known_collections(connection, policy, None)
        old, new = tree.find(old), collection_path(new)
        if path_key(new) != path_key(old):
            if is_within(new, old):
                raise Refused(f'"{old}" cannot move into itself')
            if new in tree:  # the rules of each would reach the other's videos
                raise Refused(f'there is already a collection "{new}". Move the videos instead.')
        leading = {path: rebased(now, old, new) for path, now in tree.former.items()} | {old: new}
        former = {path: now for path, now in leading.items() if path_key(path) != path_key(now)}
        for path in tree.paths:
            if is_within(path, old):
                _check_not_former(collection_path(rebased(path, old, new)), former)
        moving = {None, *store.videos_within(connection, old)}
        lifted = [
            rule
            for rule in lifted_denies(policy, old, new, datetime.now(UTC))
            if rule.target.video in moving and not is_within(rule.target.collection or "", old)
        ]
        return cls(old, new, policy.with_collection_renamed(old, new), former, lifted)


def _check_not_former(path: str, former: Mapping[str, str]) -> None:
    if forwarded(path, former) != path:
        raise Refused(
            f'"{path}" still leads to a collection that was renamed. '
            "On the command line, an admin frees a former name with `shotbase collection remove`."
        )
