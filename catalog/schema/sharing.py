"""Playlists and share links. Each goes with its user, and a clip goes with its video."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)
from sqlalchemy.dialects.postgresql import ARRAY

from catalog.schema.access import users
from catalog.schema.base import metadata, moment, required
from catalog.schema.videos import videos


def _random_id() -> Column[Any]:
    """A serial number would tell how many others there are."""
    return Column("id", BigInteger, primary_key=True, autoincrement=False)


def _user(name: str) -> Column[Any]:
    user = ForeignKey(users.c.name, ondelete="CASCADE")
    return Column(name, user, index=True, comment="Null for the data folder's owner")


playlists = Table(
    "playlists",
    metadata,
    _random_id(),
    _user("owner"),
    required("title", Text),
    required("roles", ARRAY(Text), comment="With which it is shared"),
    Index(None, "roles", postgresql_using="gin"),
)

playlist_clips = Table(
    "playlist_clips",
    metadata,
    _random_id(),
    required("playlist_id", ForeignKey(playlists.c.id, ondelete="CASCADE"), index=True),
    required("position", Integer),
    required("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    required("start", Double),
    required("end", Double),
    required("note", Text),
    CheckConstraint('start < "end"', name="not_empty"),
)

share_links = Table(
    "share_links",
    metadata,
    _random_id(),
    required("digest", LargeBinary, unique=True, comment="SHA-256 of the secret"),
    _user("maker"),
    required("title", Text),
    Column("playlist_id", ForeignKey(playlists.c.id, ondelete="CASCADE"), index=True),
    Column("video_id", ForeignKey(videos.c.id, ondelete="CASCADE"), index=True),
    Column("start", Double),
    Column("end", Double),
    Column("password_hash", Text),
    moment("created"),
    required("expires", DateTime(timezone=True)),
    Column("suspended_by", Text, comment='"restore", or "account" for a change to its maker'),
    required("unrestricted", Boolean, server_default=false()),
    CheckConstraint("(playlist_id IS NULL) <> (video_id IS NULL)", name="one_subject"),
)
