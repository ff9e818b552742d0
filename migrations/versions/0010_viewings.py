"""Viewings, beginning with those that the audit log already holds."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import NUMMULTIRANGE

revision = "0010"
down_revision = "0009"

_FROM_THE_LOG = """
    WITH entries AS MATERIALIZED (
        SELECT time, actor, address, CAST(detail AS jsonb) AS detail FROM audit_log
        WHERE action IN ('media.segment', 'media.export')
    ), served AS (
        SELECT CAST(CAST('x' || (detail->>'video') AS bit(64)) AS bigint) AS video_id,
               actor, address, coalesce(detail->>'as', '') AS as_user,
               coalesce(detail->>'link', '') AS link,
               coalesce(detail->>'format', '') AS format, time,
               numrange(round(CAST(span->>0 AS numeric), 3), round(CAST(span->>1 AS numeric), 3))
                   AS span
        FROM entries, jsonb_array_elements(detail->'spans') AS span
    ), marked AS (
        SELECT *, time - lag(time) OVER same > interval '30 minutes' AS is_new FROM served
        WINDOW same AS (PARTITION BY video_id, actor, address, as_user, link, format ORDER BY time)
    ), numbered AS (
        SELECT *, count(*) FILTER (WHERE is_new) OVER same AS sitting FROM marked
        WINDOW same AS (PARTITION BY video_id, actor, address, as_user, link, format ORDER BY time)
    )
    INSERT INTO viewings (video_id, actor, address, as_user, link, format, began, ended, spans)
    SELECT video_id, actor, address, as_user, link, format, min(time), max(time), range_agg(span)
    FROM numbered GROUP BY video_id, actor, address, as_user, link, format, sitting
    ORDER BY min(time)
"""


def upgrade() -> None:
    op.create_table(
        "viewings",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        sa.Column("video_id", sa.BigInteger(), nullable=False, comment="It outlives the video"),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("actor", "address", "as_user", "link")
        ),
        sa.Column("format", sa.Text(), nullable=False, comment="Of an export; empty for playback"),
        sa.Column("began", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended", sa.DateTime(timezone=True), nullable=False),
        sa.Column("spans", NUMMULTIRANGE(), nullable=False, comment="In seconds"),
        sa.Column(
            "full_name",
            sa.Text(),
            nullable=False,
            server_default="",
            comment="Of the actor, at the time",
        ),
        comment="The audit log's entries of footage served, joined into sittings",
    )
    op.execute(_FROM_THE_LOG)
    op.create_index(None, "viewings", ["video_id", "id"])
    op.create_index(None, "viewings", ["actor", "video_id"])
