from acl.audit import AuditFilter, read_entries
from acl.viewings import ViewingFilter, note_viewings, read_viewings
from benchmarks.audit import fill_log


def test_the_filled_viewings_are_those_that_the_server_would_make_of_the_filled_log(database):
    def viewings():
        found = read_viewings(connection, ViewingFilter(), 100)
        return sorted((v.video_id, v.actor, v.began, v.ended, v.spans) for v in found)

    fill_log(database, 1000)

    with database.connect() as connection:
        filled, entries = viewings(), read_entries(connection, AuditFilter(), 2000)
        connection.exec_driver_sql("DELETE FROM viewings")
        note_viewings(connection, entries.values())
        assert (len(entries), len(filled), viewings()) == (1000, 10, filled)
