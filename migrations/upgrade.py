"""Bringing a database to the newest schema. Alembic is slow to import, so it waits for a need."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, exc, text

from catalog.database import Lock, hold, lift_time_limit
from catalog.errors import Refused

if TYPE_CHECKING:
    from alembic.config import Config

_OLDEST_SERVER = 14  # the first with multiranges
_OLDEST_PGVECTOR = (0, 7)  # the first with halfvec
_FOLDER = Path(__file__).parent
_FITNESS = """
    SELECT current_setting('server_version'), current_setting('server_encoding'),
           CAST(current_setting('server_version_num') AS integer) / 10000,
           (SELECT coalesce(installed_version, default_version) FROM pg_available_extensions
            WHERE name = 'vector')
"""
_OTHER_VERSIONS = r"""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ '^shotbase( \d+)?$'
      AND application_name NOT IN (:ours, current_setting('application_name'))
"""


def upgrade(engine: Engine) -> None:
    """Migrate in one transaction. Processes that start together take turns."""
    with engine.begin() as connection:
        check_server(connection)
        lift_time_limit(connection)
        hold(connection, Lock.SCHEMA)
        current, known = current_schema(connection), known_schemas()
        if current is not None and current not in known:
            raise Refused(
                f'this library has schema "{current}", from a newer Shotbase or another program; '
                f'this one knows up to "{known[-1]}". Upgrade Shotbase to open it.'
            )
        if current == known[-1]:
            return
        # They would go on serving by rules and tables whose meaning has changed.
        if current and connection.scalar(text(_OTHER_VERSIONS), {"ours": application_name()}):
            raise Refused(
                "this library needs an upgrade, but another version of Shotbase is using it. "
                "Stop its servers and workers, make a backup, and try again."
            )
        migrate(connection, known[-1])


def application_name() -> str:
    """Of this version's connections. Those of 0.1.0 have no number."""
    return f"shotbase {known_schemas()[-1]}"


def check_server(connection: Connection) -> str:
    """Refuses one that cannot hold a library. Returns its version and pgvector's."""
    version, encoding, major, pgvector = connection.execute(text(_FITNESS)).one()
    if major < _OLDEST_SERVER:
        raise Refused(f"PostgreSQL {version} is too old. Shotbase needs {_OLDEST_SERVER} or later.")
    if pgvector is None:
        raise Refused(
            f"PostgreSQL {version} lacks the pgvector extension. Install it from where that "
            "server came: conda-forge calls it pgvector, and Debian postgresql-VERSION-pgvector."
        )
    if tuple(map(int, pgvector.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise Refused(
            f"pgvector {pgvector} is too old. Install {'.'.join(map(str, _OLDEST_PGVECTOR))} or "
            "later, and have a superuser run ALTER EXTENSION vector UPDATE in this database."
        )
    if encoding != "UTF8":
        raise Refused(f"the database's encoding is {encoding}. Shotbase needs one made as UTF8.")
    return f"PostgreSQL {version}, pgvector {pgvector}"


def known_schemas() -> list[str]:
    """The oldest first. A revision's file begins with its number."""
    return sorted(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))


def current_schema(connection: Connection) -> str | None:
    """None if the database holds no library."""
    if not connection.scalar(text("SELECT to_regclass('alembic_version')")):
        return None
    schema: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return schema


def migrate(connection: Connection, schema: str) -> None:
    from alembic import command

    try:
        command.upgrade(alembic_config(connection), schema)
    except (exc.ProgrammingError, exc.NotSupportedError) as error:
        cause = str(error.orig).partition("\n")[0]
        raise Refused(
            f"the database could not be set up: {cause}. Shotbase needs an empty database that "
            "its role owns, in which a superuser has run CREATE EXTENSION vector."
        ) from error


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config
