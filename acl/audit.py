"""The audit log: who did what, when and from where. Passwords and tokens never enter it."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select

from catalog.binary_copy import write_rows
from catalog.errors import InvalidInput
from catalog.ids import format_id, is_id
from catalog.schema.access import audit_log

MAX_TEXT = 1000
PRUNING = "audit.prune"

_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


class Entry(NamedTuple):
    time: datetime
    actor: str  # empty if unknown
    address: str
    action: str  # such as `search`, or `user.add`
    detail: str  # a JSON object

    @property
    def video(self) -> int | None:
        """The one that its detail names by id."""
        named = json.loads(self.detail).get("video")
        return int(named, 16) if isinstance(named, str) and is_id(named) else None


class AuditFilter(NamedTuple):
    """Entries that match every field given."""

    actor: str = ""
    action: str = ""  # `user` also matches `user.add`
    containing: str = ""  # in the detail, in any letter case
    since: datetime | None = None
    until: datetime | None = None


def entry(actor: str, action: str, address: str = "", /, **detail: object) -> Entry:
    """An entry for this moment. Long text is cut, and any text is made fit to store."""
    brief = {k: v[:MAX_TEXT] if isinstance(v, str) else v for k, v in detail.items()}
    texts = (actor[:MAX_TEXT], address[:MAX_TEXT], action, _ENCODER.encode(brief))
    return Entry(datetime.now(UTC), *map(storable, texts))


def record(connection: Connection, *entries: Entry) -> None:
    """In the caller's transaction, so that a change and its entry stand or fall together."""
    write_rows(connection, audit_log, Entry._fields, entries)


def read_entries(
    connection: Connection,
    wanted: AuditFilter,
    limit: int,
    before: int | None = None,
    videos: Collection[int] = (),
) -> dict[int, Entry]:
    """By id, the latest first. The last id of one page is the `before` of the next.

    Entries name a video by its id, so those about `videos` also count as `containing` the text.
    """
    check_period(wanted.since, wanted.until)
    log = audit_log.c
    query = select(log.id, *log[Entry._fields]).order_by(log.id.desc()).limit(limit)
    if before is not None:
        query = query.where(log.id < before)
    if wanted.actor:
        query = query.where(log.actor == storable(wanted.actor))
    if action := storable(wanted.action):
        below = log.action.startswith(f"{action}.", autoescape=True)
        query = query.where((log.action == action) | below)
    if wanted.containing:
        as_stored = storable(_ENCODER.encode(wanted.containing)[1:-1])
        contains = log.detail.icontains(as_stored, autoescape=True)
        if videos:
            video = func.left(func.split_part(log.detail, '"video": "', 2), len(format_id(0)))
            contains = video.in_(list(map(format_id, videos))) | contains
        query = query.where(contains)
    if wanted.since:
        query = query.where(log.time >= wanted.since)
    if wanted.until:
        query = query.where(log.time < wanted.until)
    return {row[0]: Entry(*row[1:]) for row in connection.execute(query)}


def check_period(since: datetime | None, until: datetime | None) -> None:
    if since and until and since >= until:
        raise InvalidInput('"until" must be later than "since"')


def prune(connection: Connection, before: datetime, *, is_dry_run: bool) -> int:
    """Deletes the earlier entries, and counts them. Those of prunings stay, to explain the gap."""
    if before > datetime.now(UTC):
        raise InvalidInput('"before" lies in the future, so every entry would go')
    old = (audit_log.c.time < before) & (audit_log.c.action != PRUNING)
    if is_dry_run:
        return connection.execute(select(func.count()).where(old)).scalar_one()
    return connection.execute(delete(audit_log).where(old)).rowcount


def storable(text: str) -> str:
    """PostgreSQL refuses NUL and lone surrogates, and one such entry would block its batch."""
    return text.replace("\0", "\\u0000").encode(errors="backslashreplace").decode()
