from datetime import UTC, datetime, timedelta

import pytest

from acl.credentials import Credentials
from acl.tokens import issue_token, revoke_token
from catalog.errors import Unauthenticated
from catalog.revision import read_revisions


def test_a_token_is_remembered_for_one_revision_only(staffed):
    credentials = Credentials(staffed)
    with staffed.begin() as connection:
        issued = issue_token(connection, "ann", datetime.now(UTC) + timedelta(1))
        before = read_revisions(connection)[0]
    _, first = credentials.check(before, issued.secret)
    assert credentials.recall(before, issued.secret) is first
    with staffed.begin() as connection:
        revoke_token(connection, issued.token.id)
        after = read_revisions(connection)[0]

    assert credentials.recall(after, issued.secret) is None
    with pytest.raises(Unauthenticated):
        credentials.check(after, issued.secret)
