"""The names that videos have borne, and stamps that cannot recur after a restore."""

import json
import unicodedata
from collections.abc import Iterator

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_RANDOM = "(1 + floor(random() * 2 ^ 30))::bigint"


def upgrade() -> None:
    names = op.create_table(
        "video_names",
        sa.Column("name", sa.Text(), nullable=False, comment="Of a file, case-folded"),
        sa.Column("video_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("seen", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.PrimaryKeyConstraint("name", "video_id", name=op.f("video_names_pk")),
        comment="It outlives a deleted video, so that another cut of it waits for review",
    )
    op.create_index(op.f("video_names_video_id_ix"), "video_names", ["video_id"])
    borne = {(unicodedata.normalize("NFC", name).casefold(), video) for name, video in _names()}
    op.bulk_insert(names, [{"name": name, "video_id": video} for name, video in borne])
    op.execute("DELETE FROM deleted_videos WHERE id IN (SELECT id FROM videos)")

    for table, column, comment in (
        ("videos", "version", "Random, and new whenever the row changes"),
        ("library", "hierarchy_stamp", "Random, and new with each version of the hierarchy"),
    ):
        stamp = sa.Column(
            column, sa.BigInteger(), server_default="0", nullable=False, comment=comment
        )
        op.add_column(table, stamp)
        op.execute(f"UPDATE {table} SET {column} = {_RANDOM}")
    op.execute(f"UPDATE library SET revision = revision + {_RANDOM} WHERE revision > 0")
    op.execute("UPDATE library SET content_revision = revision")


def _names() -> Iterator[tuple[str, int]]:
    """Of a video that was deleted, only the audit log still knows the name."""
    run = op.get_bind().exec_driver_sql
    yield from map(tuple, run("SELECT name, id FROM videos"))
    for path, video in run("SELECT path, video_id FROM sources"):
        yield bytes(path).rpartition(b"/")[2].decode(errors="replace"), video
    for [detail] in run("SELECT detail FROM audit_log WHERE action = 'video.delete'"):
        deleted = json.loads(detail)
        yield deleted["name"], int(deleted["video"], 16)
