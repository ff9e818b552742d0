from contextlib import contextmanager
from uuid import uuid4

from sqlalchemy import text

from ops.postgres.connection import embedded_engine


@contextmanager
def scratch_database(server, template="migrated", name=None, keep=False):
    name = name or f"test_{uuid4().hex}"
    _administer(server, f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
    engine = embedded_engine(server, name)
    try:
        yield engine
    finally:
        engine.dispose()
        if not keep:
            _administer(server, f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def database_closed(postgres, name):
    engine = embedded_engine(postgres).execution_options(isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        connection.exec_driver_sql(
            f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        yield
        connection.exec_driver_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    engine.dispose()


def stop_syncing(server):
    """Only a loss of power would tell, and each database that is made or dropped waits for it."""
    _administer(server, "ALTER SYSTEM SET fsync = off")
    _administer(server, "SELECT pg_reload_conf()")


def external_url(server, engine):
    """The same database, as a user would give it in SHOTBASE_DATABASE_URL."""
    return f"postgresql://shotbase@/{engine.url.database}?host={server.socket_folder()}"


def _administer(server, statement):
    engine = embedded_engine(server).execution_options(isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(statement))
    engine.dispose()
