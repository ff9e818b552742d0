"""The PostgreSQL schema, the only source of truth."""

from catalog.schema import access, library
from catalog.schema.base import metadata

__all__ = ["access", "library", "metadata"]
