"""What a server keeps in memory must not outlive a step back in time."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import text

from catalog.schema import metadata
from service.store.transactions import changing_content
from service.store.videos import load_videos, update_video
from service.use_cases import live_state as state
from shotbase.v1.curation_pb2 import ApplyHierarchyRequest
from tests.support.clinic import HIERARCHY, Clinic
from tests.support.jobs import OPEN_POLICY, listed
from tests.support.servers import add_filed


def test_a_deny_returns_when_a_fast_clock_is_corrected(library, server, monkeypatch):
    class Fast(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(hours=2)

    add_filed(library, "a", ["food"])
    until = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    server.apply(f"{OPEN_POLICY}  - {{deny: all, roles: [student], until: '{until}'}}\n")
    student = server.user("ann", "student")
    with monkeypatch.context() as patch:
        patch.setattr(state, "datetime", Fast)
        assert listed(student) == [("a", "ready")]
    assert listed(student) == []


def saved(library, *tables):
    """Returns what takes these tables back to now, as a failover to a lagging standby would."""
    with library.engine.begin() as connection:
        for table in tables:
            connection.execute(text(f"CREATE TABLE old_{table} AS TABLE {table}"))

    def take_back():
        with library.engine.begin() as connection:
            connection.execute(text("SET LOCAL session_replication_role = replica"))
            for table in tables:
                connection.execute(text(f"DELETE FROM {table}"))
                connection.execute(text(f"INSERT INTO {table} TABLE old_{table}"))

    return take_back


def test_as_many_other_changes_after_a_failover_are_noticed(library, server):
    for name in "ab":
        add_filed(library, name, ["food"])
    server.apply(OPEN_POLICY)
    student, take_back = server.user("ann", "student"), saved(library, "library", "videos")
    for held, left in ("ab", "ba"):
        with changing_content(library.engine) as connection:
            [video] = (v for v in load_videos(connection).values() if v.name == held)
            update_video(connection, video.id, held=True)
        assert listed(student) == [(left, "ready")]
        take_back()


def test_another_hierarchy_of_the_same_version_is_noticed(library, server, tmp_path):
    Clinic(library, tmp_path)
    take_back = saved(library, *(table.name for table in metadata.sorted_tables[::-1]))
    server.token("root", "admin")
    versions = []
    for tag in ("fire", "snow"):
        file = {"content": f"{HIERARCHY}  {tag}: {tag}".encode()}
        server.admin.curation.ApplyHierarchy(ApplyHierarchyRequest(file=file))
        with library.engine.connect() as connection:
            filer = library.models.filer(connection)
        assert tag in filer.stored.hierarchy
        versions.append(filer.stored.version)
        take_back()
        server.tokens.clear()
    assert versions[0] == versions[1]
