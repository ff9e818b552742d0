"""Making, listing and revoking share links."""

import secrets
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.passwords import hash_password
from catalog.database import consistent_read
from catalog.errors import InvalidInput, NotFound, PermissionDenied, Refused
from catalog.ids import format_id, is_id, random_id
from service.store import links as store
from service.store.links import ShareLink
from service.store.playlists import StoredClip, hold_sharing
from service.use_cases.actor import Actor
from service.use_cases.sharing.playlists import own_playlist
from service.use_cases.sharing.sharer import SeenClip, Sharer, may_link, title_of
from service.use_cases.sharing.showing import active_maker, holder_scope, ranges_of, shows_anything
from service.use_cases.viewing.playback import Clip

DEFAULT_LIFETIME = timedelta(days=7)
LONGEST_LIFETIME = timedelta(days=366)
MAX_LINKS = 1000  # of one maker


class LinkRequest(NamedTuple):
    subject: Clip | str  # or a playlist
    title: str = ""
    expires: datetime | None = None
    password: str = ""


class ListedLink(NamedTuple):
    link: ShareLink
    clip: SeenClip | None  # if it is of one, and the one who asks may play some of it
    is_suspended: bool = False  # its maker has lost the right, or their account


def create_link(
    engine: Engine, user: Sharer, actor: Actor, wanted: LinkRequest
) -> tuple[ListedLink, str]:
    """With its secret, which is never told again."""
    if not user.may_link:
        raise PermissionDenied('making links needs a role with "shares: yes" in the policy')
    now = datetime.now(UTC)
    expires = wanted.expires or now + DEFAULT_LIFETIME
    if not now < expires <= now + LONGEST_LIFETIME:
        raise InvalidInput(
            f"a link must expire in the future, and within {LONGEST_LIFETIME.days} days"
        )
    password_hash = hash_password(wanted.password) if wanted.password else None
    secret = f"sl_{secrets.token_urlsafe(32)}"
    with engine.begin() as connection:
        hold_sharing(connection)
        if store.count_links(connection, user.name) >= MAX_LINKS:
            raise Refused(f"a user has {MAX_LINKS:,} links at most. Revoke one first.")
        subject, title = _subject(connection, user, wanted.subject)
        title, now = title_of(wanted.title) or title, datetime.now(UTC)  # unique, under the lock
        link = ShareLink(random_id(), user.name, title, subject, now, expires, password_hash)
        if not shows_anything(
            holder_scope(user.scope, ranges_of(store.clips_of(connection, link)))
        ):
            raise Refused("the link would show nothing. It leaves out videos that are held.")
        store.add_link(connection, link, secret)
        actor.record(connection, "link.create", **_detail(link))
    return ListedLink(link, _clip_of(user, link)), secret


def list_links(
    engine: Engine, user: Sharer, video: str, limit: int, before: datetime | None
) -> list[ListedLink]:
    """A user's own, or for an admin everyone's."""
    video_id = user.scope.video(video).id if video else None
    with consistent_read(engine) as connection:

        @cache
        def is_suspended(name: str) -> bool:
            maker = active_maker(connection, name)
            return not (maker and may_link(user.policy, maker))

        links = store.load_links(connection, _only_maker(user), video_id, limit, before)
        return [ListedLink(one, _clip_of(user, one), is_suspended(one.maker)) for one in links]


def revoke_link(engine: Engine, user: Sharer, actor: Actor, link_id: str) -> None:
    with engine.begin() as connection:
        link = is_id(link_id) and store.delete_link(connection, int(link_id, 16), _only_maker(user))
        if not link:
            # The text is not repeated: it may be the secret, given in place of the id.
            raise NotFound("no link has that id. On the command line, see `shotbase link list`.")
        actor.record(connection, "link.revoke", **_detail(link))


def _subject(
    connection: Connection, user: Sharer, wanted: Clip | str
) -> tuple[StoredClip | int, str]:
    """With its title. A playlist must be the maker's: its owner decides what the link shows."""
    if isinstance(wanted, str):
        playlist = own_playlist(connection, user, wanted)
        return playlist.id, playlist.title
    clip = user.cut(wanted)
    return clip, user.scope.contents.videos[clip.video].metadata.title


def _only_maker(user: Sharer) -> str | None:
    return None if user.is_admin else user.name


def _clip_of(user: Sharer, link: ShareLink) -> SeenClip | None:
    clips = [link.subject] if isinstance(link.subject, StoredClip) else []
    return next(iter(user.sees(clips, link.maker)), None)


def _detail(link: ShareLink) -> dict[str, object]:
    detail: dict[str, object] = {"link": format_id(link.id), "maker": link.maker}
    if isinstance(link.subject, StoredClip):
        detail |= {"video": format_id(link.subject.video), **link.subject.span._asdict()}
    else:
        detail["playlist"] = format_id(link.subject)
    return detail | {"expires": link.expires, "locked": bool(link.password_hash)}
