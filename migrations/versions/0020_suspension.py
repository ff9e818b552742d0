"""Tokens and links can be suspended or lapse, and the rules of 0.1.0 on videos are noted."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0020"
down_revision = "0019"

_NOTE_RANGES = """
    UPDATE policy SET whole_shot_rules = jsonb_path_query_array(rules, '$[*] ? (@.video != null)')
"""


def upgrade() -> None:
    comment = '"restore", or "account" for a change to its maker'
    op.add_column("share_links", sa.Column("suspended_by", sa.Text(), comment=comment))
    for table, name in (("tokens", "suspended"), ("share_links", "unrestricted")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column(
        "identities",
        sa.Column(
            "vouched_until",
            sa.DateTime(timezone=True),
            nullable=False,
            server_default=sa.func.now(),
            comment="Its tokens and links then wait for another sign-in",
        ),
    )
    op.add_column(
        "policy",
        sa.Column(
            "whole_shot_rules",
            JSONB(),
            nullable=False,
            server_default="[]",
            comment="The rules of 0.1.0 on videos, as the upgrade left them",
        ),
    )
    op.execute(_NOTE_RANGES)
