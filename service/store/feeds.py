"""One user's record of changes, made by comparing what they may know now with what they could.

So it holds nothing that was hidden from them, whatever changed it: mining, a rule or the clock.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Connection,
    any_,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from catalog.database import Lock
from catalog.errors import Conflict
from catalog.ids import format_id, is_id
from catalog.schema.feeds import feed_entries

TOKENS_LAST = timedelta(days=30)  # after their item has changed again

_entry = feed_entries.c


class FeedEntry(NamedTuple):
    id: int
    item: int
    is_removal: bool
    token: str


class Feed:
    def __init__(self, user: str | None, subject: str) -> None:
        self._key = {"user_name": user, "subject": subject}
        self._own = (_entry.user_name == user) & (_entry.subject == subject)
        self._latest = self._own & _entry.superseded.is_(None)

    def lock(self, connection: Connection) -> None:
        """Until the commit, so that its entries appear in the order of their ids."""
        key = func.hashtext(repr(self._key))
        connection.execute(select(func.pg_advisory_xact_lock(int(Lock.FEEDS), key)))

    def newest(self, connection: Connection) -> int:
        return int(connection.scalar(select(func.max(_entry.id)).where(self._own)) or 0)

    def place_of(self, connection: Connection, token: str) -> int:
        wanted = _entry.token == (int(token, 16) if is_id(token) else -1)
        if place := connection.scalar(select(_entry.id).where(self._own, wanted)):
            return int(place)
        raise Conflict(
            "the resume token is another user's or stream's, is too old, or dates from after the "
            "backup that was restored. Forget what you hold, and begin again without one."
        )

    def catch_up(self, connection: Connection, digests: Mapping[int, int]) -> None:
        """Adds an entry for each item that has come, changed or gone."""
        present = select(_entry.item, _entry.digest).where(self._latest, _entry.digest.is_not(None))
        known = dict(connection.execute(present).all())
        changed = sorted({item for item, _ in known.items() ^ digests.items()})
        if not changed:
            return
        is_changed = _entry.item == any_(literal(changed, ARRAY(BigInteger)))
        connection.execute(
            update(feed_entries).where(self._latest, is_changed).values(superseded=func.now())
        )
        rows = [self._key | {"item": item, "digest": digests.get(item)} for item in changed]
        connection.execute(insert(feed_entries), rows)
        is_old = _entry.superseded < func.now() - TOKENS_LAST
        connection.execute(delete(feed_entries).where(self._own, is_old))

    def after(self, connection: Connection, place: int, limit: int) -> list[FeedEntry]:
        """Only the latest entry of each item."""
        columns = _entry.id, _entry.item, _entry.digest.is_(None), _entry.token
        later = select(*columns).where(self._latest, _entry.id > place)
        rows = connection.execute(later.order_by(_entry.id).limit(limit))
        return [
            FeedEntry(number, item, gone, format_id(token)) for number, item, gone, token in rows
        ]
