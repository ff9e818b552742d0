"""Alembic revisions of the PostgreSQL schema."""
