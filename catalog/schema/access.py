"""Users, rules and the audit log."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
    func,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, NUMMULTIRANGE

from catalog.schema.base import metadata, moment, required

# One row, so that no reader can see the roles of one version with the rules of another.
policy = Table(
    "policy",
    metadata,
    Column("only_row", Boolean, primary_key=True, server_default=true()),
    required("version", BigInteger),
    required("roles", JSONB),
    required("rules", JSONB),
    required("editors", ARRAY(Text), comment="Who has had a hand in this version"),
    required(
        "whole_shot_rules",
        JSONB,
        server_default="[]",
        comment="The rules of 0.1.0 on videos, as the upgrade left them",
    ),
    CheckConstraint("only_row", name="one_row"),
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    required("roles", ARRAY(Text), comment="All that it holds, by hand or by its groups"),
    Column("password_hash", Text, comment="Null for an account of a sign-on provider"),
    required("disabled", Boolean, server_default=false()),
    Column("expires", DateTime(timezone=True)),
    required("full_name", Text, server_default=""),
)

identities = Table(
    "identities",
    metadata,
    Column("user_name", ForeignKey(users.c.name, ondelete="CASCADE"), primary_key=True),
    required("issuer", Text),
    required("subject", Text),
    required("groups", ARRAY(Text), comment="As of the last sign-in"),
    required("given_roles", ARRAY(Text), comment="By hand, so that they outlast the groups"),
    required(
        "vouched_until",
        DateTime(timezone=True),
        server_default=func.now(),
        comment="Its tokens and links then wait for another sign-in",
    ),
    UniqueConstraint("issuer", "subject"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    required("digest", LargeBinary, unique=True, comment="SHA-256 of the secret"),
    required("user_name", ForeignKey(users.c.name, ondelete="CASCADE"), index=True),
    required("label", Text),
    moment("created"),
    Column("expires", DateTime(timezone=True)),
    required("suspended", Boolean, server_default=false()),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("name_digest", LargeBinary),
    required("address", Text),
    moment("time"),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("time", DateTime(timezone=True)),
    required("actor", Text),
    required("address", Text),
    required("action", Text),
    required("detail", Text, comment="JSON; jsonb would refuse some users' text"),
    Index(None, "actor", "id"),
    Index(None, "time"),
)

viewings = Table(
    "viewings",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    required("video_id", BigInteger, comment="It outlives the video"),
    required("actor", Text),
    required("address", Text),
    required("as_user", Text),
    required("link", Text),
    required("format", Text, comment="Of an export; empty for playback"),
    required("began", DateTime(timezone=True)),
    required("ended", DateTime(timezone=True)),
    required("spans", NUMMULTIRANGE, comment="In seconds"),
    required("full_name", Text, server_default="", comment="Of the actor, at the time"),
    Index(None, "video_id", "id"),
    Index(None, "actor", "video_id"),
    comment="The audit log's entries of footage served, joined into sittings",
)
