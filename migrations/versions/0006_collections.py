"""Collections become a tree, and get managers. A video's stored collection is its path."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("renamed_to", sa.Text(), comment="Null unless the path is a former one"),
        sa.PrimaryKeyConstraint("id", name=op.f("collections_pk")),
        comment="A collection needs no row here while a video or a rule names it",
    )
    for table, name, kind, default, comment in (
        ("videos", "held_by_manager", sa.Boolean, "false", "Managers may release the hold"),
        ("videos", "folder", sa.Text, "", "The collection that a folder last gave it"),
        ("pins", "by_manager", sa.Boolean, "false", None),
    ):
        column = sa.Column(name, kind, server_default=default, nullable=False, comment=comment)
        op.add_column(table, column)
    for table, name, comment in (
        ("sources", "collection", "Null unless it lies in a folder that names collections"),
        ("job_reports", "manager", "Who may follow it, besides administrators"),
    ):
        op.add_column(table, sa.Column(name, sa.Text(), comment=comment))
    op.create_index(op.f("job_reports_manager_ix"), "job_reports", ["manager"])
