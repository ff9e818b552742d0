"""Glossaries, the languages of videos, and the time that a job has left."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "glossaries",
        sa.Column("collection", sa.Text(), primary_key=True, comment="Empty for the library"),
        sa.Column("terms", ARRAY(sa.Text()), nullable=False),
    )
    video = sa.ForeignKey("videos.id", ondelete="CASCADE")
    op.create_table(
        "spoken_languages",
        sa.Column("video_id", sa.BigInteger(), video, primary_key=True),
        sa.Column("language", sa.Text(), nullable=False),
    )
    op.add_column("job_reports", sa.Column("seconds_left", sa.Double(), comment="An estimate"))
    # The state began with the model, so another model would have had every video heard again.
    op.execute(
        "UPDATE readings SET state = regexp_replace(state, '^[^ ]+', 'detected') "
        "WHERE origin = 'speech'"
    )
