"""Accounts of a sign-on provider, and accounts that expire or are disabled."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.alter_column("users", "roles", comment="All that it holds, by hand or by its groups")
    op.alter_column(
        "users", "password_hash", nullable=True, comment="Null for an account of a sign-on provider"
    )
    columns: list[sa.Column[Any]] = [
        sa.Column("disabled", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("expires", sa.DateTime(timezone=True)),
        sa.Column("full_name", sa.Text(), server_default="", nullable=False),
    ]
    for column in columns:
        op.add_column("users", column)
    owner = sa.ForeignKey("users.name", ondelete="CASCADE")
    op.create_table(
        "identities",
        sa.Column("user_name", sa.Text(), owner, primary_key=True),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("groups", ARRAY(sa.Text()), nullable=False, comment="As of the last sign-in"),
        sa.Column(
            "given_roles",
            ARRAY(sa.Text()),
            nullable=False,
            comment="By hand, so that they outlast the groups",
        ),
        sa.UniqueConstraint("issuer", "subject"),
    )
