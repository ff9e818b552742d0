"""The chapters that people have edited."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from catalog.chapters import ChapterMark
from catalog.schema.words import chapters
from catalog.vocabulary import Span


def load_marks(connection: Connection, video_id: int) -> list[ChapterMark] | None:
    """None if nobody has edited them."""
    stored = connection.scalar(select(chapters.c.marks).filter_by(video_id=video_id))
    if stored is None:
        return None
    return [ChapterMark(**mark | {"about": Span(*mark["about"])}) for mark in stored]


def save_marks(connection: Connection, video_id: int, marks: Sequence[ChapterMark] | None) -> None:
    connection.execute(delete(chapters).filter_by(video_id=video_id))
    if marks is not None:
        stored = [mark._asdict() for mark in marks]
        connection.execute(insert(chapters).values(video_id=video_id, marks=stored))
