"""Bringing a database to the newest schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, exc

from catalog.database import Lock, hold
from catalog.errors import Refused


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(engine: Engine) -> None:
    """Migrate in one transaction. Processes that start together take turns."""
    with engine.begin() as connection:
        hold(connection, Lock.SCHEMA)
        config = alembic_config(connection)
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        current = MigrationContext.configure(connection).get_current_revision()
        if current == known[0]:
            return
        if current is not None and current not in known:
            raise Refused(
                f'this library has schema "{current}", from a newer Shotbase or another program; '
                f'this one knows up to "{known[0]}". Upgrade Shotbase to open it.'
            )
        try:
            command.upgrade(config, "head")
        except (exc.ProgrammingError, exc.NotSupportedError) as error:
            raise Refused(
                f"the database could not be set up: {' '.join(str(error.orig).split())} "
                "Shotbase needs a database of its own, with the pgvector extension."
            ) from error
