"""What each user's programs have been told of, so that a stream of changes can resume."""

from sqlalchemy import BigInteger, Column, DateTime, ForeignKey, Identity, Index, Table, Text

from catalog.schema.access import users
from catalog.schema.base import metadata, new_stamp, required

feed_entries = Table(
    "feed_entries",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("user_name", ForeignKey(users.c.name, ondelete="CASCADE"), comment="Null for the owner"),
    required("subject", Text, comment="What its items are: videos or jobs"),
    required("item", BigInteger),
    Column("digest", BigInteger, comment="Of what the user may know of it; null if nothing"),
    required("token", BigInteger, default=new_stamp, comment="Random, so that it counts nothing"),
    Column("superseded", DateTime(timezone=True), comment="By a later entry of the same item"),
    Index(None, "user_name", "subject", "id"),
)
