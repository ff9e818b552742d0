"""Alembic's entry point. `upgrade.py` supplies the connection."""

from alembic import context

from catalog.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
