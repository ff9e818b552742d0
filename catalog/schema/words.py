"""Words with times. They belong to the video, so they outlive its mining runs."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Identity,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from catalog.schema.base import metadata, required
from catalog.schema.videos import videos

readings = Table(
    "readings",
    metadata,
    Column("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("origin", Text, primary_key=True),
    required("state", Text, comment="Of the files or the model, when this origin was last read"),
)

tracks = Table(
    "tracks",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE")),
    required("origin", Text),
    required("name", Text),
    required("language", Text),
    required("problem", Text, comment="Why it could not be read, if it could not"),
    required("length", Integer, comment="In terms"),
    Column("first_id", BigInteger, comment="Its id before it was edited, if it was"),
    UniqueConstraint("video_id", "origin", "name"),
)

lines = Table(
    "lines",
    metadata,
    Column("place", BigInteger, primary_key=True, autoincrement=False, comment="Of its first term"),
    required("track_id", ForeignKey(tracks.c.id, ondelete="CASCADE"), index=True),
    required("start", Double),
    required("end", Double),
    required("text", Text),
)

postings = Table(
    "postings",
    metadata,
    Column("stem", Text(collation="C"), primary_key=True),
    Column("track_id", ForeignKey(tracks.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    required("occurrences", LargeBinary, comment="Packed, in order of place"),
)

passage_sets = Table(
    "passage_sets",
    metadata,
    Column("stamp", BigInteger, primary_key=True, autoincrement=False),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    Column(
        "track_id",
        ForeignKey(tracks.c.id, ondelete="SET NULL"),
        unique=True,
        comment="Null if the video is stale",
    ),
    required("model", Text, server_default=""),
    required("texts", ARRAY(Text), server_default="{}"),
    required(
        "packed", LargeBinary, server_default="", comment="The times and the embedding of each text"
    ),
)

edited_lines = Table(
    "edited_lines",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("origin", Text),
    required("name", Text, comment="Of the track, which may be gone"),
    required("start", Double),
    required("end", Double),
    required("text", Text, comment="That an edit took away or put in"),
)

chapters = Table(
    "chapters",
    metadata,
    Column("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), primary_key=True),
    required("marks", JSONB, comment="In order. A video without a row has proposed chapters"),
)
