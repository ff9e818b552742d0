"""What people have edited in tracks, and their chapters."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    first_id = sa.Column(
        "first_id", sa.BigInteger(), comment="Its id before it was edited, if it was"
    )
    op.add_column("tracks", first_id)
    op.create_table(
        "edited_lines",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("video_id", sa.BigInteger(), _video(), nullable=False, index=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False, comment="Of the track, which may be gone"),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False, comment="That an edit took away or put in"),
    )
    comment = "In order. A video without a row has proposed chapters"
    op.create_table(
        "chapters",
        sa.Column("video_id", sa.BigInteger(), _video(), primary_key=True),
        sa.Column("marks", JSONB(), nullable=False, comment=comment),
    )


def _video() -> sa.ForeignKey:
    return sa.ForeignKey("videos.id", ondelete="CASCADE")
