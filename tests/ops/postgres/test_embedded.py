import fcntl
import os
import pwd
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DataError

from catalog.database import OUTAGES
from catalog.errors import InvalidInput, Unavailable
from catalog.settings import Settings
from ops.postgres.connection import embedded_engine, open_database
from ops.postgres.embedded import EmbeddedPostgres
from tests.support.databases import external_url
from tests.support.jobs import eventually

HOLD_OPEN = """
import sys
from pathlib import Path
from catalog.settings import Settings
from ops.postgres.embedded import EmbeddedPostgres
from ops.postgres.programs import find_programs
server = EmbeddedPostgres(Path(sys.argv[1]), find_programs(Settings.from_environment()))
print((server.socket_folder() / "postmaster.pid").read_text().split()[0], flush=True)
sys.stdin.read()
server.close()
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("private") / ("a long name, with 'spaces' and é " * 4)


def other_process(data):
    return subprocess.Popen(
        [sys.executable, "-c", HOLD_OPEN, data],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def execute(engine, statement):
    with engine.begin() as connection:
        result = connection.execute(text(statement))
        return result.scalar() if result.returns_rows else None


def is_running(data):
    return (data / "postgres" / "postmaster.pid").exists()


def test_processes_that_start_together_share_one_server_and_the_last_stops_it(data):
    with other_process(data) as first, other_process(data) as second:
        assert first.stdout.readline() == second.stdout.readline() != ""
        first.communicate()
        assert is_running(data)
        second.communicate()
        assert not is_running(data)


def test_a_killed_user_leaves_nothing_in_the_way(data, programs):
    with other_process(data) as victim:
        postmaster = victim.stdout.readline()
        victim.kill()

    with closing(EmbeddedPostgres(data, programs)) as server:
        assert (server.socket_folder() / "postmaster.pid").read_text().startswith(postmaster)
    assert not is_running(data)


def test_a_killed_server_comes_back_with_every_commit(data, programs):
    with closing(EmbeddedPostgres(data, programs)) as server:
        engine = embedded_engine(server)
        execute(engine, "CREATE TABLE kept AS SELECT 42 AS answer")
        postmaster = int((data / "postgres" / "postmaster.pid").read_text().split()[0])
        engine.dispose()

        os.kill(postmaster, signal.SIGKILL)
        with (data / "postgres.running").open() as running:
            fcntl.flock(running, fcntl.LOCK_EX)  # free once its last process is gone

        assert execute(engine, "SELECT answer FROM kept") == 42
        engine.dispose()


def test_it_has_no_port_and_only_its_owner_reaches_its_socket(data, programs):
    with closing(EmbeddedPostgres(data, programs)) as server:
        engine = embedded_engine(server)
        assert execute(engine, "SHOW listen_addresses") == ""
        engine.dispose()
        assert (data / "postgres" / ".s.PGSQL.5432").is_socket()
        sockets = server.socket_folder().stat()

    assert sockets.st_uid != pwd.getpwnam("nobody").pw_uid or os.geteuid() != 0
    assert {stat.S_IMODE(s.st_mode) for s in (sockets, data.stat(), data.parent.stat())} == {0o700}
    assert stat.S_IMODE((data / "postgres.log").stat().st_mode) == 0o600


def test_an_external_database_is_used_through_a_plain_url(postgres, database, tmp_path):
    url = external_url(postgres, database)

    with open_database(Settings(tmp_path, tmp_path, url)) as engine:
        assert execute(engine, "SELECT current_database()") == database.url.database
    assert not (tmp_path / "postgres").exists()


def test_a_wrong_url_is_refused_without_repeating_its_password(tmp_path):
    unreachable = f"postgresql://me:hunter2@/library?host={tmp_path}"
    for url, error in (("mysql://me:hunter2@/library", InvalidInput), (unreachable, Unavailable)):
        with pytest.raises(error) as caught, open_database(Settings(tmp_path, tmp_path, url)):
            pass
        assert "hunter2" not in str(caught.value)


def test_a_folder_without_the_programs_is_refused_before_anything_is_made(tmp_path):
    with (
        pytest.raises(Unavailable, match="lacks the programs initdb and postgres"),
        open_database(Settings(tmp_path / "data", tmp_path, postgres=tmp_path)),
    ):
        pass
    assert not list(tmp_path.iterdir())


def test_the_chosen_programs_are_run_and_must_be_of_the_clusters_version(data, programs, tmp_path):
    with closing(EmbeddedPostgres(data, programs)) as server:
        server.socket_folder()
    marker = data / "postgres" / "PG_VERSION"
    version = marker.read_text().strip()
    marker.write_text("12\n")
    try:
        with (
            pytest.raises(Unavailable, match=f"by PostgreSQL 12, and {programs} holds {version}"),
            open_database(Settings(data, tmp_path, postgres=programs.parent)),
        ):
            pass
    finally:
        marker.write_text(f"{version}\n")


def test_a_failed_statement_is_not_logged(data, programs):
    with closing(EmbeddedPostgres(data, programs)) as server:
        engine = embedded_engine(server)
        with pytest.raises(DataError):
            execute(engine, "SELECT 'hunter2', 1 / 0")
        engine.dispose()

    log = (data / "postgres.log").read_text()
    assert ("division by zero" in log, "hunter2" in log) == (True, False)


def crash(server, engine):
    """Kills one process, after which PostgreSQL ends the others and recovers."""
    execute(engine, "CREATE TABLE IF NOT EXISTS spared AS SELECT generate_series(1, 99999) AS n")
    log = server.socket_folder().resolve().parent / "postgres.log"
    before = log.read_text().count("reinitializing")
    os.kill(execute(engine, "SELECT pg_backend_pid()"), signal.SIGKILL)
    while log.read_text().count("reinitializing") == before:
        time.sleep(0.001)


def is_gone(data):
    with (data / "postgres.running").open() as running, suppress(BlockingIOError):
        fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def test_a_server_that_is_recovering_is_stopped_and_keeps_every_commit(data, programs):
    with closing(EmbeddedPostgres(data, programs)) as server:
        engine = embedded_engine(server)
        crash(server, engine)
    engine.dispose()
    assert is_gone(data)

    with open_database(Settings(data, data, postgres=programs)) as engine:
        assert execute(engine, "SELECT count(*) FROM spared") == 99999


def test_whoever_waits_for_a_start_neither_holds_up_the_stop_nor_starts_again(programs, tmp_path):
    with closing(EmbeddedPostgres(tmp_path, programs)) as server:
        server.socket_folder()
    (tmp_path / "postgres" / "standby.signal").touch()  # so that recovery never ends
    with (tmp_path / "postgres" / "postgresql.auto.conf").open("a") as options:
        options.write("hot_standby = off\n")

    with ThreadPoolExecutor() as threads, closing(EmbeddedPostgres(tmp_path, programs)) as server:
        waiting = threads.submit(server.socket_folder)
        eventually(lambda: is_running(tmp_path))

    assert "was closed" in str(waiting.exception())
    assert is_gone(tmp_path)


def test_a_session_that_the_server_ended_is_an_outage(database):
    with database.connect() as connection:
        connection.execute(text("SET idle_in_transaction_session_timeout = 1"))
        time.sleep(0.5)
        with pytest.raises(OUTAGES):
            connection.execute(text("SELECT"))
