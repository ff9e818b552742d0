"""What speech recognition is told beforehand."""

from sqlalchemy import Column, ForeignKey, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY

from catalog.schema.base import metadata, required
from catalog.schema.videos import videos

glossaries = Table(
    "glossaries",
    metadata,
    Column("collection", Text, primary_key=True, comment="Empty for the library"),
    required("terms", ARRAY(Text)),
)

spoken_languages = Table(
    "spoken_languages",
    metadata,
    Column("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), primary_key=True),
    required("language", Text),
)
