"""The rows of collections: those that were added by name, and the former paths of renamed ones."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select, update

from catalog.collection_tree import is_within, path_key, rebased
from catalog.schema.jobs import deleted_videos
from catalog.schema.videos import collections, videos


def added_paths(connection: Connection) -> list[str]:
    added = select(collections.c.path).filter_by(renamed_to=None).order_by(collections.c.id)
    return list(connection.scalars(added))


def former_paths(connection: Connection) -> dict[str, str]:
    """Each with the path that its collection has now."""
    former = select(collections.c.path, collections.c.renamed_to)
    return dict(connection.execute(former.where(collections.c.renamed_to.is_not(None))).all())


def filled_paths(connection: Connection) -> list[str]:
    """Those of the videos that have not been deleted."""
    filled = select(videos.c.collection).where(videos.c.id.not_in(select(deleted_videos.c.id)))
    return sorted(connection.scalars(filled.distinct()))


def videos_within(connection: Connection, top: str) -> set[int]:
    """Absent and deleted ones too."""
    rows = connection.execute(select(videos.c.id, videos.c.collection))
    return {video_id for video_id, path in rows if is_within(path, top)}


def add_path(connection: Connection, path: str) -> None:
    connection.execute(insert(collections).values(path=path))


def remove_paths(connection: Connection, top: str) -> None:
    """The path, and all that lead to it or below. A former path that leads elsewhere stays."""
    gone = [
        row.id
        for row in connection.execute(select(collections))
        if path_key(row.path) == path_key(top) or is_within(row.renamed_to or row.path, top)
    ]
    connection.execute(delete(collections).where(collections.c.id.in_(gone)))


def rename_paths(connection: Connection, old: str, new: str, former: Mapping[str, str]) -> None:
    """Those of deleted videos too. `former` replaces all former paths."""
    added = [(rebased(path, old, new), None) for path in added_paths(connection)]
    connection.execute(delete(collections))
    if rows := [{"path": path, "renamed_to": now} for path, now in (*added, *former.items())]:
        connection.execute(insert(collections), rows)
    for path in connection.scalars(select(videos.c.collection).distinct()).all():
        if is_within(path, old):
            moved = update(videos).filter_by(collection=path)
            connection.execute(moved.values(collection=rebased(path, old, new)))
