"""The PostgreSQL schema, the only source of truth."""

from catalog.schema.base import metadata

__all__ = [
    "access",
    "concepts",
    "feeds",
    "jobs",
    "library",
    "masks",
    "metadata",
    "mined",
    "sharing",
    "speech",
    "threads",
    "videos",
    "words",
]
