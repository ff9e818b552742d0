"""The rows of tracks and passages. Nothing here knows who may read them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, cast, delete, func, select
from sqlalchemy.dialects.postgresql import TSQUERY, insert

from catalog.schema.words import passages, readings, tracks
from catalog.vocabulary import Span
from catalog.words import Kind, Line, Origin, Track
from indexer.words.passages import Passage, passages_of
from retrieval.media.reel import EVERYTHING

_PREFERENCE = list(Origin)


class Candidate(NamedTuple):
    """A passage that holds the terms, perhaps in lines that are withheld."""

    id: int
    video_id: int
    origin: str
    start: float
    end: float
    has_phrase: bool


def add_track(connection: Connection, video_id: int, track: Track) -> None:
    row = {name: getattr(track, name) for name in ("origin", "name", "language", "problem")}
    added = insert(tracks).values(video_id=video_id, **row).returning(tracks.c.id)
    track_id = connection.execute(added).scalar_one()
    if rows := [_passage_row(track_id, passage) for passage in passages_of(track)]:
        connection.execute(insert(passages), rows)


def delete_tracks(connection: Connection, video_id: int, origin: Origin, **which: str) -> int:
    """Returns how many there were. The origin then counts as unread."""
    of_origin = {"video_id": video_id, "origin": origin}
    connection.execute(delete(readings).filter_by(**of_origin))
    return connection.execute(delete(tracks).filter_by(**of_origin, **which)).rowcount


def save_reading(
    connection: Connection, video_id: int, origin: Origin, state: str, found: Iterable[Track]
) -> None:
    delete_tracks(connection, video_id, origin)
    connection.execute(insert(readings).values(video_id=video_id, origin=origin, state=state))
    for track in found:
        add_track(connection, video_id, track)


def load_readings(connection: Connection, video_id: int) -> dict[Origin, str]:
    query = select(readings.c.origin, readings.c.state).filter_by(video_id=video_id)
    return {Origin(origin): state for origin, state in connection.execute(query)}


def has_subtitles(connection: Connection, video_id: int) -> bool:
    origins = [origin for origin in Origin if origin.kind is Kind.SUBTITLE]
    readable = select(tracks).filter_by(video_id=video_id, problem="")
    return bool(connection.scalar(select(readable.where(tracks.c.origin.in_(origins)).exists())))


def words_version(connection: Connection) -> tuple[int, int]:
    """Changes whenever the words of any video do."""
    count, total = connection.execute(select(func.count(), func.sum(tracks.c.id))).one()
    return count, int(total or 0)


def load_tracks(connection: Connection, video_id: int, window: Span = EVERYTHING) -> list[Track]:
    """In order of preference, with the lines that overlap the window."""
    overlapping = (passages.c.start < window.end) & (passages.c.end > window.start)
    query = (
        select(tracks, passages.c.lines, passages.c.own)
        .outerjoin(passages, (passages.c.track_id == tracks.c.id) & overlapping)
        .where(tracks.c.video_id == video_id)
        .order_by(tracks.c.id, passages.c.id)
    )
    lines = defaultdict[tuple[str, str, str, str], list[Line]](list)
    for row in connection.execute(query):
        own = map(Line._make, (row.lines or [])[: row.own])
        lines[row.origin, row.name, row.language, row.problem].extend(
            line for line in own if line.start < window.end and line.end > window.start
        )
    found = (
        Track(Origin(origin), name, its_lines, language, problem)
        for (origin, name, language, problem), its_lines in lines.items()
    )
    return sorted(found, key=lambda track: _PREFERENCE.index(track.origin))


def find_passages(connection: Connection, wanted: str, phrase: str) -> list[Candidate]:
    """Those that satisfy the tsquery `wanted`, by video and then in reading order."""
    columns = passages.c.id, tracks.c.video_id, tracks.c.origin, passages.c.start, passages.c.end
    query = (
        select(*columns, _satisfies(phrase))
        .join_from(passages, tracks)
        .where(_satisfies(wanted))
        .order_by(tracks.c.video_id, tracks.c.origin, tracks.c.name, passages.c.id)
    )
    return list(map(Candidate._make, connection.execute(query)))


def load_passages(
    connection: Connection, ids: Collection[int]
) -> dict[int, tuple[Sequence[Line], int]]:
    """The lines of each, and how many of them are its own."""
    query = select(passages.c.id, passages.c.lines, passages.c.own).where(passages.c.id.in_(ids))
    return {
        row.id: (list(map(Line._make, row.lines)), row.own) for row in connection.execute(query)
    }


def _satisfies(tsquery: str) -> ColumnElement[bool]:
    return passages.c.terms.bool_op("@@")(cast(tsquery, TSQUERY))


def _passage_row(track_id: int, passage: Passage) -> dict[str, object]:
    """The tsvector is written out, since PostgreSQL's parser neither folds nor divides Chinese."""
    return {
        "track_id": track_id,
        "start": min(line.start for line in passage.lines),
        "end": max(line.end for line in passage.lines),
        "lines": passage.lines,
        "own": passage.own,
        "terms": " ".join(f"'{stem}':{place}" for place, stem in enumerate(passage.stems, 1)),
    }
