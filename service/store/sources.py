"""Which content was last seen at which path."""

import os
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, select, update
from sqlalchemy.dialects.postgresql import insert

from catalog.schema.videos import sources


class Source(NamedTuple):
    path: Path
    video_id: int
    state: str  # the file's `file_state` when it held that video


def source_at(connection: Connection, path: Path) -> Source | None:
    return next(iter(_load(connection, path=os.fsencode(path))), None)


def sources_of(connection: Connection, video_id: int) -> list[Source]:
    return _load(connection, video_id=video_id)


def save_source(connection: Connection, source: Source) -> None:
    upsert = insert(sources).values(source._asdict() | {"path": os.fsencode(source.path)})
    connection.execute(upsert.on_conflict_do_update(sources.primary_key, set_=upsert.excluded))


def confirm_source(connection: Connection, source: Source) -> None:
    """Note that a file was touched and still holds the same video."""
    same = update(sources).filter_by(path=os.fsencode(source.path), video_id=source.video_id)
    connection.execute(same.values(state=source.state))


def _load(connection: Connection, **wanted: object) -> list[Source]:
    rows = connection.execute(select(sources).filter_by(**wanted).order_by(sources.c.path))
    return [Source(Path(os.fsdecode(bytes(path))), *rest) for path, *rest in rows]
