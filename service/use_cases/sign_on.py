"""Signing in through the institution's provider. Every outcome is audited."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from sqlalchemy import Engine

from acl.audit import entry
from acl.identities import Identity, admit, user_of
from acl.login import start_session
from acl.tokens import IssuedToken
from catalog.errors import Refused, Unauthenticated
from catalog.sign_on_settings import SignOnSettings
from service.use_cases.actor import Actor

if TYPE_CHECKING:
    from acl.provider import Provider

_log = logging.getLogger(__name__)


class SignOn:
    def __init__(self, engine: Engine, settings: SignOnSettings | None) -> None:
        self._engine = engine
        self._provider: Provider | None = None
        if settings:
            from acl import provider

            self._provider = provider.Provider(settings)

    @property
    def provider(self) -> "Provider":
        if self._provider is None:
            raise Refused("this server has no sign-on provider")
        return self._provider

    def finish(
        self, stranger: Actor, secret: str, redirect_uri: str, answer: Mapping[str, str]
    ) -> IssuedToken:
        """Takes what `Provider.identify` does, and starts a session."""
        address, identity = stranger.address, None
        try:
            identity = self.provider.identify(secret, redirect_uri, answer)
            with self._engine.begin() as connection:
                name = admit(connection, identity, address)
                return start_session(connection, name, address, issuer=identity.issuer)
        except Unauthenticated as error:
            # The audit log only counts a stranger's repeats, so this is where each has its reason.
            _log.warning("a sign-on from %s was refused: %r", address, str(error))
            name = self._name_of(identity) if identity else ""
            stranger.log.add_of_stranger(entry(name, "login.refused", address, reason=str(error)))
            raise Unauthenticated(f"the sign-in was refused: {error}") from error

    def _name_of(self, identity: Identity) -> str:
        with self._engine.connect() as connection:
            return user_of(connection, identity) or ""
