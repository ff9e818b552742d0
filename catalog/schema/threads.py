"""How threads are made. The threads themselves differ between users, and are not stored."""

from sqlalchemy import Column, Table, Text
from sqlalchemy.dialects.postgresql import JSONB

from catalog.schema.base import metadata, required

thread_settings = Table(
    "thread_settings",
    metadata,
    Column("name", Text, primary_key=True, comment="A setting without a row has its default"),
    required("value", JSONB),
)
