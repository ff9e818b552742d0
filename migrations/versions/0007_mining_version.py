"""Which version of the picture mining made each run. Those of 0.1.0 are version 1."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    comment = "Of the picture mining that made it"
    op.add_column(
        "runs",
        sa.Column(
            "mining_version", sa.Integer(), server_default="1", nullable=False, comment=comment
        ),
    )
