"""An engine on the database that the settings name, with its schema up to date."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from catalog.database import reporting_outages
from catalog.errors import InvalidInput
from catalog.settings import Settings
from migrations.upgrade import upgrade
from ops.postgres.embedded import DATABASE, SUPERUSER, EmbeddedPostgres

_DRIVER = "postgresql+psycopg2"


@contextmanager
def open_database(settings: Settings) -> Iterator[Engine]:
    with ExitStack() as stack, reporting_outages():
        if settings.database_url:
            engine = _engine(_external_url(settings.database_url))
        else:
            engine = embedded_engine(stack.enter_context(closing(EmbeddedPostgres(settings.data))))
        stack.callback(engine.dispose)
        upgrade(engine)
        yield engine


def embedded_engine(server: EmbeddedPostgres, database: str = DATABASE) -> Engine:
    engine = _engine(URL.create(_DRIVER, username=SUPERUSER, database=database))

    @event.listens_for(engine, "do_connect")
    def find_server(_dialect: object, _record: object, _args: object, keys: dict[str, Any]) -> None:
        keys.update(host=str(server.socket_folder()), port=5432)

    return engine


def _external_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InvalidInput("SHOTBASE_DATABASE_URL must look like postgresql://user@host/database")
    return url.set(drivername=_DRIVER)


def _engine(url: URL) -> Engine:
    return create_engine(
        url,
        pool_pre_ping=True,
        max_overflow=20,
        hide_parameters=True,  # errors get logged, and parameters may be secrets
        connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
    )
