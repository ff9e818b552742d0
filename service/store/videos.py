"""The videos' rows."""

from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from catalog import ids
from catalog.schema.library import library
from catalog.schema.mined import runs
from catalog.schema.videos import videos
from catalog.videos import Video, VideoFacts

_FACTS = [videos.c[field.name] for field in fields(VideoFacts)]
_SERVED = (
    select(
        *videos.c["id", "content_hash", "name"],
        *_FACTS,
        videos.c.held,
        *runs.c["id", "stamp", "shot_count"],
    )
    .join_from(videos, runs)
    .join(library, library.c.model == runs.c.model)
)


def load_videos(connection: Connection) -> dict[int, Video]:
    return {row[0]: _video(*row) for row in connection.execute(_SERVED.order_by(videos.c.id))}


def find_video(connection: Connection, video_id: int) -> Video | None:
    row = connection.execute(_SERVED.where(videos.c.id == video_id)).first()
    return row and _video(*row)


def lock_video(connection: Connection, video_id: int) -> Video:
    """The video, which nobody else changes until the commit."""
    connection.execute(select(videos.c.id).filter_by(id=video_id).with_for_update())
    if video := find_video(connection, video_id):
        return video
    raise ids.missing("video", ids.format_id(video_id))


def add_video(connection: Connection, content_hash: str, name: str, facts: VideoFacts) -> int:
    video_id = ids.video_id(content_hash)
    row = {"id": video_id, "content_hash": content_hash, "name": name, "held": False}
    connection.execute(insert(videos), row | asdict(facts))
    return video_id


def update_video(connection: Connection, video_id: int, **changes: object) -> None:
    connection.execute(update(videos).filter_by(id=video_id).values(changes))


def delete_video(connection: Connection, video_id: int) -> None:
    """Its runs, sources and pins go with it."""
    connection.execute(delete(videos).filter_by(id=video_id))


def _video(video_id: int, content_hash: str, name: str, *rest: Any) -> Video:
    facts, served = rest[: len(_FACTS)], rest[len(_FACTS) :]
    return Video(video_id, content_hash, name, VideoFacts(*facts), *served)
