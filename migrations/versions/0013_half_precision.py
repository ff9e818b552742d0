"""Vectors take two bytes a value, and a shot's semantic vector is left to its keyframes.

No label changes. But a later pin files its video again, and rounding could then carry a score
across a threshold. So the embeddings are set aside as they were, for workers to check.
"""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    run = sa.ForeignKey("runs.id", ondelete="CASCADE")
    op.create_table(
        "unchecked_embeddings",
        sa.Column("run_id", sa.BigInteger(), run, primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True, comment="From 0, in order of time"),
        sa.Column("embedding", VECTOR(), nullable=False),
    )
    op.execute("INSERT INTO unchecked_embeddings SELECT run_id, position, embedding FROM keyframes")
    comment = "Null unless rounding it would have changed a label"
    op.add_column("keyframes", sa.Column("unrounded", VECTOR(), comment=comment))
    op.drop_column("shots", "semantic")
    # Each of these writes its table anew, which also frees what the dropped column held.
    for table, column in (("shots", "visual"), ("keyframes", "embedding"), ("filings", "scores")):
        op.execute(f"ALTER TABLE {table} ALTER {column} TYPE halfvec USING {column}::halfvec")
