"""Giving a video its collection where nobody can be asked. What would escape a deny is held."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection

from acl.audit import entry, record
from acl.authority import lifted_denies
from acl.policy import Effect, Policy
from acl.policy_store import load_policy
from acl.users import OWNER
from catalog.collection_tree import forwarded, is_within, path_key
from catalog.ids import format_id
from service.store import videos
from service.store.collections import former_paths
from service.store.videos import KnownVideo, Namesake


def place_video(
    connection: Connection, video: KnownVideo, path: str, actor: str = OWNER.name
) -> None:
    new = forwarded(path, former_paths(connection))
    if new != video.collection:
        videos.update_video(connection, video.id, collection=new)
    if path_key(new) != path_key(video.collection):
        detail = {"video": format_id(video.id), "name": video.name}
        record(connection, entry(actor, "video.move", **detail, old=video.collection, new=new))
        _hold_if_escaping(connection, video, video.collection, new)


def note_copy(connection: Connection, video: KnownVideo, path: str) -> None:
    """A video is in one collection, though a copy of its file lies in the folder of another."""
    if path_key(path) != path_key(video.collection):
        theirs = forwarded(path, former_paths(connection))
        _hold_if_escaping(connection, video, theirs, video.collection)


def hold_if_another_cut(
    connection: Connection, video: KnownVideo, namesakes: Collection[Namesake], *, is_new: bool
) -> None:
    """It would escape their denies, pins and holds. Whoever made those may release it.

    What a manager did holds up no video of another manager's collection.
    """
    if not namesakes:
        return
    policy, now = load_policy(connection).policy, datetime.now(UTC)
    for other in namesakes:
        denies = [r for r in policy.rules if r.effect.closes and r.target.video == other.id]
        denies += lifted_denies(policy, other.collection, video.collection, now, other.id)
        is_held = other.held and is_new
        by_admins = other.has_admins_pins or (is_held and not other.held_by_manager)
        if by_admins or not all(rule.manager for rule in denies):
            videos.hold_video(connection, video.id)
        elif (denies or other.has_pins or is_held) and _is_near(policy, other, video.collection):
            videos.hold_video(connection, video.id, by_manager=True)


def _is_near(policy: Policy, other: Namesake, collection: str) -> bool:
    """Whether it is no collection, or someone manages both."""
    tops = [rule.target.collection for rule in policy.rules if rule.effect is Effect.MANAGE]
    return not collection or any(
        is_within(collection, top) and is_within(other.collection, top)
        for top in filter(None, [other.collection, *tops])
    )


def _hold_if_escaping(connection: Connection, video: KnownVideo, old: str, new: str) -> None:
    if not old:  # spares the reading of the policy for every new video
        return
    policy = load_policy(connection).policy
    if lifted := lifted_denies(policy, old, new, datetime.now(UTC), video.id):
        videos.hold_video(connection, video.id)
        detail = {"video": format_id(video.id), "name": video.name}
        record(connection, entry(OWNER.name, "video.hold", **detail, rules=[r.id for r in lifted]))
