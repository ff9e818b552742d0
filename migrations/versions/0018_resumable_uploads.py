"""Uploads that arrive in parts, at any server."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "resumable_uploads",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column(
            "received",
            sa.BigInteger(),
            nullable=False,
            server_default="0",
            comment="Bytes that are safely stored",
        ),
        sa.Column(
            "said", JSONB(), nullable=False, comment="Its name, and what its job is to be told"
        ),
        sa.Column("job_id", sa.BigInteger(), comment="Once it is whole"),
        sa.Column(
            "touched", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()
        ),
    )
