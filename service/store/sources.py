"""Which content was last seen at which path."""

import os
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Update, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert

from catalog.schema.videos import sources, videos
from catalog.storage.interface import storage_of
from catalog.storage.locations import Location, ObjectPath, names_below, stored_location
from service.store.files import UPLOADS
from service.store.job_requests import quoted_path, unquoted_path

GONE = ""  # the state of a path that no longer holds its video

_WAITING_UPLOADS = """
    SELECT args->>'path' FROM procrastinate_jobs
    WHERE task_name = 'upload' AND status <> 'succeeded'
"""
_PATHS_BEING_READ = """
    SELECT args->>'path' FROM procrastinate_jobs
    WHERE status = 'doing' AND args->>'path' IS NOT NULL
"""
_MOVE_JOBS = """
    UPDATE procrastinate_jobs
    SET args = args || jsonb_build_object('path', :new || substr(args->>'path', length(:old) + 1))
    WHERE starts_with(args->>'path', :old)
"""


class Source(NamedTuple):
    path: Location
    video_id: int
    state: str  # the file's `file_state` when it held that video
    collection: str | None = None  # that its folder names, if it is watched for that

    @property
    def file(self) -> Location:
        """For reading. In a bucket, every request names the version that held the video."""
        return storage_of(self.path).pinned(self.path, self.state)


def source_at(connection: Connection, path: Location) -> Source | None:
    return next(iter(_load(connection, sources.c.path == bytes(path))), None)


def sources_of(connection: Connection, video_id: int) -> list[Source]:
    return _load(connection, sources.c.video_id == video_id)


def load_sources(connection: Connection) -> list[Source]:
    return _load(connection)


def present_paths(connection: Connection, folder: Location) -> set[Location]:
    """Reads only what every schema has, since a library is backed up before it is upgraded."""
    query = select(sources.c.path).where(within(sources.c.path, folder), sources.c.state != GONE)
    return set(map(stored_location, connection.scalars(query)))


def sources_within(connection: Connection, folder: Location) -> list[Source]:
    return _load(connection, within(sources.c.path, folder))


def videos_being_read(connection: Connection) -> list[int]:
    """Those whose own file a running job has. Another video's file may bear the same name."""
    if not (quoted := connection.scalars(text(_PATHS_BEING_READ)).all()):
        return []
    is_read = sources.c.path.in_([bytes(unquoted_path(path)) for path in quoted])
    return [source.video_id for source in _load(connection, is_read, sources.c.state != GONE)]


def save_source(connection: Connection, source: Source) -> None:
    upsert = insert(sources).values(source._asdict() | {"path": bytes(source.path)})
    connection.execute(upsert.on_conflict_do_update(sources.primary_key, set_=upsert.excluded))


def confirm_source(connection: Connection, source: Source) -> None:
    """Note that a file was touched and still holds the same video."""
    same = update(sources).filter_by(path=bytes(source.path), video_id=source.video_id)
    connection.execute(same.values(state=source.state))


def mark_gone(connection: Connection, source: Source) -> None:
    """Unless it has been seen anew. The row stays, to tell what a later file there replaces."""
    connection.execute(_unchanged(source).values(state=GONE))


def set_source_collection(connection: Connection, source: Source, collection: str | None) -> None:
    """Unless it has been seen anew."""
    connection.execute(_unchanged(source).values(collection=collection))


def _unchanged(source: Source) -> Update:
    path = bytes(source.path)
    return update(sources).filter_by(path=path, video_id=source.video_id, state=source.state)


def move_uploads(connection: Connection, old: Location, new: Location) -> None:
    """Rows and waiting jobs name uploads by their path, which another data folder changes."""
    for source in sources_within(connection, old):
        connection.execute(delete(sources).filter_by(path=bytes(source.path)))
        moved = new / "/".join(names_below(source.path, old) or ())
        save_source(connection, source._replace(path=moved))
    prefixes = {"old": f"{quoted_path(old)}/", "new": f"{quoted_path(new)}/"}
    connection.execute(text(_MOVE_JOBS), prefixes)


def uploaded_paths(connection: Connection) -> list[Location]:
    """Wherever they lie, mined or not. It reads only what every released schema has."""
    by_content = func.strpos(func.encode(sources.c.path, "escape"), videos.c.content_hash) > 0
    stored = select(sources.c.path).join(videos).where(by_content)
    return [
        *map(stored_location, connection.scalars(stored)),
        *map(unquoted_path, connection.scalars(text(_WAITING_UPLOADS))),
    ]


def upload_prefixes(connection: Connection) -> set[ObjectPath]:
    """The folders in buckets that hold uploads, whatever this process's setting says."""
    found = {path.parent.parent for path in uploaded_paths(connection)}
    return {path for path in found if isinstance(path, ObjectPath) and path.name == UPLOADS}


def follow_data_folder(connection: Connection, data: Path) -> None:
    """It has moved if it holds an upload that is no longer where the library last saw it."""
    uploads = (data / UPLOADS).resolve()
    paths = [
        path
        for path in uploaded_paths(connection)
        if isinstance(path, Path) and not path.is_relative_to(uploads)
    ]
    left = {
        path.parent.parent
        for path in paths
        if os.path.lexists(uploads / path.parent.name / path.name) and not os.path.lexists(path)
    }
    for old in sorted(left):
        move_uploads(connection, old, uploads)


def within(paths: Column[bytes], folder: Location) -> ColumnElement[bool]:
    """The path itself and all below it, as ranges that an index can serve."""
    itself = bytes(folder).rstrip(b"/")
    return (paths == itself) | (paths > itself + b"/") & (paths < itself + b"0")  # "/" + 1


def _load(connection: Connection, *wanted: ColumnElement[bool]) -> list[Source]:
    rows = connection.execute(select(sources).where(*wanted).order_by(sources.c.path))
    return [Source(stored_location(path), *rest) for path, *rest in rows]
