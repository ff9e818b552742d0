"""The lines that people took out of tracks or put into them. Mining leaves their time alone."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select

from catalog.schema.words import edited_lines
from catalog.words import Line, Origin, Track


def note_edited(connection: Connection, video_id: int, track: Track, lines: Iterable[Line]) -> None:
    noted = insert(edited_lines).values(video_id=video_id, origin=track.origin, name=track.name)
    connection.execute(noted, [line._asdict() for line in lines])


def load_edited(connection: Connection, video_id: int) -> dict[str, Track]:
    """By key, each track that was edited or removed, with just those lines."""
    query = select(*edited_lines.c["origin", "name", "start", "end", "text"])
    found: dict[tuple[str, str], list[Line]] = {}
    for origin, name, *line in connection.execute(query.filter_by(video_id=video_id)):
        found.setdefault((origin, name), []).append(Line(*line))
    tracks = (Track(Origin(origin), name, lines) for (origin, name), lines in sorted(found.items()))
    return {track.key: track for track in tracks}


def forget_edited(connection: Connection, video_id: int, track: Track) -> None:
    which = {"video_id": video_id, "origin": track.origin, "name": track.name}
    connection.execute(delete(edited_lines).filter_by(**which))
