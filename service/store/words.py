"""The rows of tracks. Nothing here knows who may read them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from catalog.schema.words import lines, postings, readings, tracks
from catalog.vocabulary import Span
from catalog.words import Kind, Line, Origin, Track
from indexer.words.postings import place_lines, postings_of
from retrieval.media.reel import EVERYTHING
from service.store.passages import mark_stale

_PREFERENCE = list(Origin)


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


def delete_tracks(connection: Connection, video_id: int, origin: Origin, **which: str) -> int:
    """Returns how many there were. The origin then counts as unread."""
    of_origin = {"video_id": video_id, "origin": origin}
    connection.execute(delete(readings).filter_by(**of_origin))
    mark_stale(connection, video_id)  # for the tracks that take their place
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


def subtitle_ids(connection: Connection, video_id: int) -> Sequence[int]:
    """A track never changes: other lines get another id."""
    origins = [origin for origin in Origin if origin.kind is Kind.SUBTITLE]
    query = select(tracks.c.id).filter_by(video_id=video_id, problem="").order_by(tracks.c.id)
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
    stored = connection.execute(select(tracks).filter_by(video_id=video_id).order_by("id")).all()
    of_track = defaultdict[int, list[Line]](list)
    for track_id, *line in connection.execute(query):
        of_track[track_id].append(Line(*line))
    found = (
        Track(Origin(row.origin), row.name, of_track[row.id], row.language, row.problem)
        for row in stored
    )
    return sorted(found, key=lambda track: _PREFERENCE.index(track.origin))


def outdate_words(connection: Connection, video_id: int) -> None:
    """Make all its words due again. They stay searchable until they are replaced."""
    connection.execute(update(readings).filter_by(video_id=video_id).values(state=""))
