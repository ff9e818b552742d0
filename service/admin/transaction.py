"""The transaction in which an administrator changes access."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from acl.tokens import authenticate
from catalog.errors import PermissionDenied
from catalog.revision import lock_library
from service.caller import Caller


@contextmanager
def administering(caller: Caller) -> Iterator[Connection]:
    """Waits for other changes, and checks that none of them has cost the caller the right."""
    caller.require_admin()
    with caller.library.engine.begin() as connection:
        lock_library(connection)
        claim = caller.claim
        if not claim.is_owner and not authenticate(connection, claim.token).principal.is_admin:
            raise PermissionDenied("this needs the admin role")
        yield connection
