import errno

import pytest
from psycopg2 import OperationalError

from service.api.calls import failure
from service.caller import Caller, Claim


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OSError(errno.ENOSPC, "full", "/srv/data"), "UNAVAILABLE", "the server's disk is full"),
        (OperationalError("/srv/data/postgres.log"), "UNAVAILABLE", "the database is unavailable"),
        (KeyError("/srv/data"), "INTERNAL", "the server failed; its log has the cause"),
    ],
)
def test_a_fault_is_logged_and_told_without_its_detail(library, caplog, error, status, message):
    told = failure(Caller(library, Claim("")), "Library.Export", error)

    assert (told.status, str(told)) == (status, message)
    assert "/srv/data" in caplog.text
