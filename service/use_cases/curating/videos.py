"""Changes to whole videos: their details and collection, holds and deletion."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Engine

from acl.policy_store import load_policy
from catalog.collection_tree import forwarded
from catalog.database import consistent_read
from catalog.errors import Refused
from catalog.ids import format_id, missing
from catalog.settings import Settings
from catalog.videos import Changes, Video, tidied
from retrieval.scope import Scope
from service.store import videos
from service.store.collections import former_paths
from service.store.links import unshare_video
from service.store.transactions import changing_content
from service.use_cases.actor import Actor
from service.use_cases.curating.moves import Move, MoveEffect, check_lifting, foresee, lifted_by
from service.use_cases.managing import lock_managed
from service.use_cases.mining.uploads import discard_upload
from service.use_cases.video_files import VideoFiles


def change_metadata(
    engine: Engine, actor: Actor, changes: Mapping[int, Changes], *, lift_denies: bool = False
) -> MoveEffect:
    """By video id, all or nothing."""
    with changing_content(engine) as connection:
        authority = actor.authority(connection)
        # In one order, so that two imports cannot deadlock.
        locked = [lock_managed(connection, authority, video_id) for video_id in sorted(changes)]
        moves = _moves(locked, changes, former_paths(connection))
        lifted = lifted_by(load_policy(connection).policy, authority, moves) if moves else []
        check_lifting(lifted, is_asked=lift_denies)
        for video in locked:
            if details := dict(tidied(changes[video.id])):
                videos.update_video(connection, video.id, **details)
            actor.record(connection, "video.metadata", video=format_id(video.id), **details)
        for video, new in moves:
            videos.update_video(connection, video.id, collection=new)
            detail = {"video": format_id(video.id), "name": video.name}
            actor.record(connection, "video.move", **detail, old=video.metadata.collection, new=new)
    return MoveEffect(lifted)


def rehearse_metadata(engine: Engine, scope: Scope, changes: Mapping[int, Changes]) -> MoveEffect:
    with consistent_read(engine) as connection:
        policy, former = load_policy(connection).policy, former_paths(connection)
        named = [scope.managed_video(format_id(video_id)) for video_id in changes]
        moves = _moves(named, changes, former)
        lifted = lifted_by(policy, scope.view.authority, moves)
        return MoveEffect(lifted, foresee(connection, scope, policy, policy, moves))


def _moves(
    changed: Iterable[Video], changes: Mapping[int, Changes], former: Mapping[str, str]
) -> list[Move]:
    asked = ((video, tidied(changes[video.id]).get("collection")) for video in changed)
    return [
        Move(video, forwarded(path, former))
        for video, path in asked
        if isinstance(path, str) and path != video.metadata.collection
    ]


def hold_video(engine: Engine, actor: Actor, video: Video) -> None:
    with changing_content(engine) as connection:
        lock_managed(connection, authority := actor.authority(connection), video.id)
        videos.hold_video(connection, video.id, by_manager=not authority.is_admin)
        actor.record(connection, "video.hold", video=format_id(video.id), name=video.name)


def release_video(engine: Engine, actor: Actor, video: Video) -> None:
    with changing_content(engine) as connection:
        if not lock_managed(connection, actor.authority(connection), video.id).held:
            raise Refused(f'"{video.name}" is not held for review')
        videos.update_video(connection, video.id, held=False, held_by_manager=False)
        actor.record(connection, "video.release", video=format_id(video.id), name=video.name)


def delete_video(
    files: VideoFiles, settings: Settings, actor: Actor, video_id: int, *, absent: bool = False
) -> None:
    """Its pins, its hold and the rules that reach it stay, and act again if its content returns."""
    with changing_content(files.engine) as connection:
        video = videos.lock_known_video(connection, video_id)
        if video is None or video.absent != absent or videos.was_deleted(connection, video_id):
            raise missing("absent video" if absent else "video", format_id(video_id))
        if not (authority := actor.authority(connection)).is_admin:
            lock_managed(connection, authority, video_id)
        videos.delete_video(connection, video_id)
        unshare_video(connection, video_id)
        actor.record(connection, "video.delete", video=format_id(video_id), name=video.name)
    files.forget(video.content_hash)
    discard_upload(files.engine, settings, video.content_hash)


def absent_videos(engine: Engine) -> list[videos.KnownVideo]:
    with engine.connect() as connection:
        return videos.load_absent_videos(connection)
