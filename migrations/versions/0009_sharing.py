"""Playlists and share links."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0009"
down_revision = "0008"

_OWNER = "Null for the data folder's owner"


def upgrade() -> None:
    op.create_table(
        "playlists",
        _id(),
        _reference("owner", sa.Text(), "users.name", comment=_OWNER),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("roles", ARRAY(sa.Text()), nullable=False, comment="With which it is shared"),
        sa.Index("playlists_roles_ix", "roles", postgresql_using="gin"),
    )
    op.create_table(
        "playlist_clips",
        _id(),
        _reference("playlist_id", sa.BigInteger(), "playlists.id", nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        _reference("video_id", sa.BigInteger(), "videos.id", nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.CheckConstraint('start < "end"', name="not_empty"),
    )
    digest, moment = "SHA-256 of the secret", sa.DateTime(timezone=True)
    op.create_table(
        "share_links",
        _id(),
        sa.Column("digest", sa.LargeBinary(), nullable=False, unique=True, comment=digest),
        _reference("maker", sa.Text(), "users.name", comment=_OWNER),
        sa.Column("title", sa.Text(), nullable=False),
        _reference("playlist_id", sa.BigInteger(), "playlists.id"),
        _reference("video_id", sa.BigInteger(), "videos.id"),
        sa.Column("start", sa.Double()),
        sa.Column("end", sa.Double()),
        sa.Column("password_hash", sa.Text()),
        sa.Column("created", moment, nullable=False, server_default=sa.func.now()),
        sa.Column("expires", moment, nullable=False),
        sa.CheckConstraint("(playlist_id IS NULL) <> (video_id IS NULL)", name="one_subject"),
    )


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False)


def _reference(name: str, kind: Any, target: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(target, ondelete="CASCADE"), index=True, **options)
