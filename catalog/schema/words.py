"""Words with times. They belong to the video, so they outlive its mining runs."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import JSONB, TSVECTOR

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
    UniqueConstraint("video_id", "origin", "name"),
)

passages = Table(
    "passages",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True, comment="Rises in reading order"),
    required("track_id", ForeignKey(tracks.c.id, ondelete="CASCADE"), index=True),
    required("start", Double),
    required("end", Double),
    required("lines", JSONB, comment="[start, end, text] of each"),
    required("own", Integer, comment="The lines after this many begin the next passage"),
    required("terms", TSVECTOR),
    Index(None, "terms", postgresql_using="gin", postgresql_with={"fastupdate": "off"}),
)
