"""The PostgreSQL schema, the only source of truth."""

from catalog.schema import access, concepts, library, mined, threads, videos, words
from catalog.schema.base import metadata

__all__ = ["access", "concepts", "library", "metadata", "mined", "threads", "videos", "words"]
