"""An administrator's changes to whole videos: their details, release and deletion."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeAlias

from sqlalchemy import Engine

from catalog.errors import Refused
from catalog.ids import format_id, missing
from catalog.settings import Settings
from catalog.videos import Video, one_line
from service.store import videos
from service.store.transactions import changing_content
from service.use_cases.actor import Actor
from service.use_cases.mining.uploads import discard_upload
from service.use_cases.video_files import VideoFiles

Changes: TypeAlias = Mapping[str, str | datetime | None]
"""New values for some fields of `Metadata`, by name. Empty text clears, as None does a time."""


def change_metadata(engine: Engine, actor: Actor, changes: Mapping[int, Changes]) -> None:
    """By video id, all or nothing."""
    with changing_content(engine) as connection:
        for video_id in sorted(changes):  # in one order, so that two imports cannot deadlock
            videos.lock_video(connection, video_id)
            if changes[video_id]:
                videos.update_video(connection, video_id, **tidied(changes[video_id]))
            actor.record(
                connection, "video.metadata", video=format_id(video_id), **changes[video_id]
            )


def tidied(changes: Changes) -> Changes:
    return {
        name: one_line(name, value) if isinstance(value, str) else value
        for name, value in changes.items()
    }


def release_video(engine: Engine, actor: Actor, video: Video) -> None:
    with changing_content(engine) as connection:
        if not videos.lock_video(connection, video.id).held:
            raise Refused(f'"{video.name}" is not held for review')
        videos.update_video(connection, video.id, held=False)
        actor.record(connection, "video.release", video=format_id(video.id), name=video.name)


def delete_video(
    files: VideoFiles, settings: Settings, actor: Actor, video_id: int, *, absent: bool = False
) -> None:
    """Its pins, its hold and the rules that name it stay, and act again if its content returns."""
    with changing_content(files.engine) as connection:
        video = videos.lock_known_video(connection, video_id)
        if video is None or video.absent != absent or videos.was_deleted(connection, video_id):
            raise missing("absent video" if absent else "video", format_id(video_id))
        videos.delete_video(connection, video_id)
        actor.record(connection, "video.delete", video=format_id(video_id), name=video.name)
    files.forget(video.content_hash)
    discard_upload(settings, video.content_hash)


def absent_videos(engine: Engine) -> list[videos.KnownVideo]:
    with engine.connect() as connection:
        return videos.load_absent_videos(connection)
