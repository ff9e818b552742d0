import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from acl.audit import AuditFilter, entry, read_entries, record
from acl.audit_writer import AuditWriter
from catalog.errors import Unavailable
from tests.support.access_cases import NOW

NEVER = 3600


def actions(database, limit=1000, before=None, **wanted):
    with database.connect() as connection:
        found = read_entries(connection, AuditFilter(**wanted), limit, before)
    return [one.action for one in found.values()]


def test_entries_are_filtered_and_paged(database):
    entries = [
        entry("ann", "user.add", user="Bob"),
        entry("ann", "users"),
        entry("bob", "search", text='100% "sure"'),
    ]
    with database.begin() as connection:
        record(connection, *(e._replace(time=NOW + timedelta(i)) for i, e in enumerate(entries)))
    assert actions(database, limit=2) == ["search", "users"]
    assert actions(database, before=2) == ["user.add"]
    assert actions(database, actor="ann") == ["users", "user.add"]
    assert actions(database, action="user") == actions(database, containing="bob") == ["user.add"]
    assert actions(database, containing="%") == actions(database, containing='"sure"') == ["search"]
    assert actions(database, since=NOW + timedelta(1), until=NOW + timedelta(2)) == ["users"]


@settings(max_examples=30)
@given(st.text())
@example("\0\udc80\\")
def test_any_text_can_be_recorded_and_found(database, words):
    with database.connect() as connection:
        record(connection, entry(words, "search", words, text=words))
        [found] = read_entries(connection, AuditFilter(words, containing=words), 9).values()
    assert json.loads(found.detail) == {"text": words}


def test_the_writer_loses_nothing_from_many_threads(database):
    expected = [str(i) for i in range(300)]
    writer = AuditWriter(database, interval=0.001, capacity=20)
    with closing(writer), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda action: writer.add(entry("ann", action)), expected))
    assert sorted(actions(database), key=int) == expected
    with pytest.raises(Unavailable):
        writer.add(entry("ann", "late"))


@pytest.mark.parametrize("capacity", [1, 100])
def test_requests_fail_while_the_log_cannot_be_written(database, capacity):
    def rename(old, new):
        with database.begin() as connection:
            connection.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))

    with closing(AuditWriter(database, interval=NEVER, capacity=capacity)) as writer:
        writer.add(entry("ann", "served"))
        rename("audit_log", "away")
        if capacity > 1:
            with pytest.raises(Unavailable):
                writer.flush()
        with pytest.raises(Unavailable, match="audit log"):
            writer.add(entry("ann", "refused"))
        rename("away", "audit_log")
        writer.add(entry("ann", "served again"))
    assert actions(database) == ["served again", "served"]
