"""A server as the manual sets it up: over TCP, with a password and a role that is no superuser."""

import asyncio
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import psycopg2
import pytest
from sqlalchemy import text

from catalog.database import OUTAGES, is_interruption
from catalog.errors import Refused, Unavailable
from catalog.revision import AsyncRevisionReader, bump_revision, read_revisions
from catalog.settings import Settings
from migrations.upgrade import upgrade
from ops.backup.restoring import restore
from ops.backup.writing import back_up
from ops.doctor.database import check_database
from ops.postgres.connection import open_database
from ops.postgres.programs import hand_over, launch, major_version
from ops.wiring import open_library
from tests.support.databases import scratch_database
from tests.support.jobs import eventually, jobs_of, listed, queue_files, work_off
from tests.support.servers import Server, add_filed


@pytest.fixture(scope="module")
def port(tmp_path_factory, programs):
    cluster = tmp_path_factory.mktemp("cluster")
    log = tmp_path_factory.mktemp("log") / "postgres.log"
    hand_over(cluster)
    assert launch(programs / "initdb", cluster, ["-U", "dba", "--no-sync"], log=log).wait() == 0
    rules = "host all dba 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
    (cluster / "pg_hba.conf").write_text(rules)
    with socket.create_server(("127.0.0.1", 0)) as free:
        number = free.getsockname()[1]
    options = ["-h", "127.0.0.1", "-p", str(number), "-k", "", "-F"]
    with launch(programs / "postgres", cluster, options, log=log) as server:
        try:
            eventually(lambda: add_role(number))
            yield number
        finally:
            server.send_signal(signal.SIGINT)


def add_role(port):
    with suppress(psycopg2.OperationalError):
        administer(port, "postgres", "CREATE ROLE shotbase LOGIN PASSWORD 'p@ss'")
        return True


def administer(port, database, statement):
    connection = psycopg2.connect(host="127.0.0.1", port=port, user="dba", dbname=database)
    connection.autocommit = True
    connection.cursor().execute(statement)
    connection.close()


@pytest.fixture
def new_database(port, tmp_path):
    def make(name, encoding="UTF8", statement="CREATE EXTENSION vector"):
        like = f"ENCODING '{encoding}' TEMPLATE template0"
        administer(port, "postgres", f"CREATE DATABASE {name} OWNER shotbase {like}")
        administer(port, name, statement)
        url = f"postgresql://shotbase:p%40ss@127.0.0.1:{port}/{name}"
        return replace(Settings.from_environment(), data=tmp_path / name, database_url=url)

    return make


@pytest.mark.usefixtures("encoder")
def test_an_ordinary_role_runs_jobs_backs_up_and_restores(new_database, programs, tmp_path):
    first, second = new_database("first"), new_database("second")
    with open_library(first) as library:
        add_filed(library, "a.mp4", ["food", "sport"])
        queue_files(library, tmp_path / "missing.mp4")
        work_off(library)

    back_up(first, tmp_path / "library.zip")
    restore(second, tmp_path / "library.zip")

    with open_library(second) as library, Server(library) as server:
        assert listed(server.admin) == [("a.mp4", "ready")]
        assert [hit.concept for hit in server.admin.search(concept="food")] == ["food"]
        assert [job.state for job in jobs_of(library)] == ["failed"]
    version = major_version(programs)
    assert next(check_database(second, deep=False)).detail.startswith(f"PostgreSQL {version}.")


def test_each_mistake_in_the_set_up_is_named(new_database):
    bare = new_database("bare", statement="SELECT")
    guessed = replace(bare, database_url=bare.database_url.replace("p%40ss", "guess"))
    for settings, error, cause in (
        (bare, Refused, "a superuser has run CREATE EXTENSION vector"),
        (new_database("latin", "LATIN1"), Refused, "encoding is LATIN1"),
        (guessed, Unavailable, "password authentication failed"),
    ):
        with pytest.raises(error, match=cause), open_database(settings):
            pass


def test_an_old_server_is_refused_by_its_version(new_database, programs, monkeypatch):
    settings, version = new_database("aged"), int(major_version(programs))
    monkeypatch.setattr("migrations.upgrade._OLDEST_SERVER", version + 1)
    with pytest.raises(Refused, match=f"needs {version + 1} or later"), open_database(settings):
        pass

    monkeypatch.setattr("migrations.upgrade._OLDEST_SERVER", version)
    with open_database(settings):
        pass


def test_a_server_without_pgvector_is_refused(new_database, programs):
    if major_version(programs) < 18:
        pytest.skip("only PostgreSQL 18 can hide its extensions")
    hiding = "ALTER DATABASE plain SET extension_control_path = '/nowhere'"

    with (
        pytest.raises(Refused, match="lacks the pgvector extension"),
        open_database(new_database("plain", statement=hiding)),
    ):
        pass


def test_the_url_may_change_the_options_of_its_connections(new_database):
    settings = new_database("patient")
    patient = replace(settings, database_url=f"{settings.database_url}?connect_timeout=45")

    with open_database(patient) as engine, engine.connect() as connection:
        options = connection.connection.driver_connection.get_dsn_parameters()

    assert (options["connect_timeout"], options["keepalives_idle"]) == ("45", "30")


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://shotbase:p%40ss@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgres://shotbase:p%40ss@[::ffff:127.0.0.1]:{port},localhost:{port}/{name}?sslmode=allow",
        "postgresql://shotbase:p%40ss@/{name}?host=127.0.0.1:{closed}&host=127.0.0.1:{port}",
    ],
)
def test_a_url_may_list_several_hosts(new_database, port, form):
    name = f"several_{len(form)}"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = form.format(closed=closed.getsockname()[1], port=port, name=name)
        with open_database(replace(new_database(name), database_url=url)) as engine:
            assert serving_port(engine) == port
            with engine.begin() as connection:
                bump_revision(connection)
                revision, _ = read_revisions(connection)
            with closing(AsyncRevisionReader(engine)) as reader:  # it connects by itself
                assert asyncio.run(reader.read()) == revision


def serving_port(engine):
    with engine.connect() as connection:
        return connection.scalar(text("SELECT current_setting('port')::int"))


def demote(port, to="on"):
    administer(port, "postgres", f"ALTER SYSTEM SET default_transaction_read_only = {to}")
    administer(port, "postgres", "SELECT pg_reload_conf()")


def test_a_demoted_primary_is_an_outage_and_is_left_for_the_new_one(
    new_database, port, postgres, tmp_path
):
    old = new_database("failing_over")
    hosts = f"host=127.0.0.1,{postgres.socket_folder()}&port={port},5432"
    both = replace(old, database_url=f"postgresql://shotbase:p%40ss@/failing_over?{hosts}")
    with scratch_database(postgres, name="failing_over"), open_database(both) as engine:
        with engine.connect() as busy:
            assert serving_port(engine) == port  # by a second connection, which then lies idle
            demote(port)
            try:
                eventually(lambda: serving_port(engine) == 5432)
                with pytest.raises(OUTAGES) as refused:
                    busy.execute(text("DELETE FROM library"))
                with pytest.raises(Unavailable, match="read-only"), open_database(old):
                    pass
                back_up(old, tmp_path / "from a standby.zip")
            finally:
                demote(port, "off")
        assert is_interruption(refused.value)


def test_a_statement_timeout_spares_migrations_and_backups(new_database, port, tmp_path):
    hasty = "CREATE EXTENSION vector; ALTER DATABASE hasty SET statement_timeout = 500"
    settings = new_database("hasty", statement=hasty)
    with open_database(settings) as engine, ThreadPoolExecutor() as threads:
        with engine.begin() as connection:
            connection.execute(text("LOCK alembic_version"))
            waiting = [threads.submit(upgrade, engine)]
            waiting.append(threads.submit(back_up, settings, tmp_path / "slow.zip"))
            time.sleep(1.5)
        assert [each.exception() for each in waiting] == [None, None]
