"""Where masks find faces and text. It belongs to the video, so it outlives its mining runs."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Identity,
    LargeBinary,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from catalog.schema.base import metadata, moment, required
from catalog.schema.videos import videos

mask_tracks = Table(
    "mask_tracks",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("kind", Text),
    required("boxes", LargeBinary, comment="Rows of six doubles: a span and a box"),
)

mask_corrections = Table(
    "mask_corrections",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("kind", Text),
    required("start", Double),
    required("end", Double),
    required("box", ARRAY(Double)),
    required("clears", Boolean, comment="The track of this extent; else it adds a box"),
    required("author", Text),
    required("by_manager", Boolean),
    moment("added"),
)

masked_keyframes = Table(
    "masked_keyframes",
    metadata,
    Column("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), primary_key=True),
    Column("time", Double, primary_key=True),
    required("model", Text),
    required("boxes", LargeBinary, comment="That were covered: rows of four doubles"),
    required("embedding", LargeBinary),
    required("visual", LargeBinary),
)
