"""The videos' rows."""

from dataclasses import asdict, fields

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from catalog import ids
from catalog.schema.library import library
from catalog.schema.mined import runs
from catalog.schema.videos import videos
from catalog.videos import Metadata, Video, VideoFacts

_FACTS, _METADATA = ([field.name for field in fields(kind)] for kind in (VideoFacts, Metadata))
_SERVED = (
    select(videos, runs.c.id.label("run_id"), runs.c.stamp, runs.c.shot_count)
    .join_from(videos, runs)
    .join(library, library.c.model == runs.c.model)
)


def load_videos(connection: Connection) -> dict[int, Video]:
    rows = connection.execute(_SERVED.order_by(videos.c.id)).mappings()
    return {row["id"]: _video(row) for row in rows}


def find_video(connection: Connection, video_id: int) -> Video | None:
    row = connection.execute(_SERVED.where(videos.c.id == video_id)).mappings().first()
    return _video(row) if row else None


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


def _video(row: RowMapping) -> Video:
    facts = VideoFacts(*(row[name] for name in _FACTS))
    metadata = Metadata(*(row[name] for name in _METADATA))
    served = (row[name] for name in ("held", "run_id", "stamp", "shot_count"))
    return Video(row["id"], row["content_hash"], row["name"], facts, metadata, *served)
