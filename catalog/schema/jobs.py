"""What Shotbase keeps beside Procrastinate's queue, and what its watchers remember."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
    column,
    false,
    table,
)
from sqlalchemy.dialects.postgresql import JSONB

from catalog.schema.base import metadata, moment, required

# Procrastinate's tables are made by its own SQL, so they stay out of the metadata.
QUEUE_PREFIX = "procrastinate_"
queued_jobs = table(
    "procrastinate_jobs",
    *map(column, ("id", "queue_name", "task_name", "status", "attempts", "abort_requested")),
    column("scheduled_at"),
)

job_reports = Table(
    "job_reports",
    metadata,
    Column("job_id", BigInteger, primary_key=True, autoincrement=False),
    required("fingerprint", Text, index=True, comment="Of its stage and arguments"),
    required("name", Text, comment="Of the file or the video"),
    Column("video_id", BigInteger),
    required("progress", Double, server_default="0"),
    required("detail", Text, server_default="", comment="Its outcome, or why it last failed"),
    required("did_work", Boolean, server_default=false()),
    required("failures", Integer, server_default="0"),
    moment("queued"),
    Column("manager", Text, index=True, comment="Who may follow it, besides administrators"),
    Column("seconds_left", Double, comment="An estimate"),
)

sightings = Table(
    "sightings",
    metadata,
    Column("path", LargeBinary, primary_key=True),
    required("state", Text, comment="Of the file and its subtitles, when a watcher queued it"),
)

deleted_videos = Table(
    "deleted_videos",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    comment="Content that watchers leave alone, because an administrator deleted it",
)

resumable_uploads = Table(
    "resumable_uploads",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    required("sender", Text),
    required("size", BigInteger),
    required("received", BigInteger, server_default="0", comment="Bytes that are safely stored"),
    required("said", JSONB, comment="Its name, and what its job is to be told"),
    Column("job_id", BigInteger, comment="Once it is whole"),
    moment("touched"),
)
