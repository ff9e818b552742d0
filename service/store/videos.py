"""The videos' rows."""

from dataclasses import asdict, fields
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Connection,
    RowMapping,
    Select,
    any_,
    delete,
    literal,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from catalog import ids
from catalog.schema.jobs import deleted_videos
from catalog.schema.library import library
from catalog.schema.mined import runs
from catalog.schema.videos import videos
from catalog.videos import Metadata, Video, VideoFacts

_FACTS, _METADATA = ([field.name for field in fields(kind)] for kind in (VideoFacts, Metadata))
_MINED = (
    select(videos, runs.c.id.label("run_id"), runs.c.stamp, runs.c.shot_count, runs.c.model)
    .join_from(videos, runs)
    .where(~videos.c.absent)
)
_SERVED = _MINED.join(library, library.c.model == runs.c.model)
# PostgreSQL's xmin is the transaction that last wrote the row.
_VERSIONS = _SERVED.with_only_columns(
    videos.c.id, literal_column("videos.xmin", BigInteger), runs.c.id, runs.c.stamp
).order_by(videos.c.id)


class KnownVideo(NamedTuple):
    """A video that the library remembers, whether or not it is served."""

    id: int
    content_hash: str
    name: str
    held: bool
    absent: bool


_KNOWN = select(*videos.c[KnownVideo._fields])


def served_model(connection: Connection) -> str:
    return str(connection.execute(select(library.c.model)).scalar_one())


def load_videos(connection: Connection, model: str | None = None) -> dict[int, Video]:
    """Those that are served, or that would be under another model."""
    return _load(connection, _MINED.where(runs.c.model == model) if model else _SERVED)


class ServedVideos:
    """`load_videos` for one who asks after every change, and so reads only the changed rows."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Video] = {}

    def load(self, connection: Connection) -> dict[int, Video]:
        """In a `consistent_read`."""
        versions = list(map(tuple, connection.execute(_VERSIONS).all()))
        changed = [version[0] for version in versions if version not in self._known]
        is_changed = videos.c.id == any_(literal(changed, ARRAY(BigInteger)))
        fresh = _load(connection, _SERVED.where(is_changed)) if changed else {}
        self._known = {key: self._known.get(key) or fresh[key[0]] for key in versions}
        return {video.id: video for video in self._known.values()}


def find_video(connection: Connection, video_id: int) -> Video | None:
    return _load(connection, _SERVED.where(videos.c.id == video_id)).get(video_id)


def lock_video(connection: Connection, video_id: int) -> Video:
    """The video, which nobody else changes until the commit."""
    lock_known_video(connection, video_id)
    if video := find_video(connection, video_id):
        return video
    raise ids.missing("video", ids.format_id(video_id))


def lock_known_video(connection: Connection, video_id: int) -> KnownVideo | None:
    row = connection.execute(_KNOWN.filter_by(id=video_id).with_for_update()).first()
    return KnownVideo(*row) if row else None


def load_absent_videos(connection: Connection) -> list[KnownVideo]:
    rows = connection.execute(_KNOWN.where(videos.c.absent).order_by(videos.c.name, videos.c.id))
    return [KnownVideo(*row) for row in rows]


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
    connection.execute(insert(deleted_videos).values(id=video_id).on_conflict_do_nothing())


def was_deleted(connection: Connection, video_id: int) -> bool:
    """Whether it was deleted, and not added again since."""
    deleted = select(deleted_videos).filter_by(id=video_id).exists()
    return bool(connection.scalar(select(deleted & ~_KNOWN.filter_by(id=video_id).exists())))


def _load(connection: Connection, query: Select[*tuple[Any, ...]]) -> dict[int, Video]:
    rows = connection.execute(query.order_by(videos.c.id)).mappings()
    return {row["id"]: _video(row) for row in rows}


def _video(row: RowMapping) -> Video:
    facts = VideoFacts(*(row[name] for name in _FACTS))
    metadata = Metadata(*(row[name] for name in _METADATA))
    served = (row[name] for name in ("held", "run_id", "stamp", "shot_count", "model"))
    return Video(row["id"], row["content_hash"], row["name"], facts, metadata, *served)
