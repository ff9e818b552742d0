"""Playlists in PostgreSQL, whole. What a viewer may know of one is decided above."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, true, tuple_
from sqlalchemy.dialects.postgresql import insert

from acl.users import OWNER
from catalog.database import Lock, hold
from catalog.schema.sharing import playlist_clips, playlists
from catalog.schema.videos import videos
from catalog.vocabulary import Span

_READ_AT_ONCE = 100


class StoredClip(NamedTuple):
    id: int
    video: int
    span: Span
    note: str = ""


class Playlist(NamedTuple):
    id: int
    owner: str
    title: str
    roles: Sequence[str] = ()
    clips: Sequence[StoredClip] = ()


def user_key(name: str) -> str | None:
    """The data folder's owner has no row among the users."""
    return None if name == OWNER.name else name


def hold_sharing(connection: Connection) -> None:
    """Waits for other changes to playlists and links, so that none undoes or races another."""
    hold(connection, Lock.SHARING)


def load_playlist(connection: Connection, playlist_id: int) -> Playlist | None:
    return next(iter(_load(connection, playlists.c.id == playlist_id)), None)


def titles_of(connection: Connection, owner: str) -> dict[str, int]:
    """The id of each of a user's playlists, by its title."""
    own = select(playlists.c.title, playlists.c.id).filter_by(owner=user_key(owner))
    return dict(connection.execute(own).all())


def scan_playlists(
    connection: Connection, owner: str | None, roles: Collection[str], after: tuple[str, int]
) -> Iterator[Playlist]:
    """By title and id: those of an owner or shared with one of the roles, or with no owner, all."""
    wanted: ColumnElement[bool] = true()
    if owner is not None:
        wanted = (playlists.c.owner == user_key(owner)) | playlists.c.roles.overlap(list(roles))
    while batch := _load(connection, wanted & (tuple_(*playlists.c["title", "id"]) > after)):
        yield from batch
        after = batch[-1].title, batch[-1].id


def save_playlist(connection: Connection, playlist: Playlist) -> None:
    """Clips of a video that has just been deleted are left out, as they would have been later."""
    named = videos.c.id.in_({clip.video for clip in playlist.clips})
    locked = select(videos.c.id).where(named).with_for_update(read=True, key_share=True)
    present = set(connection.scalars(locked))
    details = {"title": playlist.title, "roles": list(playlist.roles)}
    row = insert(playlists).values(id=playlist.id, owner=user_key(playlist.owner), **details)
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=details))
    connection.execute(delete(playlist_clips).filter_by(playlist_id=playlist.id))
    rows = [
        (clip.id, playlist.id, position, clip.video, *clip.span, clip.note)
        for position, clip in enumerate(playlist.clips)
        if clip.video in present
    ]
    if rows:
        connection.execute(insert(playlist_clips).values(rows))


def delete_playlist(connection: Connection, playlist_id: int) -> None:
    connection.execute(delete(playlists).filter_by(id=playlist_id))


def _load(connection: Connection, wanted: ColumnElement[bool]) -> list[Playlist]:
    owner = func.coalesce(playlists.c.owner, OWNER.name)
    query = select(playlists.c.id, owner, playlists.c.title, playlists.c.roles).where(wanted)
    rows = connection.execute(query.order_by(*playlists.c["title", "id"]).limit(_READ_AT_ONCE))
    found = [Playlist(*row) for row in rows]
    clips: dict[int, list[StoredClip]] = {playlist.id: [] for playlist in found}
    theirs = select(playlist_clips).where(playlist_clips.c.playlist_id.in_(clips))
    for row in connection.execute(theirs.order_by(playlist_clips.c.position)):
        clip = StoredClip(row.id, row.video_id, Span(row.start, row.end), row.note)
        clips[row.playlist_id].append(clip)
    return [playlist._replace(clips=clips[playlist.id]) for playlist in found]
