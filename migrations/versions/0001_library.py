"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.create_table(
        "library",
        sa.Column("only_row", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("content_revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("hierarchy_version", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column(
            "model",
            sa.Text(),
            nullable=True,
            comment="Whose mining runs are served; null before the first hierarchy",
        ),
        sa.CheckConstraint("only_row", name=op.f("library_one_row_ck")),
        sa.PrimaryKeyConstraint("only_row", name=op.f("library_pk")),
    )
    op.execute("INSERT INTO library DEFAULT VALUES")
