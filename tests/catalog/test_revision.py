import time
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import text

READERS = text("SELECT count(*) FROM pg_locks WHERE relation = 'library'::regclass AND NOT granted")


def test_many_requests_at_once_share_a_few_connections(library):
    revision = library.revision.read()
    with ThreadPoolExecutor(40) as threads:
        with library.engine.begin() as holder:
            holder.execute(text("LOCK TABLE library"))
            reads = [threads.submit(library.revision.read) for _ in range(40)]
            while holder.scalar(READERS) < 8:
                time.sleep(0.01)
        assert [read.result() for read in reads] == [revision] * 40

    with library.engine.connect() as connection:
        used = "datname = current_database() AND query = 'EXECUTE read_revision'"
        assert connection.scalar(text(f"SELECT count(*) FROM pg_stat_activity WHERE {used}")) == 8
