"""Background jobs and watched folders."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    queue_schema = Path(__file__).with_name("0002_procrastinate.sql").read_text("utf-8")
    op.get_bind().exec_driver_sql(queue_schema, execution_options={"no_parameters": True})
    op.create_table(
        "job_reports",
        sa.Column("job_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False, comment="Of its stage and arguments"),
        sa.Column("name", sa.Text(), nullable=False, comment="Of the file or the video"),
        sa.Column("video_id", sa.BigInteger(), nullable=True),
        sa.Column("progress", sa.Double(), server_default="0", nullable=False),
        sa.Column(
            "detail",
            sa.Text(),
            server_default="",
            nullable=False,
            comment="Its outcome, or why it last failed",
        ),
        sa.Column("did_work", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column(
            "queued", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False
        ),
        sa.PrimaryKeyConstraint("job_id", name=op.f("job_reports_pk")),
    )
    op.create_index(op.f("job_reports_fingerprint_ix"), "job_reports", ["fingerprint"])
    op.create_table(
        "sightings",
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column(
            "state",
            sa.Text(),
            nullable=False,
            comment="Of the file and its subtitles, when a watcher queued it",
        ),
        sa.PrimaryKeyConstraint("path", name=op.f("sightings_pk")),
    )
    op.create_table(
        "deleted_videos",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("deleted_videos_pk")),
        comment="Content that watchers leave alone, because an administrator deleted it",
    )
