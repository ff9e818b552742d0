import json

from acl.audit import AuditFilter, entry, read_entries
from acl.strangers import MOST_KINDS, WINDOW


def logged(database, audit):
    audit.flush()
    with database.connect() as connection:
        return list(read_entries(connection, AuditFilter(), 1000).values())[::-1]


def test_refusals_from_any_number_of_addresses_are_summed_up_when_their_window_ends(
    database, audit, monkeypatch
):
    for address in ["0", "0", *map(str, range(MOST_KINDS + 500))]:
        audit.add_of_stranger(entry("", "refused", address, call="Library.Search"))
    assert [one.address for one in logged(database, audit)] == list(map(str, range(MOST_KINDS)))

    monkeypatch.setattr("acl.strangers.WINDOW", 0 * WINDOW)
    sums = logged(database, audit)[MOST_KINDS:]
    assert {one.address: json.loads(one.detail)["repeats"] for one in sums} == {"0": 2, "": 500}

    audit.add_of_stranger(entry("", "refused", "0", call="Library.Browse"))
    assert json.loads(logged(database, audit)[-1].detail) == {"call": "Library.Browse"}
