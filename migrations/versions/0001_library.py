"""The first schema."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.create_table(
        "audit_log",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column(
            "detail", sa.Text(), nullable=False, comment="JSON; jsonb would refuse some users' text"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("audit_log_pk")),
    )
    op.create_index(op.f("audit_log_actor_id_ix"), "audit_log", ["actor", "id"], unique=False)
    op.create_index(op.f("audit_log_time_ix"), "audit_log", ["time"], unique=False)
    op.create_table(
        "concepts",
        sa.Column(
            "id",
            sa.Integer(),
            sa.Identity(always=False),
            nullable=False,
            comment="Survives a rename or a move",
        ),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column(
            "position",
            sa.Integer(),
            nullable=False,
            comment="Its column in concept vectors and bit sets",
        ),
        sa.Column("is_tag", sa.Boolean(), nullable=False),
        sa.Column("descriptions", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column(
            "examples", postgresql.ARRAY(sa.LargeBinary()), nullable=False, comment="Picture files"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("concepts_pk")),
        sa.UniqueConstraint(
            "path", deferrable=True, initially="DEFERRED", name=op.f("concepts_path_uq")
        ),
    )
    op.create_table(
        "library",
        sa.Column("only_row", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("content_revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("hierarchy_version", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column(
            "hierarchy_editor",
            sa.Text(),
            nullable=True,
            comment="Null while it is the default hierarchy",
        ),
        sa.Column("model", sa.Text(), nullable=True, comment="Whose mining runs are served"),
        sa.CheckConstraint("only_row", name=op.f("library_one_row_ck")),
        sa.PrimaryKeyConstraint("only_row", name=op.f("library_pk")),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("name_digest", sa.LargeBinary(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column(
            "time", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("login_attempts_pk")),
    )
    op.create_table(
        "policy",
        sa.Column("only_row", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("roles", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("rules", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column(
            "editors",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="Who has had a hand in this version",
        ),
        sa.CheckConstraint("only_row", name=op.f("policy_one_row_ck")),
        sa.PrimaryKeyConstraint("only_row", name=op.f("policy_pk")),
    )
    op.create_table(
        "thread_settings",
        sa.Column(
            "name", sa.Text(), nullable=False, comment="A setting without a row has its default"
        ),
        sa.Column("value", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("thread_settings_pk")),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("roles", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("users_pk")),
    )
    op.create_table(
        "videos",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False, comment="SHA-256 of the file"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("duration", sa.Double(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("has_sound", sa.Boolean(), nullable=False),
        sa.Column(
            "damage", sa.Text(), nullable=True, comment="Null if the whole file could be decoded"
        ),
        sa.Column("title", sa.Text(), server_default="", nullable=False),
        sa.Column("collection", sa.Text(), server_default="", nullable=False),
        sa.Column("channel", sa.Text(), server_default="", nullable=False),
        sa.Column("air_time", sa.DateTime(timezone=True), nullable=True),
        sa.Column(
            "held", sa.Boolean(), nullable=False, comment="Waits for review, and only admins see it"
        ),
        sa.Column(
            "absent",
            sa.Boolean(),
            server_default=sa.text("false"),
            nullable=False,
            comment="No file holds it any more",
        ),
        sa.Column(
            "added", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("videos_pk")),
        sa.UniqueConstraint("content_hash", name=op.f("videos_content_hash_uq")),
    )
    op.create_table(
        "detectors",
        sa.Column("concept_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("dimensions", sa.Integer(), nullable=False),
        sa.Column(
            "descriptions",
            sa.LargeBinary(),
            nullable=False,
            comment="Rows of little-endian float32",
        ),
        sa.Column(
            "examples", sa.LargeBinary(), nullable=False, comment="Rows of little-endian float32"
        ),
        sa.Column(
            "pulls",
            sa.LargeBinary(),
            nullable=False,
            comment="One little-endian float32 per example",
        ),
        sa.Column("quality", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["concept_id"],
            ["concepts.id"],
            name=op.f("detectors_concept_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("concept_id", "model", name=op.f("detectors_pk")),
    )
    op.create_table(
        "pins",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("video_id", sa.BigInteger(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("concept_id", sa.Integer(), nullable=True),
        sa.Column("event", sa.Text(), nullable=True),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column(
            "added", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.CheckConstraint(
            "(concept_id IS NULL) <> (event IS NULL)", name=op.f("pins_one_label_ck")
        ),
        sa.CheckConstraint('start < "end"', name=op.f("pins_not_empty_ck")),
        sa.ForeignKeyConstraint(["concept_id"], ["concepts.id"], name=op.f("pins_concept_id_fk")),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("pins_video_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pins_pk")),
    )
    op.create_index(op.f("pins_concept_id_ix"), "pins", ["concept_id"], unique=False)
    op.create_index(op.f("pins_video_id_ix"), "pins", ["video_id"], unique=False)
    op.create_table(
        "readings",
        sa.Column("video_id", sa.BigInteger(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Text(),
            nullable=False,
            comment="Of the files or the model, when this origin was last read",
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("readings_video_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("video_id", "origin", name=op.f("readings_pk")),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("video_id", sa.BigInteger(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("hierarchy_version", sa.BigInteger(), nullable=False),
        sa.Column(
            "stamp",
            sa.BigInteger(),
            nullable=False,
            comment="Random, and new whenever the run's rows change",
        ),
        sa.Column("shot_count", sa.Integer(), nullable=False),
        sa.Column(
            "mined", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("runs_video_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("runs_pk")),
        sa.UniqueConstraint("video_id", "model", name=op.f("runs_video_id_model_uq")),
    )
    op.create_table(
        "sources",
        sa.Column(
            "path",
            sa.LargeBinary(),
            nullable=False,
            comment="Bytes, since a name need not be UTF-8",
        ),
        sa.Column("video_id", sa.BigInteger(), nullable=False),
        sa.Column(
            "state",
            sa.Text(),
            nullable=False,
            comment="Size and times when last hashed; empty if it has gone",
        ),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("sources_video_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("path", name=op.f("sources_pk")),
    )
    op.create_index(op.f("sources_video_id_ix"), "sources", ["video_id"], unique=False)
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False, comment="SHA-256 of the secret"),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column(
            "created", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.Column("expires", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_name"], ["users.name"], name=op.f("tokens_user_name_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("tokens_pk")),
        sa.UniqueConstraint("digest", name=op.f("tokens_digest_uq")),
    )
    op.create_index(op.f("tokens_user_name_ix"), "tokens", ["user_name"], unique=False)
    op.create_table(
        "tracks",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("video_id", sa.BigInteger(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column(
            "problem",
            sa.Text(),
            nullable=False,
            comment="Why it could not be read, if it could not",
        ),
        sa.Column("length", sa.Integer(), nullable=False, comment="In terms"),
        sa.ForeignKeyConstraint(
            ["video_id"], ["videos.id"], name=op.f("tracks_video_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("tracks_pk")),
        sa.UniqueConstraint(
            "video_id", "origin", "name", name=op.f("tracks_video_id_origin_name_uq")
        ),
    )
    op.create_table(
        "filings",
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False, comment="From 0, in order of time"),
        sa.Column("concept_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.SmallInteger(), nullable=False),
        sa.Column("event_is_pinned", sa.Boolean(), nullable=False),
        sa.Column(
            "tags", sa.LargeBinary(), nullable=False, comment="A bit set over concept positions"
        ),
        sa.Column(
            "possible_concepts",
            sa.LargeBinary(),
            nullable=False,
            comment="A bit set over concept positions",
        ),
        sa.Column(
            "possible_events", sa.LargeBinary(), nullable=False, comment="A bit set over events"
        ),
        sa.Column("scores", VECTOR(), nullable=False, comment="The concept vector"),
        sa.ForeignKeyConstraint(
            ["concept_id"], ["concepts.id"], name=op.f("filings_concept_id_fk")
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("filings_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("filings_pk")),
    )
    op.create_table(
        "keyframes",
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False, comment="From 0, in order of time"),
        sa.Column("shot", sa.Integer(), nullable=False, comment="Its shot's position"),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("embedding", VECTOR(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("keyframes_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("keyframes_pk")),
    )
    op.create_table(
        "lines",
        sa.Column(
            "place",
            sa.BigInteger(),
            autoincrement=False,
            nullable=False,
            comment="Of its first term",
        ),
        sa.Column("track_id", sa.BigInteger(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["track_id"], ["tracks.id"], name=op.f("lines_track_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("place", name=op.f("lines_pk")),
    )
    op.create_index(op.f("lines_track_id_ix"), "lines", ["track_id"], unique=False)
    op.create_table(
        "postings",
        sa.Column("stem", sa.Text(collation="C"), nullable=False),
        sa.Column("track_id", sa.BigInteger(), nullable=False),
        sa.Column(
            "occurrences", sa.LargeBinary(), nullable=False, comment="Packed, in order of place"
        ),
        sa.ForeignKeyConstraint(
            ["track_id"], ["tracks.id"], name=op.f("postings_track_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("stem", "track_id", name=op.f("postings_pk")),
    )
    op.create_index(op.f("postings_track_id_ix"), "postings", ["track_id"], unique=False)
    op.create_table(
        "shots",
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False, comment="From 0, in order of time"),
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("first_frame", sa.Integer(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column(
            "blend_start",
            sa.Double(),
            nullable=False,
            comment="Where a transition into the next shot begins",
        ),
        sa.Column("continues_take", sa.Boolean(), nullable=False),
        sa.Column(
            "keyframe_time", sa.Double(), nullable=False, comment="Of its representative frame"
        ),
        sa.Column("group", sa.Integer(), nullable=False),
        sa.Column("scene", sa.Integer(), nullable=False),
        sa.Column("clustered_scene", sa.Integer(), nullable=False),
        sa.Column(
            "cues",
            postgresql.JSONB(astext_type=sa.Text()),
            nullable=False,
            comment="What events are judged by",
        ),
        sa.Column("semantic", VECTOR(), nullable=False),
        sa.Column("visual", VECTOR(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("shots_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("shots_pk")),
    )
    op.execute("INSERT INTO library DEFAULT VALUES")
