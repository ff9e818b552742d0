"""Tracks of faces and text, people's corrections of them, and keyframes with their masks on."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for column in (
        _required("examined", ARRAY(sa.Text()), "For these kinds of mask", server_default="{}"),
        _required("masks_stamp", sa.BigInteger(), "New whenever its boxes are", server_default="0"),
        _required("masked_as", sa.Text(), "What its masked keyframes follow", server_default=""),
    ):
        op.add_column("videos", column)
    op.create_table(
        "mask_tracks",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        _video_id(index=True),
        _required("kind", sa.Text()),
        _required("boxes", sa.LargeBinary(), "Rows of six doubles: a span and a box"),
    )
    op.create_table(
        "mask_corrections",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        _video_id(index=True),
        _required("kind", sa.Text()),
        _required("start", sa.Double()),
        _required("end", sa.Double()),
        _required("box", ARRAY(sa.Double())),
        _required("clears", sa.Boolean(), "The track of this extent; else it adds a box"),
        _required("author", sa.Text()),
        _required("by_manager", sa.Boolean()),
        _required("added", sa.DateTime(timezone=True), server_default=sa.func.now()),
    )
    op.create_table(
        "masked_keyframes",
        _video_id(primary_key=True),
        _required("time", sa.Double(), primary_key=True),
        _required("model", sa.Text()),
        _required("boxes", sa.LargeBinary(), "That were covered: rows of four doubles"),
        _required("embedding", sa.LargeBinary()),
        _required("visual", sa.LargeBinary()),
    )


def _required(name: str, kind: Any, comment: str | None = None, **options: Any) -> "sa.Column[Any]":
    return sa.Column(name, kind, nullable=False, comment=comment, **options)


def _video_id(**options: Any) -> "sa.Column[int]":
    key = sa.ForeignKey("videos.id", ondelete="CASCADE")
    return sa.Column("video_id", sa.BigInteger(), key, nullable=False, **options)
