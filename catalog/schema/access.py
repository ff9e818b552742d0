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
    func,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from catalog.schema.base import metadata

# One row, so that no reader can see the roles of one version with the rules of another.
policy = Table(
    "policy",
    metadata,
    Column("only_row", Boolean, primary_key=True, server_default=true()),
    Column("version", BigInteger, nullable=False),
    Column("roles", JSONB, nullable=False),
    Column("rules", JSONB, nullable=False),
    Column("editors", ARRAY(Text), nullable=False, comment="Who has had a hand in this version"),
    CheckConstraint("only_row", name="one_row"),
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("roles", ARRAY(Text), nullable=False),
    Column("password_hash", Text, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True, comment="SHA-256 of the secret"),
    Column("user_name", ForeignKey(users.c.name, ondelete="CASCADE"), nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("expires", DateTime(timezone=True)),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("name_digest", LargeBinary, nullable=False),
    Column("address", Text, nullable=False),
    Column("time", DateTime(timezone=True), nullable=False, server_default=func.now()),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("time", DateTime(timezone=True), nullable=False),
    Column("actor", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False, comment="JSON; jsonb would refuse some users' text"),
    Index(None, "actor", "id"),
    Index(None, "time"),
)
