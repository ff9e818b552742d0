"""Who answers for a request: what the audit log says of them, and whether they still wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection, Engine

from acl.audit import Entry, entry, record
from acl.audit_writer import AuditWriter
from acl.authority import FULL_AUTHORITY, Authority, authority_of
from acl.names import composed
from acl.policy import Principal
from acl.policy_store import load_policy
from acl.tokens import authenticate
from acl.users import OWNER, find_user
from catalog.errors import Conflict, PermissionDenied
from catalog.revision import lock_library


@dataclass(frozen=True, slots=True)
class Actor:
    log: AuditWriter
    name: str  # empty for a stranger; an admin stays so when viewing as a user
    address: str = ""
    as_user: str = ""
    token: str | None = field(default=None, repr=False)  # None for the data folder's owner
    is_awaited: Callable[[], bool] = lambda: True

    def stop_if_gone(self, _fraction: float = 0.0) -> None:
        """A `Progress` for long work, which nobody wants once the sender has left."""
        if not self.is_awaited():
            raise Conflict("the request was cancelled, or its deadline has passed")

    def audit(self, action: str, **detail: object) -> None:
        """Log a read. Call it before the answer leaves."""
        (self.log.add if self.name else self.log.add_of_stranger)(self.entry(action, **detail))

    def record(self, connection: Connection, action: str, **detail: object) -> None:
        """Log a change in its own transaction, so that the two stand or fall together."""
        record(connection, self.entry(action, **detail))

    def entry(self, action: str, **detail: object) -> Entry:
        if self.as_user:
            detail["as"] = self.as_user
        return entry(self.name, action, self.address, **detail)

    def confirm_admin(self, connection: Connection) -> None:
        """A request may have outlasted its sender's rights."""
        if self.token is not None and not authenticate(connection, self.token).principal.is_admin:
            raise PermissionDenied("this needs the admin role")

    def principal(self, connection: Connection) -> Principal:
        """As it is now."""
        if self.as_user:
            self.confirm_admin(connection)
            return find_user(connection, self.as_user)
        return OWNER if self.token is None else authenticate(connection, self.token).principal

    def authority(self, connection: Connection) -> Authority:
        """As it is now. It refuses a sender who has ceased to manage anything."""
        principal = self.principal(connection)
        if principal.is_admin:
            return FULL_AUTHORITY
        policy = load_policy(connection).policy
        return authority_of(policy, principal, datetime.now(UTC)).or_refusal()

    @property
    def author(self) -> str:
        """Whose rights the request has."""
        return composed(self.as_user) or self.name


@contextmanager
def administering(engine: Engine, actor: Actor) -> Iterator[Connection]:
    """A change of access. It waits for others, and checks that none has cost the actor's right."""
    with engine.begin() as connection:
        lock_library(connection)
        actor.confirm_admin(connection)
        yield connection
