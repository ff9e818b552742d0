"""Making, listing, revoking and resuming share links."""

import secrets
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from acl.passwords import hash_password
from acl.policy import Principal
from acl.revocation import hold_credentials
from catalog.database import consistent_read
from catalog.errors import InvalidInput, NotFound, PermissionDenied, Refused
from catalog.ids import format_id, is_id, random_id
from service.store import links as store
from service.store.links import ShareLink
from service.store.playlists import StoredClip, hold_sharing
from service.use_cases.actor import Actor
from service.use_cases.live_state import State
from service.use_cases.sharing.playlists import own_playlist
from service.use_cases.sharing.sharer import SeenClip, Sharer, may_link, title_of
from service.use_cases.sharing.showing import (
    active_maker,
    holder_scope,
    ranges_of,
    sharer_behind,
    shows_anything,
)
from service.use_cases.viewing.playback import Clip

DEFAULT_LIFETIME = timedelta(days=7)
LONGEST_LIFETIME = timedelta(days=366)
MAX_LINKS = 1000  # of one maker

_SEE_THE_LIST = "On the command line, see `shotbase link list`."


class LinkRequest(NamedTuple):
    subject: Clip | str  # or a playlist
    title: str = ""
    expires: datetime | None = None
    password: str = ""
    is_unrestricted: bool = False


class ListedLink(NamedTuple):
    link: ShareLink
    clip: SeenClip | None  # if it is of one, and the one who asks may play some of it
    is_suspended: bool = False  # for any reason, as when its maker has lost the right


def create_link(
    engine: Engine, state: State, user: Sharer, actor: Actor, wanted: LinkRequest
) -> tuple[ListedLink, str]:
    """With its secret, which is never told again."""
    if not user.may_link:
        raise PermissionDenied('making links needs a role with "shares: yes" in the policy')
    if wanted.is_unrestricted and not user.is_admin:
        raise PermissionDenied("only an admin may make an unrestricted link")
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
        maker = _still_signed_in(connection, user, actor)
        if store.count_links(connection, user.name) >= MAX_LINKS:
            raise Refused(f"a user has {MAX_LINKS:,} links at most. Revoke one first.")
        subject, title = _subject(connection, user, wanted.subject)
        title, now = title_of(wanted.title) or title, datetime.now(UTC)  # unique, under the lock
        limits = expires, password_hash, wanted.is_unrestricted
        link = ShareLink(random_id(), user.name, title, subject, now, *limits)
        ranges = ranges_of(store.clips_of(connection, link))
        if not shows_anything(holder_scope(user.scope, ranges)):
            raise Refused("the link would show nothing. It leaves out videos that are held.")
        if not shows_anything(holder_scope(sharer_behind(state, maker, link).scope, ranges)):
            raise Refused(
                "the link would show nothing, since an admin's link leaves out what any rule "
                "denies. On the command line, give --as or --unrestricted."
            )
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
        return [
            ListedLink(one, _clip_of(user, one), one.is_suspended or is_suspended(one.maker))
            for one in links
        ]


def revoke_link(engine: Engine, user: Sharer, actor: Actor, link_id: str) -> None:
    with engine.begin() as connection:
        link = is_id(link_id) and store.delete_link(connection, int(link_id, 16), _only_maker(user))
        if not link:
            # The text is not repeated: it may be the secret, given in place of the id.
            raise NotFound(f"no link has that id. {_SEE_THE_LIST}")
        actor.record(connection, "link.revoke", **_detail(link))


def resume_links(engine: Engine, user: Sharer, actor: Actor, link_id: str | None) -> int:
    """One, or else all of the user's own, and for an admin all that a restore has suspended.

    So the step that ends a restore revives no link of an account that was misused before it.
    """
    with engine.begin() as connection:
        _still_signed_in(connection, user, actor)
        if link_id is None:
            resumed = store.resume_links(connection, user.name, with_restored=user.is_admin)
        elif not is_id(link_id) or not (
            resumed := store.resume_link(connection, int(link_id, 16), _only_maker(user))
        ):
            raise NotFound(f"no link with that id waits to be resumed. {_SEE_THE_LIST}")
        actor.record(connection, "link.resume", links=list(map(format_id, resumed)))
    return len(resumed)


def _still_signed_in(connection: Connection, user: Sharer, actor: Actor) -> Principal:
    """So that a request cannot slip a link past a change of password."""
    hold_credentials(connection, user.name)
    return actor.principal(connection)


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
    return next(iter(user.sees(clips)), None)


def _detail(link: ShareLink) -> dict[str, object]:
    detail: dict[str, object] = {"link": format_id(link.id), "maker": link.maker}
    if isinstance(link.subject, StoredClip):
        detail |= {"video": format_id(link.subject.video), **link.subject.span._asdict()}
    else:
        detail["playlist"] = format_id(link.subject)
    detail |= {"expires": link.expires, "locked": bool(link.password_hash)}
    return detail | {"unrestricted": link.is_unrestricted}
