import errno

import pytest
from psycopg2 import OperationalError

from service.api.caller import Caller, Claim
from service.api.calls import failure


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OperationalError("/srv/data/postgres.log"), "UNAVAILABLE", "the database is unavailable"),
        (KeyError("/srv/data"), "INTERNAL", "the server failed; its log has the cause"),
    ],
)
def test_a_fault_is_logged_and_told_without_its_detail(library, caplog, error, status, message):
    told = failure(Caller(library, Claim("")), "Library.Export", error)

    assert (told.status, str(told)) == (status, message)
    assert "/srv/data" in caplog.text


def test_a_full_disk_is_named_and_only_the_owner_is_told_its_path(library, caplog):
    data = library.settings.data
    error = OSError(errno.ENOSPC, "full", str(data / "media" / "0.ts"))

    told = [
        failure(Caller(library, Claim("", is_owner=is_owner)), "Library.Export", error)
        for is_owner in (False, True)
    ]

    assert [(one.status, str(one)) for one in told] == [
        ("UNAVAILABLE", "the disk of the data folder is full"),
        ("UNAVAILABLE", f"the disk of the data folder, {data}, is full"),
    ]
    assert str(data) in caplog.text
