"""Alembic's entry point. `upgrade.py` supplies the connection."""

from alembic import context

from catalog.schema import metadata
from catalog.schema.jobs import QUEUE_PREFIX

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    # Autogenerate would drop Procrastinate's tables, which are not in the metadata.
    include_name=lambda name, _kind, _parents: not (name or "").startswith(QUEUE_PREFIX),
)
context.run_migrations()
