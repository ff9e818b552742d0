"""Who is asking, and the part of the library that is theirs."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import unquote

from acl.policy import Principal
from acl.tokens import Credential
from acl.users import OWNER, find_user
from catalog.errors import PermissionDenied, Unauthenticated
from retrieval.scope import Scope
from service.library import Library
from service.use_cases.actor import Actor
from service.use_cases.live_state import State


class Claim(NamedTuple):
    """What a request says of its sender, before any of it is checked."""

    address: str  # the host, without its port
    token: str = ""
    as_user: str = ""
    is_owner: bool = False  # it came through the socket that only the data folder's owner reaches

    @classmethod
    def from_headers(
        cls, address: str, headers: Mapping[str, Any], *, is_owner: bool = False
    ) -> "Claim":
        """Headers hold only ASCII, so the name in `shotbase-as` is percent-encoded."""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        return cls(address, token, unquote(headers.get("shotbase-as", "")), is_owner)


class Caller:
    """Lives for one request, and sees one state of the library and one view throughout."""

    def __init__(self, library: Library, claim: Claim) -> None:
        self.library = library
        self.claim = claim
        self.name = ""  # once identified
        self.token_id: str | None = None
        self.is_awaited: Callable[[], bool] = lambda: True  # set by the adapter
        self._principal: Principal | None = None
        self._revision = -1
        self._scope: Scope | None = None

    @property
    def principal(self) -> Principal:
        """Raises Unauthenticated unless the claim holds."""
        return self._principal or self._identify(self.library.revision.read())

    @property
    def state(self) -> State:
        """The whole library and its policy, at one moment. A manager gets only a part."""
        self.require_manager()
        return self.library.live.at(self.library.revision.read()).state

    @property
    def scope(self) -> Scope:
        while self._scope is None:
            principal = self.principal
            loaded = self.library.live.at(self._revision)
            # Roles and rules must date from the same moment.
            if loaded.revision == self._revision or self._identify(loaded.revision) == principal:
                self._scope = loaded.state.scope(principal)
        return self._scope

    @property
    def actor(self) -> Actor:
        claim = self.claim
        token = None if claim.is_owner else claim.token
        return Actor(
            self.library.audit, self.name, claim.address, claim.as_user, token, self.is_awaited
        )

    @property
    def is_familiar(self) -> bool:
        return self.library.live.credentials.is_familiar(self.claim.token)

    def recall(self, revision: int) -> bool:
        """Take principal and scope from memory, if they are there for a revision just read."""
        live, claim = self.library.live, self.claim
        credential, loaded = live.credentials.recall(revision, claim.token), live.recall(revision)
        if credential and loaded and not (claim.as_user or claim.is_owner):
            self._scope = loaded.state.recall(self._identify(revision, credential))
        return self._scope is not None

    def anew(self) -> "Caller":
        """The same sender now, for a check at the end of a long request."""
        again = Caller(self.library, self.claim)
        again.name, again.is_awaited = self.name, self.is_awaited
        return again

    def count(self, requests: int) -> None:
        """Against the rate limit. The first request is counted when the sender is identified."""
        if not self.claim.is_owner:
            self.library.rate_limit.spend(self.name, requests)

    def require_admin(self) -> None:
        if not self.principal.is_admin:
            raise PermissionDenied("this needs the admin role")

    def require_manager(self) -> None:
        """Of some collection. An admin manages all."""
        if not self.principal.is_admin:
            self.scope.view.authority.or_refusal()

    @property
    def managers_scope(self) -> Scope | None:
        """What bounds a manager's request, and None for an admin's."""
        self.require_manager()
        return None if self.principal.is_admin else self.scope

    def _identify(self, revision: int, credential: Credential | None = None) -> Principal:
        claim, principal = self.claim, OWNER
        if not claim.is_owner:
            if not claim.token:
                raise Unauthenticated('log in, and send the token as "authorization: Bearer TOKEN"')
            if credential is None:
                revision, credential = self.library.live.credentials.check(revision, claim.token)
            if credential.has_expired(datetime.now(UTC)):
                raise Unauthenticated("the token is wrong, expired or revoked")
            principal, self.token_id = credential.principal, credential.token_id
        is_new, self.name = not self.name, principal.name
        if is_new:
            self.count(1)
        if claim.as_user:
            if not principal.is_admin:
                raise PermissionDenied("only an admin may act as another user")
            with self.library.engine.connect() as connection:
                principal = find_user(connection, claim.as_user)
        self._principal, self._revision = principal, revision
        return principal
