"""The rows of tracks. Nothing here knows who may read them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from catalog.schema.words import lines, postings, readings, tracks
from catalog.vocabulary import Span
from catalog.words import Kind, Line, Origin, Track
from indexer.words.edits import keeping_edits
from indexer.words.postings import place_lines, postings_of
from retrieval.media.reel import EVERYTHING
from service.store.edited_lines import load_edited
from service.store.passages import mark_stale

_PREFERENCE = list(Origin)
_FIRST_ID = func.coalesce(tracks.c.first_id, tracks.c.id)


def add_track(connection: Connection, video_id: int, track: Track) -> None:
    row = {name: getattr(track, name) for name in ("origin", "name", "language", "problem")}
    added = insert(tracks).values(video_id=video_id, length=0, **row).returning(tracks.c.id)
    track_id = connection.execute(added).scalar_one()
    placed = list(place_lines(track_id, track))
    if rows := [{"place": one.place, **one.line._asdict()} for one in placed]:
        connection.execute(insert(lines).values(track_id=track_id), rows)
    if by_stem := postings_of(placed):
        rows = [{"stem": stem, "occurrences": found.tobytes()} for stem, found in by_stem.items()]
        connection.execute(insert(postings).values(track_id=track_id), rows)
        length = sum(map(len, by_stem.values()))
        connection.execute(update(tracks).filter_by(id=track_id).values(length=length))


def rewrite_track(connection: Connection, video_id: int, track: Track) -> None:
    """After an edit. It keeps its place among the tracks, and makes no reading due."""
    which = {"video_id": video_id, "origin": track.origin, "name": track.name}
    first_id = connection.scalar(select(_FIRST_ID).select_from(tracks).filter_by(**which))
    read = connection.execute(select(readings).filter_by(video_id=video_id, origin=track.origin))
    reading = read.mappings().first()
    delete_tracks(connection, video_id, track.origin, name=track.name)
    if reading:
        connection.execute(insert(readings).values(**reading))
    if track.lines:
        add_track(connection, video_id, track)
        connection.execute(update(tracks).filter_by(**which).values(first_id=first_id))


def delete_tracks(connection: Connection, video_id: int, origin: Origin, **which: str) -> int:
    """Returns how many there were. The origin then counts as unread."""
    of_origin = {"video_id": video_id, "origin": origin}
    connection.execute(delete(readings).filter_by(**of_origin))
    mark_stale(connection, video_id)  # for the tracks that take their place
    return connection.execute(delete(tracks).filter_by(**of_origin, **which)).rowcount


def save_reading(
    connection: Connection, video_id: int, origin: Origin, state: str, found: Iterable[Track]
) -> None:
    """What people have edited stays."""
    if edited := [t for t in load_edited(connection, video_id).values() if t.origin is origin]:
        found = keeping_edits(found, load_tracks(connection, video_id), edited)
    delete_tracks(connection, video_id, origin)
    connection.execute(insert(readings).values(video_id=video_id, origin=origin, state=state))
    for track in found:
        add_track(connection, video_id, track)


def load_readings(connection: Connection, video_id: int) -> dict[Origin, str]:
    query = select(readings.c.origin, readings.c.state).filter_by(video_id=video_id)
    return {Origin(origin): state for origin, state in connection.execute(query)}


def subtitle_ids(connection: Connection, video_id: int) -> Sequence[int]:
    """They change when subtitles are added, read again or removed, but not by an edit."""
    origins = [origin for origin in Origin if origin.kind is Kind.SUBTITLE]
    query = select(_FIRST_ID).filter_by(video_id=video_id, problem="").order_by(_FIRST_ID)
    return connection.scalars(query.where(tracks.c.origin.in_(origins))).all()


def words_version(connection: Connection) -> tuple[int, int]:
    """Changes whenever the words of any video do."""
    count, total = connection.execute(select(func.count(), func.sum(tracks.c.id))).one()
    return count, int(total or 0)


def load_tracks(connection: Connection, video_id: int, window: Span = EVERYTHING) -> list[Track]:
    """In order of preference, with the lines that overlap the window."""
    overlapping = (lines.c.start < window.end) & (lines.c.end > window.start)
    query = select(lines.c.track_id, lines.c.start, lines.c.end, lines.c.text).join(tracks)
    query = query.where(tracks.c.video_id == video_id, overlapping).order_by(lines.c.place)
    of_video = select(tracks).filter_by(video_id=video_id).order_by(_FIRST_ID)
    stored = connection.execute(of_video).all()
    of_track = defaultdict[int, list[Line]](list)
    for track_id, *line in connection.execute(query):
        of_track[track_id].append(Line(*line))
    found = (
        Track(Origin(row.origin), row.name, of_track[row.id], row.language, row.problem)
        for row in stored
    )
    return sorted(found, key=lambda track: _PREFERENCE.index(track.origin))


def videos_with(connection: Connection, stem: str) -> set[int]:
    query = select(tracks.c.video_id).join(postings).where(postings.c.stem == stem)
    return set(connection.scalars(query))


def outdate_words(connection: Connection, video_id: int, **which: Origin) -> None:
    """Make its words due again. They stay searchable until they are replaced."""
    connection.execute(update(readings).filter_by(video_id=video_id, **which).values(state=""))
