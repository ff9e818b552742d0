"""Share links in PostgreSQL. Only a digest of a secret is stored, so a backup opens none."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, delete, func, insert, or_, select, true, update

from acl.revocation import BY_RESTORE
from acl.tokens import digest_of
from acl.users import OWNER
from catalog.schema.sharing import playlist_clips, share_links
from catalog.vocabulary import Span
from service.store.playlists import StoredClip, load_playlist, user_key


@dataclass(frozen=True, slots=True)
class ShareLink:
    id: int
    maker: str
    title: str
    subject: StoredClip | int  # or a playlist's id
    created: datetime
    expires: datetime
    password_hash: str | None = field(default=None, repr=False)
    is_unrestricted: bool = False  # an admin's link then shows all that they see
    is_suspended: bool = False  # until someone resumes it


def add_link(connection: Connection, link: ShareLink, secret: str) -> None:
    match link.subject:
        case StoredClip(video=video, span=span):
            subject = {"video_id": video, **span._asdict()}
        case playlist:
            subject = {"playlist_id": playlist}
    connection.execute(delete(share_links).where(~_has_time()))
    connection.execute(
        insert(share_links).values(
            id=link.id,
            digest=digest_of(secret),
            maker=user_key(link.maker),
            title=link.title,
            password_hash=link.password_hash,
            created=link.created,
            expires=link.expires,
            unrestricted=link.is_unrestricted,
            **subject,
        )
    )


def find_link(connection: Connection, secret: str) -> ShareLink | None:
    return next(iter(_load(connection, share_links.c.digest == digest_of(secret))), None)


def load_links(
    connection: Connection,
    maker: str | None,
    video: int | None,
    limit: int,
    before: datetime | None,
) -> list[ShareLink]:
    """The latest first: of one maker or of all, and perhaps only those with some of a video."""
    wanted = _made_by(maker)
    if video is not None:
        holding = select(playlist_clips.c.playlist_id).filter_by(video_id=video)
        wanted &= or_(share_links.c.video_id == video, share_links.c.playlist_id.in_(holding))
    if before is not None:
        wanted &= share_links.c.created < before
    return _load(connection, wanted, limit)


def count_links(connection: Connection, maker: str) -> int:
    return connection.execute(select(func.count()).where(_made_by(maker), _has_time())).scalar_one()


def delete_link(connection: Connection, link_id: int, maker: str | None) -> ShareLink | None:
    """Only if it is this maker's, when one is given."""
    for link in _load(connection, (share_links.c.id == link_id) & _made_by(maker)):
        connection.execute(delete(share_links).filter_by(id=link.id))
        return link
    return None


def resume_link(connection: Connection, link_id: int, maker: str | None) -> list[int]:
    """Only if it is this maker's, when one is given. Returns its id, if it was suspended."""
    return _resume(connection, (share_links.c.id == link_id) & _made_by(maker))


def resume_links(connection: Connection, maker: str, *, with_restored: bool) -> list[int]:
    """This maker's, and perhaps everyone's that only a restore has suspended. Returns their ids."""
    restored = share_links.c.suspended_by == BY_RESTORE
    return _resume(connection, _made_by(maker) | restored if with_restored else _made_by(maker))


def _resume(connection: Connection, wanted: ColumnElement[bool]) -> list[int]:
    change = update(share_links).where(share_links.c.suspended_by.is_not(None), wanted, _has_time())
    return sorted(connection.scalars(change.values(suspended_by=None).returning(share_links.c.id)))


def unshare_video(connection: Connection, video_id: int) -> None:
    """Its row may outlast its deletion, and its links must not revive if its content returns."""
    for table in (share_links, playlist_clips):
        connection.execute(delete(table).filter_by(video_id=video_id))


def clips_of(connection: Connection, link: ShareLink) -> list[StoredClip]:
    if isinstance(link.subject, StoredClip):
        return [link.subject]
    playlist = load_playlist(connection, link.subject)
    return list(playlist.clips) if playlist else []


def _made_by(maker: str | None) -> ColumnElement[bool]:
    return true() if maker is None else share_links.c.maker == user_key(maker)


def _has_time() -> ColumnElement[bool]:
    return share_links.c.expires > datetime.now(UTC)


def _load(connection: Connection, wanted: ColumnElement[bool], limit: int = 1) -> list[ShareLink]:
    query = select(share_links).where(wanted, _has_time()).order_by(share_links.c.created.desc())
    return [
        ShareLink(
            row.id,
            row.maker or OWNER.name,
            row.title,
            row.playlist_id
            if row.video_id is None
            else StoredClip(row.id, row.video_id, Span(row.start, row.end)),
            row.created,
            row.expires,
            row.password_hash,
            row.unrestricted,
            row.suspended_by is not None,
        )
        for row in connection.execute(query.limit(limit))
    ]
