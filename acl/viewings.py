"""Who was sent which seconds of which video.

An hour of playback is hundreds of audit entries. They are joined into one viewing as they are
written, so a question reads few rows, and the entries of searches need no further index.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, literal_column, select, text

from acl.audit import Entry, check_period, storable
from catalog.database import Lock, hold
from catalog.schema.access import viewings
from catalog.vocabulary import Span

LONGEST_PAUSE = timedelta(minutes=30)  # within one viewing

_FOOTAGE = frozenset({"media.segment", "media.export"})
_EXTEND_OR_ADD = text("""
    WITH served AS (
        SELECT * FROM json_populate_recordset(CAST(NULL AS viewings), :rows)
    ), extended AS (
        UPDATE viewings AS v SET spans = v.spans + s.spans,
            began = least(v.began, s.began), ended = greatest(v.ended, s.ended)
        FROM served AS s
        WHERE (v.video_id, v.actor, v.address, v.as_user, v.link, v.format)
            = (s.video_id, s.actor, s.address, s.as_user, s.link, s.format)
          AND v.ended >= s.began - :pause AND v.began <= s.ended + :pause
        RETURNING s.id
    )
    INSERT INTO viewings
          (video_id, actor, address, as_user, link, format, began, ended, spans, full_name)
    SELECT video_id, actor, address, as_user, link, format, began, ended, spans,
           coalesce(users.full_name, '')
    FROM served LEFT JOIN users ON users.name = actor
    WHERE id NOT IN (SELECT id FROM extended) ORDER BY began
""")
_TOTALS = text("""
    SELECT video_id, count(DISTINCT actor) FILTER (WHERE link = ''),
           count(*) FILTER (WHERE format = ''), count(*) FILTER (WHERE link <> ''),
           coalesce(sum(seconds) FILTER (WHERE format = ''), 0),
           count(*) FILTER (WHERE format <> ''),
           coalesce(sum(seconds) FILTER (WHERE format <> ''), 0)
    FROM unnest(CAST(:videos AS bigint[]), CAST(:times AS nummultirange[])) AS asked(video_id, time)
    JOIN viewings USING (video_id),
    LATERAL (
        SELECT CAST(sum(upper(span) - lower(span)) AS float8) FROM unnest(spans * time) AS span
    ) AS counted(seconds)
    WHERE seconds > 0 AND ended >= coalesce(:since, ended)
      AND began < coalesce(:until, CAST('infinity' AS timestamptz))
    GROUP BY video_id
""")
_SPANS: ColumnElement[Any] = literal_column(
    "ARRAY(SELECT CAST(ARRAY[lower(span), upper(span)] AS float8[]) FROM unnest(spans) AS span)"
)


class Viewing(NamedTuple):
    id: int
    video_id: int
    actor: str
    address: str
    as_user: str  # whose view an admin had
    link: str  # the share link, whose maker is then the actor
    format: str  # of an export; empty for playback
    began: datetime
    ended: datetime
    full_name: str  # at the time, since the account may go and another take its name
    spans: list[Span]


class ViewingFilter(NamedTuple):
    """Viewings that match every field given, and overlap the period."""

    videos: Collection[int] | None = None
    actor: str = ""
    is_export: bool | None = None
    since: datetime | None = None
    until: datetime | None = None


class Totals(NamedTuple):
    viewers: int = 0  # signed in, so not through a link
    plays: int = 0
    through_links: int = 0
    played_seconds: float = 0
    exports: int = 0
    exported_seconds: float = 0


def note_viewings(connection: Connection, entries: Iterable[Entry]) -> None:
    """In the transaction that records the entries."""
    sittings = defaultdict[tuple[object, ...], list[dict[str, Any]]](list)
    for entry in sorted(entry for entry in entries if entry.action in _FOOTAGE):
        detail = json.loads(entry.detail)
        if not detail.get("spans"):  # an outline was exported
            continue
        key = {"video_id": int(detail["video"], 16), "actor": entry.actor, "address": entry.address}
        key["as_user"] = storable(detail.get("as", ""))
        key |= {name: storable(str(detail.get(name, ""))) for name in ("link", "format")}
        same = sittings[*key.values()]
        if not same or entry.time - same[-1]["ended"] > LONGEST_PAUSE:
            same.append(key | {"began": entry.time, "spans": []})
        same[-1]["ended"] = entry.time
        same[-1]["spans"] += detail["spans"]
    rows = [
        row | {"id": number, "spans": _multirange(row["spans"])}
        for number, row in enumerate(row for same in sittings.values() for row in same)
    ]
    if rows:
        hold(connection, Lock.VIEWINGS)  # one viewer's segments come from several servers
        as_json = json.dumps(rows, default=datetime.isoformat)
        connection.execute(_EXTEND_OR_ADD, {"rows": as_json, "pause": LONGEST_PAUSE})


def read_viewings(
    connection: Connection, wanted: ViewingFilter, limit: int, before: int | None = None
) -> list[Viewing]:
    """Those that began last come first. The last id of one page is the `before` of the next."""
    check_period(wanted.since, wanted.until)
    column = viewings.c
    query = select(*column[Viewing._fields[:-1]], _SPANS)
    if before is not None:
        query = query.where(column.id < before)
    if wanted.videos is not None:
        query = query.where(column.video_id.in_(wanted.videos))
    if wanted.actor:
        query = query.where(column.actor == storable(wanted.actor))
    if wanted.is_export is not None:
        query = query.where(column.format != "" if wanted.is_export else column.format == "")
    if wanted.since:
        query = query.where(column.ended >= wanted.since)
    if wanted.until:
        query = query.where(column.began < wanted.until)
    rows = connection.execute(query.order_by(column.id.desc()).limit(limit))
    return [Viewing._make([*fields, list(map(Span._make, spans))]) for *fields, spans in rows]


def add_up(
    connection: Connection,
    times: Mapping[int, Iterable[Span]],
    since: datetime | None,
    until: datetime | None,
) -> dict[int, Totals]:
    """For each video, of what was sent of these spans. A viewing of none of them is not counted."""
    check_period(since, until)
    asked = {"videos": list(times), "times": list(map(_multirange, times.values()))}
    rows = connection.execute(_TOTALS, asked | {"since": since, "until": until})
    return dict.fromkeys(times, Totals()) | {video: Totals(*sums) for video, *sums in rows}


def prune_viewings(connection: Connection, before: datetime) -> None:
    connection.execute(delete(viewings).where(viewings.c.ended < before))


def _multirange(spans: Iterable[Iterable[float]]) -> str:
    """To the millisecond, so that segments which meet also join."""
    bounds = (sorted(map(float, span)) for span in spans)
    return "{" + ",".join(f"[{start:.3f},{end:.3f})" for start, end in bounds) + "}"
