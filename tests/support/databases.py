from contextlib import contextmanager
from uuid import uuid4

from sqlalchemy import text

from ops.postgres.connection import embedded_engine


@contextmanager
def scratch_database(server, template="migrated", name=None, keep=False):
    name = name or f"test_{uuid4().hex}"
    _administer(server, f"CREATE DATABASE {name} TEMPLATE {template}")
    engine = embedded_engine(server, name)
    try:
        yield engine
    finally:
        engine.dispose()
        if not keep:
            _administer(server, f"DROP DATABASE {name} WITH (FORCE)")


def external_url(server, engine):
    """The same database, as a user would give it in SHOTBASE_DATABASE_URL."""
    return f"postgresql://shotbase@/{engine.url.database}?host={server.socket_folder()}"


def _administer(server, statement):
    engine = embedded_engine(server).execution_options(isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(statement))
    engine.dispose()
