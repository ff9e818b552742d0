from datetime import UTC, datetime, timedelta

import pytest

from acl.credentials import Credentials
from acl.tokens import issue_token, revoke_token
from catalog.errors import Unauthenticated


def test_a_token_is_remembered_for_one_revision_only(staffed):
    credentials = Credentials(staffed)
    with staffed.begin() as connection:
        issued = issue_token(connection, "ann", datetime.now(UTC) + timedelta(1))
    first = credentials.check(1, issued.secret)
    assert credentials.check(1, issued.secret) is first
    with staffed.begin() as connection:
        revoke_token(connection, issued.token.id)

    for revision in (2, 1):  # a restored library counts some revisions again
        with pytest.raises(Unauthenticated):
            credentials.check(revision, issued.secret)
