"""The entries of users' streams of changes."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    user = sa.ForeignKey("users.name", ondelete="CASCADE")
    op.create_table(
        "feed_entries",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("user_name", sa.Text(), user, comment="Null for the owner"),
        sa.Column(
            "subject", sa.Text(), nullable=False, comment="What its items are: videos or jobs"
        ),
        sa.Column("item", sa.BigInteger(), nullable=False),
        sa.Column(
            "digest", sa.BigInteger(), comment="Of what the user may know of it; null if nothing"
        ),
        sa.Column(
            "token", sa.BigInteger(), nullable=False, comment="Random, so that it counts nothing"
        ),
        sa.Column(
            "superseded", sa.DateTime(timezone=True), comment="By a later entry of the same item"
        ),
    )
    op.create_index(None, "feed_entries", ["user_name", "subject", "id"])
