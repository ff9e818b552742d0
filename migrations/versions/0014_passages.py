"""Passages, for search by meaning. Every video that has words is marked as lacking its own."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    video = sa.ForeignKey("videos.id", ondelete="CASCADE")
    track = sa.ForeignKey("tracks.id", ondelete="SET NULL")
    op.create_table(
        "passage_sets",
        sa.Column("stamp", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("video_id", sa.BigInteger(), video, nullable=False, index=True),
        sa.Column(
            "track_id", sa.BigInteger(), track, unique=True, comment="Null if the video is stale"
        ),
        sa.Column("model", sa.Text(), nullable=False, server_default=""),
        sa.Column("texts", ARRAY(sa.Text()), nullable=False, server_default="{}"),
        sa.Column(
            "packed",
            sa.LargeBinary(),
            nullable=False,
            server_default="",
            comment="The times and the embedding of each text",
        ),
    )
    # Embeddings do not compress.
    op.execute("ALTER TABLE passage_sets ALTER COLUMN packed SET STORAGE EXTERNAL")
    op.execute(
        "INSERT INTO passage_sets (stamp, video_id) SELECT DISTINCT video_id, video_id FROM tracks"
    )
