"""An engine on the database that the settings name, with its schema up to date."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import psycopg2
from psycopg2.errors import ReadOnlySqlTransaction
from psycopg2.extensions import parse_dsn
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DisconnectionError, OperationalError

from catalog.database import is_demoted, reporting_outages
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from migrations.upgrade import application_name, upgrade
from ops.postgres.embedded import CLUSTER, DATABASE, SUPERUSER, EmbeddedPostgres
from ops.postgres.packages import package_folder
from ops.postgres.programs import find_programs

_DRIVER = "postgresql+psycopg2"
# When a machine vanishes, both ends notice within a minute, and its locks are freed.
_KEEPALIVES = {"keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}
_SERVER_KEEPALIVES = "; ".join(f"SET tcp_{name} = {n}" for name, n in _KEEPALIVES.items())
_UNLESS_THE_URL_SAYS = {
    **_KEEPALIVES,
    "tcp_user_timeout": "60000",  # ms; keepalives pause while a query is unacknowledged
    "connect_timeout": "10",
    "fallback_application_name": application_name(),
}
_POOLED_CONNECTIONS = 25
_SEVERAL_HOSTS = re.compile(r"([\w+]+://(?:[^@]*@)?+)([^/?]*,[^/?]*)(.*)")


@contextmanager
def open_database(settings: Settings) -> Iterator[Engine]:
    with reach_database(settings) as engine:
        upgrade(engine)
        yield engine


def has_database(settings: Settings) -> bool:
    """False where reaching it would first create the embedded one."""
    return bool(settings.database_url) or (settings.data / CLUSTER).exists()


def lacks_postgres(settings: Settings) -> bool:
    """Whether reaching the database would first download its programs."""
    has_own = settings.database_url or settings.postgres
    return not has_own and not package_folder(settings.models).exists()


@contextmanager
def reach_database(settings: Settings, *, standby_will_do: bool = False) -> Iterator[Engine]:
    """With its schema left as it is."""
    with ExitStack() as stack, reporting_outages():
        if settings.database_url:
            url = _external_url(settings.database_url)
            engine = _engine(url) if standby_will_do else _primary_engine(url)
            event.listen(engine, "connect", _ask_for_keepalives)
        else:
            server = EmbeddedPostgres(settings.data, find_programs(settings))
            engine = embedded_engine(stack.enter_context(closing(server)))
        stack.callback(engine.dispose)
        yield engine


def embedded_engine(server: EmbeddedPostgres, database: str = DATABASE) -> Engine:
    engine = _engine(URL.create(_DRIVER, username=SUPERUSER, database=database))

    @event.listens_for(engine, "do_connect")
    def find_server(_dialect: object, _record: object, _args: object, keys: dict[str, Any]) -> None:
        try:
            keys.update(host=str(server.socket_folder()), port=5432)
        except Unavailable as error:  # as an outage, whose cause no client is told
            raise psycopg2.OperationalError(str(error)) from error

    return engine


def _primary_engine(url: URL) -> Engine:
    """Follows a failover: it uses whichever of the URL's hosts can be written."""
    engine = _engine(url.update_query_dict({"target_session_attrs": "read-write"}))

    @event.listens_for(engine, "checkout")
    def leave_if_demoted(connection: Any, _record: object, _proxy: object) -> None:
        if is_demoted(connection):
            raise DisconnectionError("the server is read-only")  # so the pool connects again

    return engine


def _ask_for_keepalives(connection: Any, _record: object) -> None:
    """By statement, since the connection's `options` are the URL's to give."""
    with connection.cursor() as cursor:
        cursor.execute(_SERVER_KEEPALIVES)
    connection.commit()


def _external_url(text: str) -> URL:
    try:
        url = _parse_url(text)
    except (ArgumentError, ValueError, psycopg2.ProgrammingError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InvalidInput("SHOTBASE_DATABASE_URL must look like postgresql://user@host/database")
    return url.set(drivername=_DRIVER)


def _parse_url(text: str) -> URL:
    """SQLAlchemy takes several hosts only in the query; PostgreSQL's own form lists them first."""
    if several := _SEVERAL_HOSTS.fullmatch(text):
        before, hosts, after = several.groups()
        return make_url(before + after).update_query_dict(parse_dsn(f"postgresql://{hosts}"))
    return make_url(text)


def _engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(query={**_UNLESS_THE_URL_SAYS, **url.query}),
        pool_pre_ping=True,
        pool_size=_POOLED_CONNECTIONS,  # opened as they are needed
        max_overflow=0,  # each use of an overflow connection starts a server process
        hide_parameters=True,  # errors get logged, and parameters may be secrets
        connect_args={"client_encoding": "utf8"},
    )
    event.listen(engine, "handle_error", _raise_outages_as_such)
    return engine


def _raise_outages_as_such(context: ExceptionContext) -> None:
    """The driver has other classes for a write to a standby, and for some lost connections."""
    cause = context.original_exception
    if isinstance(cause, ReadOnlySqlTransaction):
        context.is_disconnect = True
    is_misnamed = isinstance(cause, psycopg2.InternalError) or type(cause) is psycopg2.DatabaseError
    if context.is_disconnect and is_misnamed and not context.is_pre_ping:
        raise OperationalError(None, None, cause, connection_invalidated=True)
