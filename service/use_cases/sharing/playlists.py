"""Playlists of exact clips. A clip that a viewer may not play leaves no trace in what they get."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.names import composed
from catalog.database import consistent_read
from catalog.errors import InvalidInput, PermissionDenied, Refused, bad_page_token, unknown_name
from catalog.ids import format_id, is_id, missing, parse_id, random_id
from catalog.videos import one_line
from service.store import playlists as store
from service.store.playlists import Playlist, StoredClip
from service.use_cases.actor import Actor
from service.use_cases.sharing.sharer import SeenClip, Sharer, title_of
from service.use_cases.viewing.playback import Clip, window_of

MAX_CLIPS = 500
MAX_PLAYLISTS = 200  # of one owner


class SeenPlaylist(NamedTuple):
    id: int
    owner: str
    title: str
    roles: Sequence[str]  # told only to its owner and to admins
    clips: list[SeenClip]


class ClipChange(NamedTuple):
    """None leaves a field as it is."""

    clip_id: str
    start: float | None = None
    end: float | None = None
    note: str | None = None


class PlaylistEdit(NamedTuple):
    """It names clips by id, so that it spares those that are hidden from the owner for now."""

    title: str | None = None
    roles: Sequence[str] | None = None
    added: Sequence[tuple[Clip, str]] = ()  # each with its note
    changed: Sequence[ClipChange] = ()
    removed: Sequence[str] = ()
    order: Sequence[str] = ()  # these clips take each other's places


def get_playlist(engine: Engine, user: Sharer, name: str) -> SeenPlaylist:
    with consistent_read(engine) as connection:
        return _find(connection, user, name)[1]


def list_playlists(
    engine: Engine, user: Sharer, size: int, token: str, *, everyones: bool
) -> tuple[list[SeenPlaylist], str]:
    """A page, and the next one's token: the id and the title of this one's last."""
    if everyones and not user.is_admin:
        raise PermissionDenied("this needs the admin role")
    if token and (not is_id(token[:16]) or "\0" in token):
        raise bad_page_token()
    owner, after = None if everyones else user.name, (token[16:], int(token[:16] or "0", 16))
    with consistent_read(engine) as connection:
        stored = store.scan_playlists(connection, owner, user.roles, after)
        found = list(islice(filter(None, (_as_seen(user, one) for one in stored)), size + 1))
    page = found[:size]
    return page, format_id(page[-1].id) + page[-1].title if len(found) > size else ""


def create_playlist(engine: Engine, user: Sharer, actor: Actor, edit: PlaylistEdit) -> SeenPlaylist:
    with engine.begin() as connection:
        store.hold_sharing(connection)
        if len(store.titles_of(connection, user.name)) >= MAX_PLAYLISTS:
            raise Refused(f"a user has {MAX_PLAYLISTS} playlists at most. Delete one first.")
        empty = Playlist(random_id(), user.name, "")
        return _save(connection, user, actor, "playlist.create", empty, edit)


def edit_playlist(
    engine: Engine, user: Sharer, actor: Actor, name: str, edit: PlaylistEdit
) -> SeenPlaylist:
    with engine.begin() as connection:
        store.hold_sharing(connection)
        playlist = own_playlist(connection, user, name)
        return _save(connection, user, actor, "playlist.edit", playlist, edit)


def delete_playlist(engine: Engine, user: Sharer, actor: Actor, name: str) -> None:
    with engine.begin() as connection:
        store.hold_sharing(connection)
        playlist, _ = _find(connection, user, name)
        if not user.is_admin:
            _require_owner(user, playlist)
        store.delete_playlist(connection, playlist.id)
        detail = {"playlist": format_id(playlist.id), "title": playlist.title}
        actor.record(connection, "playlist.delete", **detail, owner=playlist.owner)


def own_playlist(connection: Connection, user: Sharer, name: str) -> Playlist:
    playlist, _ = _find(connection, user, name)
    _require_owner(user, playlist)
    return playlist


def _require_owner(user: Sharer, playlist: Playlist) -> None:
    if playlist.owner != user.name:
        raise PermissionDenied(
            f'only its owner, "{playlist.owner}", may do that with this playlist'
        )


def _find(connection: Connection, user: Sharer, name: str) -> tuple[Playlist, SeenPlaylist]:
    """By the title of one of the user's own, or by id."""
    own = store.titles_of(connection, user.name).get(composed(name))
    playlist = store.load_playlist(connection, parse_id("playlist", name) if own is None else own)
    if playlist and (seen := _as_seen(user, playlist)):
        return playlist, seen
    raise missing("playlist", name)


def _as_seen(user: Sharer, playlist: Playlist) -> SeenPlaylist | None:
    """Its title may tell of its clips, so a viewer must be able to play one of them."""
    seen = _described(user, playlist)
    if user.is_admin or playlist.owner == user.name:
        return seen
    is_shared = not user.roles.isdisjoint(playlist.roles)
    return seen._replace(roles=()) if is_shared and seen.clips else None


def _described(user: Sharer, playlist: Playlist) -> SeenPlaylist:
    clips = user.sees(playlist.clips, playlist.owner)
    return SeenPlaylist(playlist.id, playlist.owner, playlist.title, playlist.roles, clips)


def _save(
    connection: Connection,
    user: Sharer,
    actor: Actor,
    action: str,
    old: Playlist,
    edit: PlaylistEdit,
) -> SeenPlaylist:
    title = old.title if edit.title is None else title_of(edit.title)
    if not title:
        raise InvalidInput("a playlist needs a title")
    if store.titles_of(connection, user.name).get(title, old.id) != old.id:
        raise Refused(f'you already have a playlist "{title}"')
    roles = old.roles if edit.roles is None else _checked_roles(user, edit.roles, old.roles)
    new = old._replace(title=title, roles=roles, clips=_edited_clips(user, old, edit))
    store.save_playlist(connection, new)
    cuts = {(clip.id, clip.span) for clip in old.clips}
    added = [(format_id(c.video), *c.span) for c in new.clips if (c.id, c.span) not in cuts]
    detail = {"playlist": format_id(new.id), "title": title, "roles": roles}
    actor.record(connection, action, **detail, added=added, clips=len(new.clips))
    return _described(user, new)


def _checked_roles(user: Sharer, wanted: Sequence[str], kept: Sequence[str]) -> list[str]:
    roles, known = set(map(composed, wanted)), user.reachable_roles
    if unknown := roles.difference(known, kept):
        raise InvalidInput(unknown_name("role for you to share with called", min(unknown), known))
    return sorted(roles)


def _edited_clips(user: Sharer, playlist: Playlist, edit: PlaylistEdit) -> list[StoredClip]:
    if (
        max(len(playlist.clips) - len(edit.removed) + len(edit.added), len(edit.changed))
        > MAX_CLIPS
    ):
        raise InvalidInput(f"a playlist holds {MAX_CLIPS} clips at most")
    clips = {format_id(clip.id): clip for clip in playlist.clips}
    seen = {format_id(clip.id) for clip in user.sees(playlist.clips, playlist.owner)}
    for named in ([change.clip_id for change in edit.changed], edit.removed, edit.order):
        if unknown := set(named) - seen:
            raise missing("clip", min(unknown))
        if len(set(named)) < len(named):
            raise InvalidInput("a clip is named twice")
    for change in edit.changed:
        clips[change.clip_id] = _changed(user, clips[change.clip_id], change)
    moved, movers, removed = set(edit.order), iter(edit.order), set(edit.removed)
    ordered = [next(movers) if clip_id in moved else clip_id for clip_id in clips]
    kept = [clips[clip_id] for clip_id in ordered if clip_id not in removed]
    return [*kept, *(user.cut(clip, note) for clip, note in edit.added)]


def _changed(user: Sharer, clip: StoredClip, change: ClipChange) -> StoredClip:
    if change.note is not None:
        clip = clip._replace(note=one_line("note", change.note))
    if change.start is None and change.end is None:
        return clip
    start = clip.span.start if change.start is None else change.start
    window = window_of(start, clip.span.end if change.end is None else change.end)
    return clip._replace(span=user.cut(Clip(format_id(clip.video), window)).span)
